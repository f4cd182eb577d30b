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

// WIDE_TERMS adds to Z0 the terms of a round, which is among the 64 bytes from back before DX.
#define WIDE_TERMS(back, words, fractions) \
	VMOVDQU64  -back(DX), Z1;                \
	VPANDQ     -back(R10), Z1, Z1;           \
	VPERMB.Z   Z1, words, K1, Z1;            \
	VPCLMULQDQ $0x00, fractions, Z1, Z2;     \
	VPCLMULQDQ $0x11, fractions, Z1, Z1;     \
	VPTERNLOGQ $0x96, Z2, Z1, Z0

// func foldAVX(sums []uint16, text []byte, bounds []uint32, wide bool) int
TEXT ·foldAVX(SB), NOSPLIT, $0-88
	MOVQ    sums_base+0(FP), DI
	MOVQ    sums_len+8(FP), R9
	MOVQ    text_base+24(FP), SI
	MOVQ    text_len+32(FP), R12
	MOVQ    bounds_base+48(FP), R8
	LEAQ    ·foldMasks+const_foldLongest(SB), R11
	VMOVDQU words<>+0(SB), X3
	VMOVDQU words<>+16(SB), X4
	XORL    BX, BX
	MOVBLZX wide+72(FP), R13
	TESTL   R13, R13
	JZ      part
	VMOVDQU64 ·wideWords(SB), Z16
	VMOVDQU64 ·wideWords+64(SB), Z17
	VMOVDQU64 ·foldFractions(SB), Z18
	VMOVDQU64 ·foldFractions+64(SB), Z19
	VMOVDQU64 ·foldFractions+128(SB), Z20
	VMOVDQU64 ·foldFractions+192(SB), Z21
	MOVQ      $0x3f3f3f3f3f3f3f3f, AX
	KMOVQ     AX, K1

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
	TESTL R13, R13
	JNZ   wideRounds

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

sum:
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

	// Two rounds at a time, so that the number of steps is the same for most names.
wideRounds:
	WIDE_TERMS(64, Z16, Z18)
	WIDE_TERMS(96, Z17, Z19)
	CMPL CX, $(2*const_foldRound)
	JLE  wideSum
	WIDE_TERMS(160, Z16, Z20)
	WIDE_TERMS(192, Z17, Z21)

wideSum:
	VEXTRACTI64X4 $1, Z0, Y1
	VPXOR         Y1, Y0, Y0
	VEXTRACTI128  $1, Y0, X1
	VPXOR         X1, X0, X0
	JMP           sum

done:
	VZEROUPPER
	MOVQ BX, ret+80(FP)
	RET
