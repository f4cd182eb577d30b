//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// CLASS stores the top bit of each byte of Z1 for name BX, and moves the next bit up.
#define CLASS(field) \
	VPMOVB2M Z1, K2;              \
	KMOVQ    K2, field(DI)(BX*8); \
	VPADDB   Z1, Z1, Z1

// func classifyBlock(b *block, text []byte, bounds []uint32)
TEXT ·classifyBlock(SB), NOSPLIT, $0-56
	MOVQ      b+0(FP), DI
	MOVQ      text_base+8(FP), SI
	MOVQ      bounds_base+32(FP), R8
	MOVQ      bounds_len+40(FP), R9
	DECQ      R9
	MOVQ      $-1, R10
	MOVL      $64, R11
	VMOVDQU64 ·classBits(SB), Z2
	VMOVDQU64 ·classBits+64(SB), Z3
	XORL      BX, BX

name:
	MOVL       (R8)(BX*4), AX
	MOVL       4(R8)(BX*4), CX
	SUBL       AX, CX
	CMPL       CX, R11
	CMOVLHI    R11, CX
	BZHIQ      CX, R10, CX
	MOVQ       CX, block_span(DI)(BX*8)
	KMOVQ      CX, K1
	VMOVDQU8.Z (SI)(AX*1), K1, Z1
	VPMOVB2M   Z1, K1
	KNOTQ      K1, K1
	VPERMI2B.Z Z3, Z2, K1, Z1
	CLASS(block_joiner)
	CLASS(block_at)
	CLASS(block_colon)
	CLASS(block_dash)
	CLASS(block_hexLetter)
	CLASS(block_lower)
	CLASS(block_upper)
	CLASS(block_digit)
	INCQ       BX
	CMPQ       BX, R9
	JLT        name
	VZEROUPPER
	RET

// The rest follows window.ids line by line, for eight names at once. Results come last.
#define AND(a, b, to) VPANDQ a, b, to
#define OR(a, b, to) VPORQ a, b, to
#define BUT(a, b, to) VPANDNQ a, b, to // a &^ b
#define AND_LEFT(a, b, n, to) VPSLLQ $n, b, SHIFTED; AND(a, SHIFTED, to) // a & (b << n)
#define AND_RIGHT(a, b, n, to) VPSRLQ $n, b, SHIFTED; AND(a, SHIFTED, to) // a & (b >> n)
#define HAVING(bytes, to) VPADDQ bytes, TOKEN, to; BUT(to, TOKEN, to)
#define SPREAD(n, within) AND_RIGHT(within, IDS, n, X); OR(IDS, X, IDS)

#define DIGIT Z0
#define UPPER Z1
#define DASH Z2
#define HEX Z3
#define LETTER Z4
#define TOKEN Z5
#define TOKEN2 Z6
#define TOKEN4 Z7
#define TOKEN8 Z8
#define TOKEN16 Z9
#define DIGIT2 Z10
#define HEX4 Z11
#define ALL Z12
#define ENDS Z13
#define IDS Z14
#define RARE Z16
#define SHIFTED Z17
#define X Z18
#define Y Z19
#define SPAN Z20

// func findBlockIDs(b *block, names int)
TEXT ·findBlockIDs(SB), NOSPLIT, $0-16
	MOVQ b+0(FP), DI
	MOVQ names+8(FP), CX
	LEAQ block_rare(DI), DX

