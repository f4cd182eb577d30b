//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define REPEAT(offset, b) \
	DATA bytes<>+(offset)(SB)/8, $(b*0x0101010101010101); \
	DATA bytes<>+(offset+8)(SB)/8, $(b*0x0101010101010101); \
	DATA bytes<>+(offset+16)(SB)/8, $(b*0x0101010101010101); \
	DATA bytes<>+(offset+24)(SB)/8, $(b*0x0101010101010101)

// A range is an addend that moves its last member to 0x7f, and the byte below its first member then.
REPEAT(0, 0x46)   // 0-9
REPEAT(32, 0x75)
REPEAT(64, 0x25)  // A-Z
REPEAT(96, 0x65)
REPEAT(128, 0x05) // a-z
REPEAT(160, 0x65)
REPEAT(192, 0x19) // a-f
REPEAT(224, 0x79)
REPEAT(256, 0x2d) // -
REPEAT(288, 0x3a) // :
REPEAT(320, 0x40) // @
REPEAT(352, 0x2e) // .
REPEAT(384, 0x5f) // _
REPEAT(416, 0x20) // the case bit
REPEAT(448, 0x1f) // the last control byte
REPEAT(480, 0x2b) // +
REPEAT(512, 0x2f) // /
REPEAT(544, 0x3d) // =
GLOBL bytes<>(SB), RODATA|NOPTR, $576

#define RANGE(offset, low, high) \
	VPADDB   bytes<>+(offset)(SB), low, Y2;   \
	VPADDB   bytes<>+(offset)(SB), high, Y3;  \
	VPCMPGTB bytes<>+(offset+32)(SB), Y2, Y2; \
	VPCMPGTB bytes<>+(offset+32)(SB), Y3, Y3

#define EQUAL(offset, low, high) \
	VPCMPEQB bytes<>+(offset)(SB), Y0, low; \
	VPCMPEQB bytes<>+(offset)(SB), Y1, high

// STORE turns Y2 and Y3 into a mask, cut to the text's length by R8.
#define STORE(field) \
	VPMOVMSKB Y2, AX; \
	VPMOVMSKB Y3, BX; \
	SHLQ      $32, BX; \
	ORQ       BX, AX; \
	ANDQ      R8, AX; \
	MOVQ      AX, field(DI)

#define ALSO(offset) \
	EQUAL(offset, Y4, Y5); \
	VPOR Y4, Y2, Y2; \
	VPOR Y5, Y3, Y3

// func loadAVX2(w *window, text *byte, n int)
TEXT ·loadAVX2(SB), NOSPLIT, $0-24
	MOVQ w+0(FP), DI
	MOVQ text+8(FP), SI
	MOVQ n+16(FP), CX
	MOVQ CX, window_length(DI)
	MOVQ $1, R8
	SHLQ CX, R8
	DECQ R8

	// Reading past the text is safe within its page. Near the page's end, copy it first.
	MOVQ SI, AX
	ANDQ $4095, AX
	CMPQ AX, $4032
	JLS  load

copy:
	MOVB -1(SI)(CX*1), AX
	MOVB AX, (window_text-1)(DI)(CX*1)
	DECQ CX
	JNZ  copy
	LEAQ window_text(DI), SI

load:
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	VMOVDQU Y0, window_text(DI)
	VMOVDQU Y1, (window_text+32)(DI)

	RANGE(0, Y0, Y1)
	STORE(window_digit)
	RANGE(64, Y0, Y1)
	STORE(window_upper)
	RANGE(128, Y0, Y1)
	STORE(window_lower)
	VPOR bytes<>+416(SB), Y0, Y4
	VPOR bytes<>+416(SB), Y1, Y5
	RANGE(192, Y4, Y5)
	STORE(window_hexLetter)
	EQUAL(288, Y2, Y3)
	STORE(window_colon)
	VPMINUB  bytes<>+448(SB), Y0, Y2
	VPMINUB  bytes<>+448(SB), Y1, Y3
	VPCMPEQB Y0, Y2, Y2
	VPCMPEQB Y1, Y3, Y3
	ALSO(320)
	STORE(window_unusual)
	EQUAL(256, Y2, Y3)
	STORE(window_dash)
	ALSO(384)
	VMOVDQA Y2, Y6
	VMOVDQA Y3, Y7
	ALSO(352)
	STORE(window_joiner)
	VMOVDQA Y6, Y2
	VMOVDQA Y7, Y3
	ALSO(480)
	ALSO(512)
	ALSO(544)
	STORE(window_base64)
	VZEROUPPER
	RET
