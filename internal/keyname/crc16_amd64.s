//go:build !purego

#include "textflag.h"

DATA bigEndian<>+0(SB)/8, $0x0001020304050607
DATA bigEndian<>+8(SB)/8, $0x08090a0b0c0d0e0f
GLOBL bigEndian<>(SB), RODATA|NOPTR, $16

// func foldSlotsAVX512(slots []uint16, text []byte, bounds []uint32) int
// Only registers from 16 up are used, which spares a VZEROUPPER.
TEXT ·foldSlotsAVX512(SB), NOSPLIT, $0-80
	MOVQ            slots_base+0(FP), DI
	MOVQ            slots_len+8(FP), R9
	MOVQ            text_base+24(FP), SI
	MOVQ            text_len+32(FP), R12
	MOVQ            bounds_base+48(FP), R8
	MOVQ            $-1, R10
	LEAQ            ·foldConstants(SB), R11
	VBROADCASTI32X4 bigEndian<>(SB), Z19
	VMOVDQU64       ·reduceConstants(SB), X20
	VMOVDQU64       ·reduceConstants+16(SB), X21
	XORL            BX, BX

part:
	CMPQ BX, R9
	JGE  done
	MOVL (R8)(BX*4), DX
	MOVL 4(R8)(BX*4), CX
	CMPQ CX, R12
	JHI  done
	SUBQ DX, CX
	CMPQ CX, $64
	JHI  done

	// The masked load touches nothing past the part.
	BZHIQ      CX, R10, AX
	KMOVQ      AX, K1
	VMOVDQU8.Z (SI)(DX*1), K1, Z16
	VPSHUFB    Z19, Z16, Z16

	// Multiply each word by its constant, and add all eight products.
	SHLQ          $6, CX
	VMOVDQU64     (R11)(CX*1), Z17
	VPCLMULQDQ    $0x00, Z17, Z16, Z18
	VPCLMULQDQ    $0x11, Z17, Z16, Z16
	VPXORQ        Z18, Z16, Z16
	VEXTRACTI64X4 $1, Z16, Y17
	VPXORQ        Y17, Y16, Y16
	VEXTRACTI32X4 $1, Y16, X17
	VPXORQ        X17, X16, X16

	// Fold 80 bits into 64, then take the remainder by Barrett's method.
	VPCLMULQDQ $0x01, X20, X16, X17
	VPXORQ     X17, X16, X16
	VPCLMULQDQ $0x10, X20, X16, X17
	VPCLMULQDQ $0x01, X21, X17, X17
	VPXORQ     X17, X16, X16
	VMOVQ      X16, AX
	ANDL       $16383, AX
	MOVW       AX, (DI)(BX*2)
	INCQ       BX
	JMP        part

done:
	MOVQ BX, ret+72(FP)
	RET
