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

// AND_SHL sets z to a & b<<n, and T to b<<n. OR_AND sets z to z | a&b.
#define AND_SHL(a, b, n, z) VPSLLQ $n, b, T; VPANDQ a, T, z
#define HAVING(bytes, z) VPADDQ TOKEN, bytes, z; VPANDNQ z, TOKEN, z
#define OR_AND(a, b, z) VPTERNLOGQ $0xf8, a, b, z
#define FILL(run, n) VPSRLQ $n, IDS, T; OR_AND(T, run, IDS)

#define DIGIT Z0
#define UPPER Z1
#define LETTER Z2
#define HEX Z3
#define DASH Z4
#define COLON Z5
#define RARE Z6
#define JOINER Z7
#define T Z8
#define U Z9
#define V Z10
#define TOKEN Z11
#define TOKEN2 Z12
#define TOKEN4 Z13
#define TOKEN8 Z14
#define TOKEN16 Z15
#define HEX4 Z16
#define DIGIT2 Z17
#define ALL Z18
#define ENDS Z19
#define IDS Z20
#define DIGESTS Z21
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

	// From here on the steps and names are those of window.ids. RARE starts as the unusual bytes.
	VPORQ UPPER, LETTER, LETTER
	VPORQ DIGIT, HEX, HEX
	VPORQ DIGIT, LETTER, TOKEN
	AND_SHL(TOKEN, TOKEN, 1, TOKEN2)
	VPANDNQ T, TOKEN, ALL
	AND_SHL(TOKEN2, TOKEN2, 2, TOKEN4)
	AND_SHL(TOKEN4, TOKEN4, 4, TOKEN8)
	AND_SHL(TOKEN8, TOKEN8, 8, TOKEN16)
	AND_SHL(HEX, HEX, 1, HEX4)
	AND_SHL(HEX4, HEX4, 2, HEX4)
	AND_SHL(DIGIT, DIGIT, 1, DIGIT2)

	// numbers
	HAVING(LETTER, U)
	VPANDNQ ALL, U, ENDS

	// digests
	HAVING(DIGIT, U)
	AND_SHL(U, TOKEN4, 1, U)
	AND_SHL(U, TOKEN2, 5, U)
	VPSLLQ  $1, TOKEN8, T
	VPORQ   T, U, U
	VPANDNQ TOKEN, HEX, V
	HAVING(V, V)
	VPANDNQ ALL, V, V
	VPANDQ  U, V, DIGESTS
	VPORQ   DIGESTS, ENDS, ENDS

	// scrambled
	AND_SHL(LETTER, DIGIT, 1, U)
	VPADDQ  TOKEN, U, U
	VPANDNQ U, TOKEN, V
	VPORQ   V, DIGESTS, DIGESTS // now the tokens that cannot have a stem
	VPXORQ  TOKEN, U, U
	VPANDQ  DIGIT, U, U
	HAVING(U, U)
	AND_SHL(U, TOKEN4, 1, U)
	VPSLLQ  $5, TOKEN, T
	OR_AND(T, U, ENDS)

	// four digits, and stems
	AND_SHL(DIGIT2, DIGIT2, 2, U)
	HAVING(U, U)
	VPORQ   U, ENDS, ENDS
	VPANDNQ U, DIGESTS, U
	AND_SHL(LETTER, LETTER, 1, V)
	AND_SHL(V, LETTER, 2, V)
	HAVING(V, V)
	OR_AND(U, V, RARE)

	// uuid
	AND_SHL(DASH, HEX4, 1, U)
	AND_SHL(U, DASH, 5, U)
	AND_SHL(U, U, 5, V)
	AND_SHL(V, U, 10, U)
	VPSRLQ     $5, U, T
	VPSRLQ     $10, U, V
	VPTERNLOGQ $0xfe, T, V, U
	VPORQ      U, ENDS, ENDS

	// long
	AND_SHL(ALL, TOKEN16, 1, U)
	VPANDNQ U, ENDS, U
	VPORQ   U, RARE, RARE

	VPSRLQ $1, ENDS, IDS
	FILL(TOKEN, 1)
	VPSRLQ $1, TOKEN2, U
	FILL(U, 2)
	VPSRLQ $3, TOKEN4, U
	FILL(U, 4)
	VPSRLQ $7, TOKEN8, U
	FILL(U, 8)
	VPSRLQ $15, TOKEN16, U
	FILL(U, 16)
	VPSRLQ $31, TOKEN16, V
	VPANDQ V, U, U
	FILL(U, 32)

	// base64
	VPTESTMQ   UPPER, IDS, K2
	VPSRLQ     $32, (BX), U
	VPTERNLOGQ $0xff, V, V, V
	VPSLLVQ    U, V, V               // all past the end
	VPTERNLOGQ $0xfe, TOKEN, COLON, V
	VPSLLQ     $1, IDS, T
	VPSRLQ     $1, IDS, U
	VPTERNLOGQ $0x0e, T, U, V        // (T|U) &^ V
	VPORQ      V, RARE, K2, RARE

	// dashes
	VPSLLQ  $1, TOKEN, T
	VPANDNQ U, T, U
	OR_AND(U, DASH, RARE)

	// groups
	AND_SHL(HEX4, HEX, 4, U)
	VPANDNQ HEX, U, U
	VPORQ   COLON, U, U
	AND_SHL(U, U, 1, U)
	AND_SHL(U, U, 2, U)
	AND_SHL(U, U, 4, V)
	VPSLLQ  $7, U, T
	OR_AND(T, V, RARE)

	// marks
	VPSRLQ  $2, DIGIT2, U
	AND_SHL(U, IDS, 2, U)
	VPSLLQ  $1, DIGIT2, V
	VPSRLQ  $1, TOKEN, T
	VPANDNQ V, T, V
	VPORQ   V, U, U
	VPANDNQ U, IDS, U
	OR_AND(U, UPPER, RARE)

	// Django's version, and joiners
	VPSLLQ    $63, COLON, U
	AND_SHL(U, COLON, 61, U)
	VPSRLQ    $62, U, U
	VPANDNQ   IDS, U, IDS
	VPSRLQ    $1, IDS, U
	AND_SHL(U, IDS, 1, U)
	OR_AND(U, JOINER, IDS)
	VMOVDQU64 IDS, (DI)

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

// func writeAVX512(text []byte, ends []uint32, names []byte, parts []part, ids []uint64)
TEXT ·writeAVX512(SB), NOSPLIT, $0-120
	MOVQ         text_base+0(FP), DI
	MOVQ         ends_base+24(FP), R8
	MOVQ         names_base+48(FP), SI
	MOVQ         parts_base+72(FP), BX
	MOVQ         parts_len+80(FP), CX
	MOVQ         ids_base+96(FP), R9
	MOVL         $'*', AX
	VPBROADCASTB AX, Z16
	XORQ         R10, R10
	XORQ         R11, R11
	JMP          test

part:
	// Every byte of an id becomes a star, and all but the first of each run are dropped.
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
	INCQ          R10

test:
	CMPQ R10, CX
	JLT  part
	RET
