//go:build !purego

#include "textflag.h"

// FOLD moves lane forward by the distance in X8 and adds the register next.
#define FOLD(lane, next) \
	MOVO      lane, X9        \
	PCLMULQDQ $0x00, X8, lane \
	PCLMULQDQ $0x11, X8, X9   \
	PXOR      next, lane      \
	PXOR      X9, lane

#define FOLD_INPUT(lane, offset) \
	MOVOU offset(SI), X10 \
	FOLD(lane, X10)

// func foldBlocks(out *[16]byte, crc uint64, p []byte)
TEXT ·foldBlocks(SB), NOSPLIT, $0-40
	MOVQ  out+0(FP), DI
	MOVQ  crc+8(FP), X9
	MOVQ  p_base+16(FP), SI
	MOVQ  p_len+24(FP), CX
	MOVOU 0(SI), X0
	MOVOU 16(SI), X1
	MOVOU 32(SI), X2
	MOVOU 48(SI), X3
	MOVOU 64(SI), X4
	MOVOU 80(SI), X5
	MOVOU 96(SI), X6
	MOVOU 112(SI), X7
	PXOR  X9, X0
	MOVOU ·by128(SB), X8

next:
	ADDQ $128, SI
	SUBQ $128, CX
	JZ   merge
	FOLD_INPUT(X0, 0)
	FOLD_INPUT(X1, 16)
	FOLD_INPUT(X2, 32)
	FOLD_INPUT(X3, 48)
	FOLD_INPUT(X4, 64)
	FOLD_INPUT(X5, 80)
	FOLD_INPUT(X6, 96)
	FOLD_INPUT(X7, 112)
	JMP  next

merge:
	MOVOU ·by16(SB), X8
	FOLD(X0, X1)
	FOLD(X0, X2)
	FOLD(X0, X3)
	FOLD(X0, X4)
	FOLD(X0, X5)
	FOLD(X0, X6)
	FOLD(X0, X7)
	MOVOU X0, (DI)
	RET

// FOLD_256 is FOLD_INPUT for two lanes at once.
#define FOLD_256(lanes, offset) \
	VPCLMULQDQ $0x11, Y8, lanes, Y9     \
	VPCLMULQDQ $0x00, Y8, lanes, lanes  \
	VPXOR      offset(SI), lanes, lanes \
	VPXOR      Y9, lanes, lanes

// func foldBlocks256(out *[256]byte, crc uint64, p []byte)
TEXT ·foldBlocks256(SB), NOSPLIT, $0-40
	MOVQ           out+0(FP), DI
	VMOVQ          crc+8(FP), X9
	MOVQ           p_base+16(FP), SI
	MOVQ           p_len+24(FP), CX
	VPXOR          0(SI), Y9, Y0
	VMOVDQU        32(SI), Y1
	VMOVDQU        64(SI), Y2
	VMOVDQU        96(SI), Y3
	VMOVDQU        128(SI), Y4
	VMOVDQU        160(SI), Y5
	VMOVDQU        192(SI), Y6
	VMOVDQU        224(SI), Y7
	VBROADCASTI128 ·by256(SB), Y8

next:
	ADDQ $256, SI
	SUBQ $256, CX
	JZ   store
	FOLD_256(Y0, 0)
	FOLD_256(Y1, 32)
	FOLD_256(Y2, 64)
	FOLD_256(Y3, 96)
	FOLD_256(Y4, 128)
	FOLD_256(Y5, 160)
	FOLD_256(Y6, 192)
	FOLD_256(Y7, 224)
	JMP  next

store:
	VMOVDQU Y0, 0(DI)
	VMOVDQU Y1, 32(DI)
	VMOVDQU Y2, 64(DI)
	VMOVDQU Y3, 96(DI)
	VMOVDQU Y4, 128(DI)
	VMOVDQU Y5, 160(DI)
	VMOVDQU Y6, 192(DI)
	VMOVDQU Y7, 224(DI)
	VZEROUPPER
	RET
