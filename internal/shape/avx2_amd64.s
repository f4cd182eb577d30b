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
#define STORE(offset) \
	VPMOVMSKB Y2, AX; \
	VPMOVMSKB Y3, DX; \
	SHLQ      $32, DX; \
	ORQ       DX, AX; \
	ANDQ      R8, AX; \
	MOVQ      AX, (offset)(DI)

#define ALSO(offset) \
	EQUAL(offset, Y4, Y5); \
	VPOR Y4, Y2, Y2; \
	VPOR Y5, Y3, Y3

// CLASSIFY stores at DI the masks of the text in Y0 and Y1, in the order of a window's, so many words apart.
#define CLASSIFY(apart) \
	RANGE(0, Y0, Y1);                 \
	STORE(window_digit*apart);        \
	RANGE(64, Y0, Y1);                \
	STORE(window_upper*apart);        \
	RANGE(128, Y0, Y1);               \
	STORE(window_lower*apart);        \
	VPOR bytes<>+416(SB), Y0, Y4;     \
	VPOR bytes<>+416(SB), Y1, Y5;     \
	RANGE(192, Y4, Y5);               \
	STORE(window_hexLetter*apart);    \
	EQUAL(288, Y2, Y3);               \
	STORE(window_colon*apart);        \
	VPMINUB  bytes<>+448(SB), Y0, Y2; \
	VPMINUB  bytes<>+448(SB), Y1, Y3; \
	VPCMPEQB Y0, Y2, Y2;              \
	VPCMPEQB Y1, Y3, Y3;              \
	ALSO(320);                        \
	STORE(window_unusual*apart);      \
	EQUAL(256, Y2, Y3);               \
	STORE(window_dash*apart);         \
	ALSO(384);                        \
	VMOVDQA Y2, Y6;                   \
	VMOVDQA Y3, Y7;                   \
	ALSO(352);                        \
	STORE(window_joiner*apart);       \
	VMOVDQA Y6, Y2;                   \
	VMOVDQA Y7, Y3;                   \
	ALSO(480);                        \
	ALSO(512);                        \
	ALSO(544);                        \
	STORE(window_base64*apart)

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
	CLASSIFY(1)
	VZEROUPPER
	RET

// The operations of rules_amd64.h, which may use S. OR_AND sets z to z | a&b.
#define AND(a, b, z) VPAND a, b, z
#define AND_NOT(a, b, z) VMOVDQU b, S; VPANDN a, S, z
#define OR(a, b, z) VPOR a, b, z
#define OR_AND(a, b, z) VPAND a, b, S; VPOR S, z, z
#define SHL(n, a, z) VMOVDQU a, z; VPSLLQ $n, z, z
#define SHR(n, a, z) VMOVDQU a, z; VPSRLQ $n, z, z
#define SET_ALL(z) VPCMPEQQ z, z, z
#define PREFER(z) VPXOR S, S, S; VPCMPEQQ z, S, S; VPAND S, BEST, BEST; VPOR z, BEST, BEST
#define KEEP(z) VPAND z, ONES, S; VMOVDQU S, z
#define SKIP_UNLESS_OVER(size, label) VPCMPGTQ size, SIZE, IDS; VPTEST IDS, IDS; JZ label
#define SKIP_UNLESS_BOTH(a, b, label) VPTEST a, b; JZ label

#define SMEAR(n, z) VPSRLQ $n, z, S; VPOR S, z, z
#define CUT_LANE(n) \
	POPCNTQ (n*8)(R13), AX;          \
	MOVWLZX (n*8+part_size)(BX), DX; \
	CMPL    AX, DX;                  \
	CMOVLLT AX, DX;                  \
	MOVW    DX, (n*8+part_size)(BX)

// CUT_AFTER ends each long part after the highest bit of best, and drops the rest from kept. IDS marks the long parts.
#define CUT_AFTER(best, kept) \
	SMEAR(1, best); SMEAR(2, best); SMEAR(4, best); SMEAR(8, best); SMEAR(16, best); SMEAR(32, best); \
	VPANDN  kept, IDS, kept; \
	VPOR    best, kept, kept; \
	VMOVDQU kept, (R13);      \
	CUT_LANE(0); CUT_LANE(1); CUT_LANE(2); CUT_LANE(3)

#define SPREAD(n, runs, z) VPSRLQ $n, z, T; VPAND runs, T, T; VPOR T, z, z; VPSRLQ $n, runs, T; VPAND runs, T, S
#define RUNS_BEFORE(runs, ends, z) \
	VPSRLQ $1, ends, z; \
	SPREAD(1, runs, z); SPREAD(2, S, z); SPREAD(4, S, z); SPREAD(8, S, z); SPREAD(16, S, z); SPREAD(32, S, z)

#define LIST_IF_RARE(n) \
	MOVL  R10, (R11)(R9*4); \
	INCL  R10;              \
	BTL   $n, AX;           \
	SBBQ  $-1, R9