eight:
	VMOVDQU64 block_digit(DI), DIGIT
	VMOVDQU64 block_upper(DI), UPPER
	VMOVDQU64 block_dash(DI), DASH
	VMOVDQU64 block_span(DI), SPAN
	OR(block_hexLetter(DI), DIGIT, HEX)
	OR(block_lower(DI), UPPER, LETTER)
	OR(DIGIT, LETTER, TOKEN)

	AND_LEFT(TOKEN, TOKEN, 1, TOKEN2)
	AND_LEFT(TOKEN2, TOKEN2, 2, TOKEN4)
	AND_LEFT(TOKEN4, TOKEN4, 4, TOKEN8)
	AND_LEFT(TOKEN8, TOKEN8, 8, TOKEN16)
	AND_LEFT(HEX, HEX, 1, X)
	AND_LEFT(X, X, 2, HEX4)
	AND_LEFT(DIGIT, DIGIT, 1, DIGIT2)
	VPSLLQ $1, TOKEN, ALL
	BUT(ALL, TOKEN, ALL)

	// Numbers.
	HAVING(LETTER, X)
	BUT(ALL, X, ENDS)

	// Digests.
	HAVING(DIGIT, Y)
	AND_LEFT(Y, TOKEN4, 1, Y)
	AND_LEFT(Y, TOKEN2, 5, Y)
	VPSLLQ $1, TOKEN8, X
	OR(X, Y, Y)
	BUT(TOKEN, HEX, X)
	HAVING(X, X)
	BUT(ALL, X, X)
	AND(X, Y, X)
	OR(ENDS, X, ENDS)

	// Scrambled tokens.
	AND_LEFT(LETTER, DIGIT, 1, X)
	VPADDQ X, TOKEN, X
	VPXORQ X, TOKEN, X
	AND(X, DIGIT, X)
	HAVING(X, X)
	AND_LEFT(X, TOKEN4, 1, X)
	AND_LEFT(X, TOKEN, 5, X)
	OR(ENDS, X, ENDS)

	// Four digits in a row.
	AND_LEFT(DIGIT2, DIGIT2, 2, X)
	HAVING(X, X)
	OR(ENDS, X, ENDS)

	// UUIDs.
	AND_LEFT(DASH, HEX4, 1, X)
	AND_LEFT(X, DASH, 5, X)
	AND_LEFT(X, X, 5, Y)
	AND_LEFT(Y, X, 10, Y)
	OR(ENDS, Y, ENDS)
	VPSRLQ $5, Y, X
	OR(ENDS, X, ENDS)
	VPSRLQ $10, Y, X
	OR(ENDS, X, ENDS)

	// From the end of each id back to its start.
	VPSRLQ $1, ENDS, IDS
	SPREAD(1, TOKEN)
	VPSRLQ $1, TOKEN2, Y
	SPREAD(2, Y)
	VPSRLQ $3, TOKEN4, Y
	SPREAD(4, Y)
	VPSRLQ $7, TOKEN8, Y
	SPREAD(8, Y)
	VPSRLQ $15, TOKEN16, Y
	SPREAD(16, Y)
	AND_RIGHT(Y, TOKEN16, 31, Y)
	SPREAD(32, Y)

	// Names that a rarer rule may apply to are left to Go: those longer than a window, and those with
	// a long token, capitals in an id, an at sign, a colon address, a week or time, or a minus sign.
	VPSRLQ $63, SPAN, RARE
	AND_LEFT(ALL, TOKEN16, 1, X)
	BUT(X, ENDS, X)
	OR(RARE, X, RARE)
	AND(UPPER, IDS, X)
	OR(RARE, X, RARE)
	OR(block_at(DI), RARE, RARE)

	AND_LEFT(HEX4, HEX, 4, X)
	BUT(HEX, X, X)
	OR(block_colon(DI), X, X)
	AND_LEFT(X, X, 1, X)
	AND_LEFT(X, X, 2, X)
	AND_LEFT(X, X, 4, Y)
	AND_LEFT(Y, X, 7, Y)
	OR(RARE, Y, RARE)

	VPSLLQ $2, IDS, X
	AND_RIGHT(X, DIGIT2, 2, X)
	VPSLLQ $1, DIGIT2, Y
	VPSRLQ $1, TOKEN, SHIFTED
	BUT(Y, SHIFTED, Y)
	OR(X, Y, X)
	AND(UPPER, X, X)
	OR(RARE, X, RARE)

	AND_RIGHT(DASH, IDS, 1, X)
	VPSLLQ $1, TOKEN, Y
	BUT(X, Y, X)
	OR(RARE, X, RARE)

	// So is a name that is all id and not all hex.
	BUT(LETTER, HEX, X)
	VPCMPEQQ IDS, SPAN, K1
	VPTESTMQ X, X, K1, K1
	VPTESTMQ RARE, RARE, K2
	KORW     K1, K2, K1
	KMOVW    K1, AX
	MOVB     AX, (DX)

	AND_LEFT(block_joiner(DI), IDS, 1, X)
	AND_RIGHT(X, IDS, 1, X)
	OR(IDS, X, IDS)
	VMOVDQU64 IDS, block_ids(DI)

	ADDQ $64, DI
	INCQ DX
	SUBQ $8, CX
	JGT  eight
	VZEROUPPER
	RET

// func writeBlock(b *block, out, text []byte, bounds []uint32, shapes []heavy.Item) int
TEXT ·writeBlock(SB), NOSPLIT, $0-112
	MOVQ         b+0(FP), DI
	MOVQ         out_base+8(FP), R10
	MOVQ         out_len+16(FP), R11
	MOVQ         text_base+32(FP), SI
	MOVQ         bounds_base+56(FP), R8
	MOVQ         shapes_base+80(FP), R12
	MOVQ         shapes_len+88(FP), R9
	MOVL         $'*', AX
	VPBROADCASTB AX, Z2
	XORL         BX, BX

name:
	// Every byte of an id becomes a star, and all but the first of each run are dropped.
	MOVQ          block_ids(DI)(BX*8), AX
	KMOVQ         AX, K1
	LEAQ          (AX)(AX*1), CX
	ANDQ          CX, AX
	ANDNQ         block_span(DI)(BX*8), AX, AX
	KMOVQ         AX, K2
	MOVL          (R8)(BX*4), CX
	VMOVDQU8.Z    (SI)(CX*1), K2, Z0
	VMOVDQU8      Z2, K1, Z0
	VPCOMPRESSB.Z Z0, K2, Z1
	VMOVDQU64     Z1, (R10)(R11*1)
	POPCNTQ       AX, AX
	MOVL          R11, const_itemStart(R12)
	ADDQ          AX, R11
	MOVL          R11, const_itemEnd(R12)
	ADDQ          $const_itemSize, R12
	INCQ          BX
	CMPQ          BX, R9
	JLT           name
	MOVQ          R11, ret+104(FP)
	VZEROUPPER
	RET
