//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// CLASSIFY loads part n and leaves its eight masks in z, in the order of classBits.
#define CLASSIFY(n, z) \
	MOVL           (n*8+part_start)(BX), AX;  \
	MOVL           (n*8+part_size)(BX), DX;   \
	BZHIQ          DX, R10, DX;               \
	KMOVQ          DX, K1;                    \
	VMOVDQU8.Z     (SI)(AX*1), K1, z;         \
	VPCMPB         $5, Z31, z, K1, K1;        \
	VPERMI2B.Z     Z25, Z24, K1, z;           \
	VPSHUFB        Z26, z, z;                 \
	VGF2P8AFFINEQB $0, z, Z27, z;             \
	VPERMB         z, Z28, z

// INTERLEAVE alternates the words of a and b. Three rounds transpose eight registers.
#define INTERLEAVE(a, b) \
	VMOVDQA64 a, Z8;     \
	VPERMT2Q  b, Z29, a; \
	VPERMT2Q  Z8, Z30, b

// The operations of rules_amd64.h. OR_AND sets z to z | a&b.
#define AND(a, b, z) VPANDQ a, b, z
#define AND_NOT(a, b, z) VPANDNQ a, b, z
#define OR(a, b, z) VPORQ a, b, z
#define OR_AND(a, b, z) VPTERNLOGQ $0xf8, a, b, z
#define SHL(n, a, z) VPSLLQ $n, a, z
#define SHR(n, a, z) VPSRLQ $n, a, z
#define SET_ALL(z) VPTERNLOGQ $0xff, z, z, z
#define PREFER(z) VPTESTMQ z, z, K2; VMOVDQA64 z, K2, BEST
#define KEEP(z) VPANDQ ONES, z, z
#define SKIP_UNLESS_OVER(size, label) VPCMPGTQ size, SIZE, K3; KORTESTB K3, K3; JZ label
#define SKIP_UNLESS_BOTH(a, b, label) VPTESTMQ a, b, K2; KORTESTB K2, K2; JZ label

// CUT_AFTER ends each long part after the highest bit of best, and drops the rest from kept.
#define CUT_AFTER(best, kept) \
	VPLZCNTQ   best, U;             \
	VPSRLVQ    U, kept, K3, kept;   \
	VPADDQ     U, SIZE, U;          \
	VPSUBQ.BCST ·cutSizes+16(SB), U, U; \
	VPSLLQ     $(8*part_size), U, U; \
	VMOVDQU64  (BX), V;             \
	VPSUBQ     U, V, K3, V;         \
	VMOVDQU64  V, (BX)

#define REVERSE(a, z) VPSHUFB Z26, a, z; VGF2P8AFFINEQB $0, Z27, z, z

// RUNS_BEFORE is runsBefore. With the bits reversed, a carry goes through each run from its end.
#define RUNS_BEFORE(runs, ends, z) \
	REVERSE(runs, T);    \
	VPSRLQ  $1, ends, z; \
	REVERSE(z, z);       \
	VPADDQ  T, z, z;     \
	VPANDNQ T, z, z;     \
	REVERSE(z, z)

#define DIGIT Z0
#define UPPER Z1
#define LETTER Z2
#define HEX Z3
#define DASH Z4
#define COLON Z5
#define UNUSUAL Z6
#define JOINER Z7
#define T Z8
#define U Z9
#define V Z10
#define TOKEN Z11
#define TOKEN2 Z12
#define TOKEN4 Z13
#define TOKEN8 Z14
#define LOWER Z15
#define HEX4 Z16
#define DIGIT2 Z17
#define ALL Z18
#define ENDS Z19
#define IDS Z20
#define DIGESTS Z21
#define BASE64 Z22
#define COUNT Z23

