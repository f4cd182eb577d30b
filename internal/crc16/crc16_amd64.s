//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Shuffles that make two big-endian words, the later one first, of the last or the first 12 of 16 bytes.
DATA words<>+0(SB)/8, $0x80800a0b0c0d0e0f
DATA words<>+8(SB)/8, $0x8080040506070809
DATA words<>+16(SB)/8, $0x8080060708090a0b
DATA words<>+24(SB)/8, $0x8080000102030405
GLOBL words<>(SB), RODATA|NOPTR, $32

// TERMS adds to X0 the terms of two words, which are among the 16 bytes from back before DX.
#define TERMS(back, shuffle, fractions) \
	VMOVDQU    -back(DX), X1;                \
	VPAND      -back(R10), X1, X1;           \
	VPSHUFB    shuffle, X1, X1;              \
	VPCLMULQDQ $0x00, fractions(AX), X1, X2; \
	VPCLMULQDQ $0x11, fractions(AX), X1, X1; \
	VPXOR      X2, X0, X0;                   \
	VPXOR      X1, X0, X0

// func foldAVX(sums []uint16, text []byte, bounds []uint32) int
TEXT ·foldAVX(SB), NOSPLIT, $0-80
	MOVQ    sums_base+0(FP), DI
	MOVQ    sums_len+8(FP), R9
	MOVQ    text_base+24(FP), SI
	MOVQ    text_len+32(FP), R12
	MOVQ    bounds_base+48(FP), R8
	LEAQ    ·foldMasks+const_foldLongest(SB), R11
	VMOVDQU words<>+0(SB), X3
	VMOVDQU words<>+16(SB), X4
	XORL    BX, BX

part:
	CMPQ  BX, R9
	JGE   done
	MOVL  4(R8)(BX*4), DX
	CMPQ  DX, R12
	JHI   done
	CMPL  DX, $const_foldLongest
	JCS   done
	MOVL  DX, CX
	SUBL  (R8)(BX*4), CX
	CMPL  CX, $const_foldLongest
	JHI   done
	ADDQ  SI, DX
	LEAQ  (R11)(CX*1), R10
	LEAQ  ·foldFractions(SB), AX
	VPXOR X0, X0, X0

round:
	TERMS(16, X3, 0)
	TERMS(28, X3, 16)
	TERMS(40, X3, 32)
	TERMS(48, X4, 48)
	SUBQ $const_foldRound, DX
	SUBQ $const_foldRound, R10
	ADDQ $64, AX
	SUBL $const_foldRound, CX
	JGT  round

	// Multiply the fraction by x^16 + x^12 + x^5 + 1, and keep the whole part.
	VPEXTRW $3, X0, AX
	MOVL    AX, CX
	SHRL    $4, CX
	XORL    CX, AX
	SHRL    $7, CX
	XORL    CX, AX
	MOVW    AX, (DI)(BX*2)
	INCQ    BX
	JMP     part

done:
	MOVQ BX, ret+72(FP)
	RET
