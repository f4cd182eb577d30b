//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define LANE(n, field) (n*lzfLane__size+field)(DI)
#define IN_END(n) (n*8)(SP)
#define TABLE(field, scale) field(BX)(AX*scale)

// A lane's register for input points just past the first byte of its next operation.
#define START(n, in, out) \
	MOVQ LANE(n, lzfLane_in), in;     \
	INCQ in;                          \
	MOVQ LANE(n, lzfLane_stored), AX; \
	ADDQ in, AX;                      \
	MOVQ AX, IN_END(n);               \
	MOVQ LANE(n, lzfLane_out), out

#define FINISH(n, in, out) \
	SUBQ LANE(n, lzfLane_in), in;    \
	DECQ in;                         \
	MOVQ in, LANE(n, lzfLane_used);  \
	SUBQ LANE(n, lzfLane_out), out;  \
	MOVQ out, LANE(n, lzfLane_end)

// OPERATION sets AX to the first byte, CX to the distance, DX to the size and SI to the source.
#define OPERATION(n, in, out, unusual, next) \
	CMPQ    in, IN_END(n);                      \
	JAE     done;                               \
	MOVL    -1(in), DX;                         \
	MOVBLZX DX, AX;                             \
	MOVL    TABLE(lzfTables_lowByte, 4), CX;    \
	BEXTRL  CX, DX, CX;                         \
	MOVBLZX DH, DX;                             \
	ANDL    TABLE(lzfTables_longMask, 4), DX;   \
	ADDL    TABLE(lzfTables_size, 4), DX;       \
	ADDL    TABLE(lzfTables_distance, 4), CX;   \
	MOVQ    out, SI;                            \
	SUBQ    CX, SI;                             \
	CMPQ    SI, LANE(n, lzfLane_out);           \
	JCS     unusual;                            \
	CMPL    CX, DX;                             \
	JCS     unusual;                            \
	CMPL    DX, $32;                            \
	JHI     unusual;                            \
	CMPL    AX, $32;                            \
	CMOVQCS in, SI;                             \
	VMOVDQU (SI), Y0;                           \
	VMOVDQU Y0, (out);                          \
	next:                                       \
	ADDQ    TABLE(lzfTables_length, 8), in;     \
	ADDQ    DX, out

// UNUSUAL does a literal at the very start, a long copy, or one that overlaps itself.
// While the distance is under 32 bytes, each step doubles it.
#define UNUSUAL(n, in, out, next, copy, step, far, stepped) \
	CMPL    AX, $32;                   \
	CMOVQCS in, SI;                    \
	JCS     copy;                      \
	CMPQ    SI, LANE(n, lzfLane_out);  \
	JCS     done;                      \
	copy:                              \
	LEAQ    (out)(DX*1), AX;           \
	SUBQ    LANE(n, lzfLane_out), AX;  \
	CMPQ    AX, LANE(n, lzfLane_size); \
	JHI     done;                      \
	XORL    AX, AX;                    \
	step:                              \
	VMOVDQU (SI), Y0;                  \
	VMOVDQU Y0, (out)(AX*1);           \
	CMPL    CX, $32;                   \
	JCC     far;                       \
	ADDL    CX, AX;                    \
	ADDL    CX, CX;                    \
	JMP     stepped;                   \
	far:                               \
	ADDL    $32, AX;                   \
	ADDQ    $32, SI;                   \
	stepped:                           \
	CMPL    AX, DX;                    \
	JCS     step;                      \
	MOVBLZX -1(in), AX;                \
	JMP     next

// func decodeLZFLanes(lanes *[4]lzfLane)
TEXT ·decodeLZFLanes(SB), NOSPLIT, $32-8
	MOVQ lanes+0(FP), DI
	LEAQ ·lzfOperations(SB), BX
	START(0, R8, R9)
	START(1, R10, R11)
	START(2, R12, R13)
	START(3, R14, R15)
	PCALIGN $64

round:
	OPERATION(0, R8, R9, unusual0, next0)
	OPERATION(1, R10, R11, unusual1, next1)
	OPERATION(2, R12, R13, unusual2, next2)
	OPERATION(3, R14, R15, unusual3, next3)
	JMP round

unusual0:
	UNUSUAL(0, R8, R9, next0, copy0, step0, far0, stepped0)

unusual1:
	UNUSUAL(1, R10, R11, next1, copy1, step1, far1, stepped1)

unusual2:
	UNUSUAL(2, R12, R13, next2, copy2, step2, far2, stepped2)

unusual3:
	UNUSUAL(3, R14, R15, next3, copy3, step3, far3, stepped3)

done:
	FINISH(0, R8, R9)
	FINISH(1, R10, R11)
	FINISH(2, R12, R13)
	FINISH(3, R14, R15)
	VZEROUPPER
	RET
