//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Only registers from 16 up are used, which spares a VZEROUPPER.

// CLASS stores the top bit of each byte of Z17, and moves the next bit up.
#define CLASS(field) \
	VPMOVB2M Z17, K2;       \
	KMOVQ    K2, AX;        \
	MOVQ     AX, field(DI); \
	VPADDB   Z17, Z17, Z17

// func loadAVX512(w *window, text []byte)
TEXT ·loadAVX512(SB), NOSPLIT, $0-32
	MOVQ       w+0(FP), DI
	MOVQ       text_base+8(FP), SI
	MOVQ       text_len+16(FP), CX
	MOVQ       $-1, AX
	BZHIQ      CX, AX, AX
	KMOVQ      AX, K1
	VMOVDQU8.Z (SI), K1, Z16
	VMOVDQU64  Z16, window_text(DI)

	// Look up classBits for the ASCII bytes. The others have no class.
	VPMOVB2M   Z16, K1
	KNOTQ      K1, K1
	VMOVDQU64  ·classBits(SB), Z17
	VPERMT2B.Z ·classBits+64(SB), Z16, K1, Z17

	CLASS(window_joiner)
	CLASS(window_at)
	CLASS(window_colon)
	CLASS(window_dash)
	CLASS(window_hexLetter)
	CLASS(window_lower)
	CLASS(window_upper)
	CLASS(window_digit)
	RET

// func writeAVX512(w *window, out *[writeRoom]byte, ids uint64) int
TEXT ·writeAVX512(SB), NOSPLIT, $0-32
	MOVQ w+0(FP), SI
	MOVQ out+8(FP), DI
	MOVQ ids+16(FP), AX

	// Every byte of an id becomes a star, and all but the first of each run are dropped.
	KMOVQ         AX, K1
	LEAQ          (AX)(AX*1), BX
	ANDQ          BX, AX
	NOTQ          AX
	MOVQ          window_length(SI), CX
	BZHIQ         CX, AX, AX
	KMOVQ         AX, K2
	MOVL          $'*', BX
	VMOVDQU64     window_text(SI), Z16
	VPBROADCASTB  BX, K1, Z16
	VPCOMPRESSB.Z Z16, K2, Z17
	VMOVDQU64     Z17, (DI)
	POPCNTQ       AX, AX
	MOVQ          AX, ret+24(FP)
	RET