// func markAVX512(ids []uint64, left []uint32, names []byte, parts []part, operands *shuffleSet) int
TEXT ·markAVX512(SB), NOSPLIT, $0-112
	MOVQ         ids_base+0(FP), DI
	MOVQ         left_base+24(FP), R8
	MOVQ         names_base+48(FP), SI
	MOVQ         parts_base+72(FP), BX
	MOVQ         parts_len+80(FP), CX
	MOVQ         operands+96(FP), DX
	XORQ         R9, R9
	MOVQ         $-1, R10
	VMOVDQU64    ·classBits(SB), Z24
	VMOVDQU64    ·classBits+64(SB), Z25
	VMOVDQU64    shuffleSet_reverse(DX), Z26
	MOVQ         $0x8040201008040201, AX
	VPBROADCASTQ AX, Z27
	VMOVDQU64    shuffleSet_gather(DX), Z28
	VMOVDQU64    shuffleSet_low(DX), Z29
	VMOVDQU64    shuffleSet_high(DX), Z30
	VMOVDQU64    shuffleSet_count(DX), COUNT
	VPXORQ       Z31, Z31, Z31
	JMP          test

eight:
	CLASSIFY(0, Z0)
	CLASSIFY(1, Z1)
	CLASSIFY(2, Z2)
	CLASSIFY(3, Z3)
	CLASSIFY(4, Z4)
	CLASSIFY(5, Z5)
	CLASSIFY(6, Z6)
	CLASSIFY(7, Z7)
	INTERLEAVE(Z0, Z4); INTERLEAVE(Z1, Z5); INTERLEAVE(Z2, Z6); INTERLEAVE(Z3, Z7)
	INTERLEAVE(Z0, Z2); INTERLEAVE(Z4, Z6); INTERLEAVE(Z1, Z3); INTERLEAVE(Z5, Z7)
	INTERLEAVE(Z0, Z1); INTERLEAVE(Z2, Z3); INTERLEAVE(Z4, Z5); INTERLEAVE(Z6, Z7)

	VMOVDQA64  LETTER, LOWER
	VPORQ      UPPER, LETTER, LETTER
	VPANDNQ    HEX, LETTER, BASE64
	VPTERNLOGQ $0xea, DIGIT, LETTER, HEX // HEX&LETTER | DIGIT
	VPORQ      DIGIT, LETTER, TOKEN

#include "rules_amd64.h"

	VMOVDQU64     IDS, (DI)
	VPTESTMQ      RARE, RARE, K2
	VPCOMPRESSD.Z COUNT, K2, U
	VMOVDQU32     U, (R8)(R9*4)
	KMOVW         K2, AX
	POPCNTL       AX, AX
	ADDQ          AX, R9
	MOVL          $8, AX
	VPBROADCASTD  AX, U
	VPADDD        U, COUNT, COUNT
	ADDQ          $64, BX
	ADDQ          $64, DI
	SUBQ          $8, CX

test:
	TESTQ CX, CX
	JG    eight
	VZEROUPPER
	MOVQ  R9, ret+104(FP)
	RET

// func writeAVX512(text []byte, ends []uint32, names []byte, parts []part, ids []uint64, next []uint32)
TEXT ·writeAVX512(SB), NOSPLIT, $0-144
	MOVQ         text_base+0(FP), DI
	MOVQ         ends_base+24(FP), R8
	MOVQ         names_base+48(FP), SI
	MOVQ         parts_base+72(FP), BX
	MOVQ         parts_len+80(FP), CX
	MOVQ         ids_base+96(FP), R9
	MOVQ         next_base+120(FP), R14
	MOVL         $'*', AX
	VPBROADCASTB AX, Z16
	XORQ         R10, R10
	XORQ         R11, R11
	JMP          test

part:
	// Every byte of an id becomes a star, and all but the first of each run are dropped.
	MOVL          (R14)(R10*4), R15
	MOVQ          (R9)(R10*8), AX
	MOVL          part_start(BX)(R10*8), R12
	MOVL          part_size(BX)(R10*8), R13
	RORXQ         $63, AX, DX
	ANDQ          AX, DX
	NOTQ          DX
	BZHIQ         R13, DX, DX
	ANDNQ         DX, AX, AX
	KMOVQ         AX, K1
	KMOVQ         DX, K2
	VPBLENDMB     (SI)(R12*1), Z16, K1, Z17
	VPCOMPRESSB   Z17, K2, Z17
	VMOVDQU64     Z17, (DI)(R11*1)
	POPCNTQ       DX, DX
	ADDQ          DX, R11
	MOVL          R11, (R8)(R10*4)
	MOVL          R15, R10

test:
	DECQ CX
	JGE  part
	RET
