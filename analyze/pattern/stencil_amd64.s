//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define REPEAT(b, x, y) \
	MOVL         $b, AX; \
	VMOVD        AX, x;  \
	VPBROADCASTB x, y

// CLASSIFY sets classes to -2 for a digit, -1 for a hex letter and else 0, and hash to the terms of the slot.
// A range is an addend that moves its last member to 0x7f, and the byte below its first member then.
#define CLASSIFY(name, classes, hash, factors) \
	VPADDB   Y10, name, classes;     \
	VPCMPGTB Y11, classes, classes;  \
	VPADDB   Y12, name, hash;        \
	VPCMPGTB Y13, hash, hash;        \
	VPOR     classes, hash, hash;    \
	VPADDB   hash, classes, classes; \
	VPANDN   name, hash, hash;       \
	VPMULLD  factors, hash, hash

// FIT sets the bytes of name that fit the stencil at AX.
#define FIT(name, classes, offset) \
	VMOVDQU  (stencilSet_stencils+stencil_takes+offset)(DI)(AX*1), Y4;          \
	VPCMPGTB classes, Y4, Y4;                                                   \
	VPCMPEQB (stencilSet_stencils+stencil_text+offset)(DI)(AX*1), name, name; \
	VPOR     Y4, name, name

// func fitAVX2(s *stencilSet, numbers []uint16, text []byte, bounds []uint32) int
TEXT ·fitAVX2(SB), NOSPLIT, $0-88
	MOVQ    s+0(FP), DI
	MOVQ    numbers_base+8(FP), R10
	MOVQ    numbers_len+16(FP), R9
	MOVQ    text_base+32(FP), SI
	MOVQ    text_len+40(FP), R12
	SUBQ    $const_stencilBytes, R12
	MOVQ    bounds_base+56(FP), R8
	LEAQ    ·keepFirst+const_stencilBytes(SB), R11
	MOVQ    $const_slotMixer, R13
	MOVL    $const_stencilBytes, R14
	REPEAT(0x46, X10, Y10)
	REPEAT(0x75, X11, Y11)
	REPEAT(0x19, X12, Y12)
	REPEAT(0x79, X13, Y13)
	VMOVDQU ·slotFactors(SB), Y8
	VMOVDQU ·slotFactors+32(SB), Y9
	XORL    BX, BX

name:
	CMPQ    BX, R9
	JGE     done
	MOVL    (R8)(BX*4), AX
	CMPQ    AX, R12
	JGT     done
	MOVL    4(R8)(BX*4), CX
	SUBL    AX, CX
	CMPL    CX, R14
	CMOVLHI R14, CX // no stencil has this size
	MOVQ    R11, DX
	SUBQ    CX, DX
	VMOVDQU (DX), Y0
	VMOVDQU 32(DX), Y1
	VPAND   (SI)(AX*1), Y0, Y0
	VPAND   32(SI)(AX*1), Y1, Y1

	CLASSIFY(Y0, Y2, Y4, Y8)
	CLASSIFY(Y1, Y3, Y5, Y9)
	VPADDD       Y5, Y4, Y4
	VEXTRACTI128 $1, Y4, X5
	VPADDD       X5, X4, X4
	VPSHUFD      $0xee, X4, X5
	VPADDD       X5, X4, X4
	VMOVQ        X4, AX
	ADDQ         CX, AX
	IMULQ        R13, AX
	SHRQ         $(64-const_stencilBits), AX
	MOVWLZX      (stencilSet_slots+stencilSlot_number)(DI)(AX*4), DX
	XORW         (stencilSet_slots+stencilSlot_size)(DI)(AX*4), CX

	IMUL3L    $stencil__size, DX, AX
	FIT(Y0, Y2, 0)
	FIT(Y1, Y3, 32)
	VPAND     Y1, Y0, Y0
	VPMOVMSKB Y0, AX
	NOTL      AX
	ORL       AX, CX
	MOVL      $0, AX
	CMOVLNE   AX, DX
	MOVW      DX, (R10)(BX*2)
	INCQ      BX
	JMP       name

done:
	MOVQ BX, ret+80(FP)
	VZEROUPPER
	RET