// The masks of four parts are a group.
#define GROUP (4*window_text)
#define DIGIT (4*window_digit)(R12)
#define UPPER (4*window_upper)(R12)
#define LOWER (4*window_lower)(R12)
#define BASE64 (4*window_base64)(R12)
#define DASH (4*window_dash)(R12)
#define COLON (4*window_colon)(R12)
#define UNUSUAL (4*window_unusual)(R12)
#define JOINER (4*window_joiner)(R12)
#define LETTER Y0
#define HEX Y1
#define S Y2
#define T Y3
#define U Y4
#define V Y5
#define TOKEN Y6
#define TOKEN2 Y7
#define TOKEN4 Y8
#define TOKEN8 Y9
#define HEX4 Y10
#define DIGIT2 Y11
#define ALL Y12
#define ENDS Y13
#define IDS Y14
#define DIGESTS Y15

// func markAVX2(ids []uint64, left []uint32, names []byte, parts []part) int
TEXT ·markAVX2(SB), $1216-104
	MOVQ ids_base+0(FP), R14
	MOVQ left_base+24(FP), R11
	MOVQ names_base+48(FP), SI
	MOVQ parts_base+72(FP), BX
	XORQ R9, R9
	XORQ R10, R10
	LEAQ 31(SP), R13
	ANDQ $-32, R13
	JMP  test

	// Sixteen parts are classified first, since a vector cannot be loaded from words that were only just stored.
sixteen:
	XORQ CX, CX

classify:
	MOVQ    CX, DI
	SHRQ    $2, DI
	IMULQ   $(GROUP-32), DI
	LEAQ    32(DI)(CX*8), DI
	ADDQ    R13, DI
	MOVL    part_start(BX)(CX*8), AX
	MOVL    part_size(BX)(CX*8), DX
	MOVQ    $-1, R8
	BZHIQ   DX, R8, R8
	VMOVDQU (SI)(AX*1), Y0
	VMOVDQU 32(SI)(AX*1), Y1
	CLASSIFY(4)
	INCQ    CX
	CMPQ    CX, $16
	JLT     classify
	LEAQ    32(R13), R12

four:
	VMOVDQU UPPER, LETTER
	VPOR    LOWER, LETTER, LETTER
	VMOVDQU DIGIT, HEX
	VPOR    HEX, LETTER, TOKEN
	VPOR    (4*window_hexLetter)(R12), HEX, HEX

#include "rules_amd64.h"

	VMOVDQU   IDS, (R14)(R10*8)
	VPXOR     S, S, S
	VPCMPEQQ  RARE, S, S
	VMOVMSKPD S, AX
	LIST_IF_RARE(0); LIST_IF_RARE(1); LIST_IF_RARE(2); LIST_IF_RARE(3)
	ADDQ      $32, BX
	ADDQ      $GROUP, R12
	SUBQ      $4, CX
	JNZ       four

test:
	CMPQ R10, parts_len+80(FP)
	JLT  sixteen
	VZEROUPPER
	MOVQ R9, ret+96(FP)
	RET

// COPY writes at DI the part's text from position R12.
#define COPY \
	VMOVDQU (SI)(R12*1), Y0;   \
	VMOVDQU 32(SI)(R12*1), Y1; \
	VMOVDQU Y0, (DI);          \
	VMOVDQU Y1, 32(DI)

// SKIP_ID moves both past the next id. AX marks the starts of the ids that are left, DX their ends, and R13 the part's.
#define SKIP_ID \
	MOVQ   AX, R15;           \
	ORQ    R13, R15;          \
	TZCNTQ R15, R15;          \
	SUBQ   R12, R15;          \
	MOVB   $'*', (DI)(R15*1); \
	LEAQ   1(DI)(R15*1), DI;  \
	ORQ    R13, DX;           \
	TZCNTQ DX, R12;           \
	BLSRQ  DX, DX;            \
	BLSRQ  AX, AX

// func writeAVX2(text []byte, ends []uint32, names []byte, parts []part, ids []uint64, next []uint32)
TEXT ·writeAVX2(SB), NOSPLIT, $0-144
	MOVQ ends_base+24(FP), R8
	MOVQ parts_base+72(FP), BX
	MOVQ parts_len+80(FP), CX
	MOVQ ids_base+96(FP), R9
	MOVQ next_base+120(FP), R14
	XORQ R10, R10
	XORQ R11, R11
	JMP  test

part:
	MOVQ    text_base+0(FP), DI
	ADDQ    R11, DI
	MOVL    part_start(BX)(R10*8), SI
	ADDQ    names_base+48(FP), SI
	MOVWLZX part_size(BX)(R10*8), R15
	XORL    R13, R13
	BTSQ    R15, R13

	// Every byte of an id is dropped but the first.
	MOVQ    (R9)(R10*8), DX
	RORXQ   $63, DX, AX
	BZHIQ   R15, DX, DX
	ANDQ    DX, AX
	POPCNTQ AX, R12
	ADDQ    R15, R11
	SUBQ    R12, R11
	MOVL    R11, (R8)(R10*4)
	MOVL    (R14)(R10*4), R10

	// The text starts after an id that goes on from the part before, or else at 0.
	MOVL    AX, R15
	XORQ    DX, AX
	LEAQ    (DX)(DX*1), R12
	ANDNQ   R12, DX, DX
	ANDL    $1, R15
	XORL    $1, R15
	ORQ     R15, DX
	TZCNTQ  DX, R12
	BLSRQ   DX, DX
	COPY
	SKIP_ID
	COPY

more:
	SKIP_ID
	COPY
	TESTQ AX, AX
	JNZ   more

test:
	DECQ CX
	JGE  part
	VZEROUPPER
	RET
