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
#define RARE Z6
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
#define UNSURE Z21 // takes over from DIGESTS

// While cutting, these take registers that ids needs only later.
#define PARTS Z12
#define SIZE Z13
#define ONES Z14
#define BEST Z16
#define DELIMITERS Z17
#define EARLY Z18

#define PREFER(z) VPTESTMQ z, z, K2; VMOVDQA64 z, K2, BEST
#define KEEP(z) VPANDQ ONES, z, z

#define NUMBER(name, n) DATA name<>(SB)/8, $n; GLOBL name<>(SB), RODATA|NOPTR, $8
NUMBER(windowBytes, const_windowBytes)
NUMBER(shortRest, 24)
NUMBER(wordBits, 64)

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

	// RARE starts as the unusual bytes.
	VMOVDQA64 LETTER, LOWER
	VPORQ UPPER, LETTER, LETTER
	VPANDNQ HEX, LETTER, BASE64
	VPTERNLOGQ $0xea, DIGIT, LETTER, HEX // HEX&LETTER | DIGIT
	VPORQ DIGIT, LETTER, TOKEN

	// The steps and names are those of window.cut.
	VMOVDQU64  (BX), PARTS
	VPSLLQ     $16, PARTS, SIZE
	VPSRLQ     $48, SIZE, SIZE
	VPCMPUQ.BCST $6, windowBytes<>(SB), SIZE, K3
	KORTESTB   K3, K3
	JZ         ids
	VPTERNLOGQ $0xff, ONES, ONES, ONES
	VPSRLQ     $1, ONES, BEST
	VPANDQ     BEST, COLON, COLON
	VPANDNQ    BEST, TOKEN, DELIMITERS
	VPSLLQ     $(const_windowBytes/4), ONES, EARLY
	VPTERNLOGQ $0xd0, BASE64, EARLY, DELIMITERS // DELIMITERS &^ (BASE64 &^ EARLY)
	PREFER(DELIMITERS)
	VPANDNQ    DELIMITERS, DASH, U
	PREFER(U)
	PREFER(COLON)
	VPSUBQ.BCST shortRest<>(SB), SIZE, U
	VPSLLVQ    U, ONES, U
	VPTERNLOGQ $0x20, DELIMITERS, U, EARLY // EARLY & DELIMITERS &^ U
	VPANDNQ    TOKEN, HEX, U
	HAVING(U, U)
	VPANDQ     EARLY, U, U
	PREFER(U)
	VPANDNQ    EARLY, COLON, V
	VPANDNQ    V, DASH, U
	PREFER(U)
	VPTERNLOGQ $0x10, JOINER, RARE, V      // V &^ (JOINER | RARE)
	PREFER(V)
	VPSLLQ     $1, COLON, U
	VPSLLQ     $2, COLON, V
	VPORQ      U, V, V
	VPSLLQ     $2, V, T
	VPORQ      T, V, V
	VPSLLQ     $5, COLON, U
	VPSLLQ     $5, ONES, T
	VPTERNLOGQ $0x02, T, U, V              // T &^ (U | V)
	VPORQ      HEX, COLON, U
	VPXORQ     ONES, U, U
	VPSLLQ     $1, U, U
	VPTERNLOGQ $0xa8, COLON, U, V          // safe: COLON & (U | V)
	VPANDQ     EARLY, V, U
	PREFER(U)
	VPSUBQ.BCST windowBytes<>(SB), SIZE, U
	VPADDQ     ONES, U, U
	VPSLLVQ    U, ONES, U
	VPANDQ     V, U, U
	PREFER(U)

	// window.truncate, and the new size. Short parts stay as they are.
	VPLZCNTQ   BEST, U
	VPSRLVQ    U, ONES, K3, ONES
	VPADDQ     U, SIZE, SIZE
	VPSUBQ.BCST wordBits<>(SB), SIZE, SIZE
	VPSLLQ     $(8*part_size), SIZE, SIZE
	VPSUBQ     SIZE, PARTS, K3, PARTS
	VMOVDQU64  PARTS, (BX)
	KEEP(DIGIT); KEEP(UPPER); KEEP(LOWER); KEEP(LETTER); KEEP(HEX); KEEP(TOKEN)
	KEEP(BASE64); KEEP(DASH); KEEP(COLON); KEEP(RARE); KEEP(JOINER)

	// From here on they are those of window.ids.
ids:
	AND_SHL(TOKEN, TOKEN, 1, TOKEN2)
	VPANDNQ T, TOKEN, ALL
	AND_SHL(TOKEN2, TOKEN2, 2, TOKEN4)
	AND_SHL(TOKEN4, TOKEN4, 4, TOKEN8)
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
	VPANDQ  U, V, UNSURE // the ends of the tokens that only the Go code can judge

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
	AND_SHL(ALL, TOKEN8, 1, U)
	AND_SHL(U, TOKEN8, 9, U)
	VPANDNQ U, ENDS, U
	VPORQ   U, UNSURE, UNSURE

	RUNS_BEFORE(TOKEN, ENDS, IDS)

	// base64Around. A token in such text is an id, whatever the Go code would say of it alone.
	VPTESTMQ UPPER, IDS, K2
	KORTESTB K2, K2
	JZ       dashes
	HAVING(LOWER, ENDS)
	VPANDQ     UPPER, IDS, U
	HAVING(U, U)
	VPTERNLOGQ $0x20, ENDS, UNSURE, U // mixed: U & ENDS &^ UNSURE
	VPSRLQ     $1, LOWER, T
	VPSRLQ     $2, LOWER, V
	VPTERNLOGQ $0x2a, UPPER, T, V     // UPPER &^ (T & V)
	HAVING(V, V)
	VPANDQ     ENDS, V, ENDS          // jumbled
	HAVING(DIGIT, V)
	VPORQ      V, ENDS, ENDS
	AND_SHL(ALL, TOKEN2, 2, V)
	VPANDNQ    V, ENDS, ENDS          // words
	RUNS_BEFORE(TOKEN, ENDS, V)
	VPSRLQ     $1, V, V
	VPTERNLOGQ $0x10, ENDS, V, BASE64 // BASE64 &^ (ENDS | V)
	VPTERNLOGQ $0xff, T, T, T
	VPSUBQ     T, TOKEN, V
	VPSRLQ     $(8*part_prefixEnds), (BX), T
	VPTERNLOGQ $0x70, T, V, BASE64    // BASE64 &^ (T & V)
	VPORQ      TOKEN, BASE64, BASE64  // text
	VPSRLQ     $1, U, U
	VPADDQ     BASE64, U, U
	VPANDNQ    U, BASE64, U
	RUNS_BEFORE(BASE64, U, V)
	VPORQ      V, IDS, IDS
	VPSLLQ     $1, V, V
	VPANDNQ    UNSURE, V, UNSURE

dashes:
	VPORQ      UNSURE, RARE, RARE
	VPSLLQ     $1, TOKEN, T
	VPSRLQ     $1, IDS, U
	VPTERNLOGQ $0x10, IDS, T, U // U &^ (IDS | T)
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
