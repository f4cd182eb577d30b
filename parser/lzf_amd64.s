//go:build !purego

#include "textflag.h"

// func decodeLZFFast(out []byte, end, goal int, in []byte) (used, newEnd int)
// Literals and copies take one path, since which comes next cannot be predicted.
TEXT ·decodeLZFFast(SB), NOSPLIT, $0-80
	MOVQ out_base+0(FP), R8
	MOVQ end+24(FP), DI
	MOVQ goal+32(FP), R9
	MOVQ in_base+40(FP), SI
	MOVQ in_len+48(FP), R10
	ADDQ R8, DI
	ADDQ R8, R9
	LEAQ -33(SI)(R10*1), R10 // the last place from which the longest operation fits

operation:
	CMPQ DI, R9
	JAE  done
	CMPQ SI, R10
	JHI  done

	// As a copy: CX is its size, BX its source, and DX where the next operation starts.
	MOVBLZX (SI), AX
	MOVBLZX 1(SI), BX
	MOVBLZX 2(SI), R11
	MOVL    AX, CX
	SHRL    $5, CX
	ADDL    $2, CX
	LEAQ    (CX)(BX*1), R12
	LEAQ    2(SI), DX
	LEAQ    3(SI), R13
	CMPL    AX, $0xe0
	CMOVQCC R12, CX
	CMOVQCC R11, BX
	CMOVQCC R13, DX
	MOVL    AX, R11
	ANDL    $31, R11
	SHLL    $8, R11
	LEAQ    1(R11)(BX*1), R11
	MOVQ    DI, BX
	SUBQ    R11, BX

	// As a literal, which also passes the two checks below.
	LEAQ    1(AX), R12
	LEAQ    2(SI)(AX*1), R13
	MOVQ    BX, R14
	INCQ    SI
	CMPL    AX, $32
	CMOVQCS R13, DX
	CMOVQCS R12, CX
	CMOVQCS SI, BX
	CMOVQCS R12, R11
	CMOVQCS R8, R14

	// A copy from before the start, or one that overlaps itself, is left to Go.
	CMPQ R14, R8
	JCS  back
	CMPQ R11, CX
	JCS  back

	MOVOU (BX), X0
	MOVOU 16(BX), X1
	MOVOU X0, (DI)
	MOVOU X1, 16(DI)
	MOVQ  DX, SI
	CMPQ  CX, $32
	JHI   long
	ADDQ  CX, DI
	JMP   operation

long:
	MOVL $32, AX

more:
	MOVOU (BX)(AX*1), X0
	MOVOU X0, (DI)(AX*1)
	ADDQ  $16, AX
	CMPQ  AX, CX
	JCS   more
	ADDQ  CX, DI
	JMP   operation

back:
	DECQ SI

done:
	SUBQ in_base+40(FP), SI
	SUBQ R8, DI
	MOVQ SI, used+64(FP)
	MOVQ DI, newEnd+72(FP)
	RET
