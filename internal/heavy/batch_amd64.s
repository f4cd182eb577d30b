//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func addRecentAMD64(recents *[1 << recentBits]recent, rest []Item, text []byte, items []Item) (kept, done int)
// This is addRecentPortable, in under half the instructions.
TEXT ·addRecentAMD64(SB), NOSPLIT, $0-96
	MOVQ  recents+0(FP), R8
	MOVQ  rest_base+8(FP), DI
	MOVQ  text_base+32(FP), R9
	MOVQ  text_len+40(FP), R10
	SUBQ  $const_Slack, R10
	MOVQ  items_base+56(FP), SI
	MOVQ  items_len+64(FP), R11
	IMULQ $Item__size, R11
	ADDQ  SI, R11
	LEAQ  ·masks(SB), R12
	MOVQ  $0x9e3779b97f4a7c15, R13
	JMP   next

item:
	MOVL Item_Start(SI), AX
	MOVL Item_End(SI), CX
	CMPQ AX, R10
	JGT  done
	SUBL AX, CX
	MOVL CX, DX
	ANDL $(const_Slack-1), DX
	SHLL $5, DX
	MOVQ (R9)(AX*1), BX
	MOVQ 8(R9)(AX*1), AX
	ANDQ (R12)(DX*1), BX
	ANDQ 8(R12)(DX*1), AX

	MOVQ  AX, DX
	SHRQ  $1, DX
	ADDQ  BX, DX
	IMULQ R13, DX
	SHRQ  $(64-const_recentBits), DX
	IMULQ $recent__size, DX
	ADDQ  R8, DX

	INCL CX
	XORL recent_size(DX), CX
	XORQ recent_low(DX), BX
	XORQ recent_high(DX), AX
	ORQ  BX, AX
	ORQ  CX, AX

	// CX becomes all ones if the row is recent, and else 0.
	XORL  CX, CX
	TESTQ AX, AX
	SETEQ CX
	ADDQ  CX, recent_count(DX)
	NEGQ  CX
	MOVQ  Item_Weight(SI), BX
	MOVQ  Item_Start(SI), AX
	MOVQ  BX, Item_Weight(DI)
	MOVQ  AX, Item_Start(DI) // and End
	ANDQ  CX, BX
	ADDQ  BX, recent_weight(DX)
	NOTQ  CX
	ANDL  $Item__size, CX
	ADDQ  CX, DI
	ADDQ  $Item__size, SI

next:
	CMPQ SI, R11
	JCS  item

done:
	SUBQ rest_base+8(FP), DI
	SUBQ items_base+56(FP), SI
	SHRQ $5, DI
	SHRQ $5, SI
	MOVQ DI, kept+80(FP)
	MOVQ SI, done+88(FP)
	RET
