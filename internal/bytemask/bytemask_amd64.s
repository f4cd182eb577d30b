//go:build !purego

#include "textflag.h"

// func markBlocks(mask, text []byte, c byte) int
TEXT ·markBlocks(SB), NOSPLIT, $0-64
	MOVQ    mask_base+0(FP), DI
	MOVQ    text_base+24(FP), SI
	MOVQ    text_len+32(FP), CX
	MOVBLZX c+48(FP), AX
	IMULL   $0x01010101, AX
	MOVQ    AX, X0
	PSHUFL  $0, X0, X0
	ANDQ    $-16, CX
	MOVQ    CX, ret+56(FP)
	JZ      done

block:
	MOVOU    (SI), X1
	PCMPEQB  X0, X1
	PMOVMSKB X1, AX
	ORW      AX, (DI)
	ADDQ     $16, SI
	ADDQ     $2, DI
	SUBQ     $16, CX
	JNZ      block

done:
	RET
