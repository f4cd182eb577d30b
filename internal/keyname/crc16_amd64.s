//go:build !purego

#include "textflag.h"

DATA bigEndian<>+0(SB)/8, $0x0001020304050607
DATA bigEndian<>+8(SB)/8, $0x08090a0b0c0d0e0f
GLOBL bigEndian<>(SB), RODATA|NOPTR, $16

// func crc16Folded(p []byte) uint16
// Only registers from 16 up are used, which spares a VZEROUPPER.
TEXT ·crc16Folded(SB), NOSPLIT, $0-26
	MOVQ  p_base+0(FP), SI
	MOVQ  p_len+8(FP), CX
	MOVQ  $-1, AX
	BZHIQ CX, AX, AX
	KMOVQ AX, K1

	// The masked load touches nothing past the name.
	VMOVDQU8.Z      (SI), K1, Z16
	VBROADCASTI32X4 bigEndian<>(SB), Z17
	VPSHUFB         Z17, Z16, Z16

	// Multiply each word by its constant, and add all eight products.
	LEAQ          ·foldConstants(SB), AX
	SHLQ          $6, CX
	VMOVDQU64     (AX)(CX*1), Z17
	VPCLMULQDQ    $0x00, Z17, Z16, Z18
	VPCLMULQDQ    $0x11, Z17, Z16, Z16
	VPXORQ        Z18, Z16, Z16
	VEXTRACTI64X4 $1, Z16, Y17
	VPXORQ        Y17, Y16, Y16
	VEXTRACTI32X4 $1, Y16, X17
	VPXORQ        X17, X16, X16

	// Fold 80 bits into 64, then take the remainder by Barrett's method.
	VMOVDQU64  ·reduceConstants(SB), X18
	VPCLMULQDQ $0x01, X18, X16, X17
	VPXORQ     X17, X16, X16
	VPCLMULQDQ $0x10, X18, X16, X17
	VPCLMULQDQ $0x01, ·reduceConstants+16(SB), X17, X17
	VPXORQ     X17, X16, X16
	VMOVQ      X16, AX
	MOVW       AX, ret+24(FP)
	RET
