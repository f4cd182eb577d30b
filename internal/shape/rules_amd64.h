// The vector form of window.cut and of the common rules of window.ids, with the same steps and names.
// Each 64-bit lane is a part. The file that includes this defines the operations and places the values.
//
// It takes the parts at BX and their classes, and leaves IDS, and RARE where the Go code has to judge.
// AVX2 keeps most classes in memory, so a class is never a second operand of AND, OR or HAVING.

// AND_SHL sets z to a & b<<n, and T to b<<n.
#define AND_SHL(a, b, n, z) SHL(n, b, T); AND(a, T, z)
#define HAVING(bytes, z) VPADDQ bytes, TOKEN, z; AND_NOT(z, TOKEN, z)

// Values that are never needed at once share a register.
#define SIZE TOKEN2
#define ONES TOKEN4
#define BEST TOKEN8
#define DELIMITERS HEX4
#define EARLY DIGIT2
#define COLONS ALL
#define UNSURE DIGESTS
#define RARE DIGESTS
#define TEXT64 TOKEN8

	SHL(16, (BX), SIZE)
	SHR(48, SIZE, SIZE)
	VPBROADCASTQ ·cutSizes+0(SB), U
	SKIP_UNLESS_OVER(U, ids)
	SET_ALL(ONES)
	SHR(1, ONES, BEST)
	AND(COLON, BEST, COLONS)
	AND_NOT(BEST, TOKEN, DELIMITERS)
	SHL((const_windowBytes/4), ONES, EARLY)
	AND_NOT(BASE64, EARLY, U)
	AND_NOT(DELIMITERS, U, DELIMITERS)
	PREFER(DELIMITERS)
	AND_NOT(DELIMITERS, DASH, U)
	PREFER(U)
	PREFER(COLONS)
	VPBROADCASTQ ·cutSizes+8(SB), U
	VPSUBQ       U, SIZE, U
	VPSLLVQ      U, ONES, U
	AND_NOT(EARLY, U, EARLY)
	AND(DELIMITERS, EARLY, EARLY)
	AND_NOT(TOKEN, HEX, U)
	HAVING(U, U)
	AND(EARLY, U, U)
	PREFER(U)
	AND_NOT(EARLY, COLONS, V)
	AND_NOT(V, DASH, U)
	PREFER(U)
	AND_NOT(V, JOINER, V)
	AND_NOT(V, UNUSUAL, V)
	PREFER(V)

	// safe
	SHL(1, COLONS, U)
	SHL(2, COLONS, V)
	OR(U, V, V)
	SHL(2, V, U)
	OR(U, V, V)
	SHL(5, COLONS, U)
	OR(U, V, V)
	SHL(5, ONES, U)
	AND_NOT(U, V, V)
	OR(HEX, COLONS, U)
	AND_NOT(ONES, U, U)
	SHL(1, U, U)
	OR(U, V, V)
	AND(COLONS, V, V)
	AND(EARLY, V, U)
	PREFER(U)

	// restFits
	VPBROADCASTQ ·cutSizes+16(SB), U
	VPSUBQ       U, SIZE, U
	VPSLLVQ      U, ONES, U
	AND(V, U, U)
	PREFER(U)

	CUT_AFTER(BEST, ONES)
	KEEP(DIGIT); KEEP(UPPER); KEEP(LOWER); KEEP(LETTER); KEEP(HEX); KEEP(TOKEN)
	KEEP(BASE64); KEEP(DASH); KEEP(COLON); KEEP(UNUSUAL); KEEP(JOINER)

ids:
	AND_SHL(TOKEN, TOKEN, 1, TOKEN2)
	AND_NOT(T, TOKEN, ALL)
	AND_SHL(TOKEN2, TOKEN2, 2, TOKEN4)
	AND_SHL(TOKEN4, TOKEN4, 4, TOKEN8)
	AND_SHL(HEX, HEX, 1, HEX4)
	AND_SHL(HEX4, HEX4, 2, HEX4)
	AND_SHL(DIGIT, DIGIT, 1, DIGIT2)

	// numbers
	HAVING(LETTER, U)
	AND_NOT(ALL, U, ENDS)

	// digests
	HAVING(DIGIT, U)
	AND_SHL(U, TOKEN4, 1, U)
	AND_SHL(U, TOKEN2, 5, U)
	SHL(1, TOKEN8, T)
	OR(T, U, U)
	AND_NOT(TOKEN, HEX, V)
	HAVING(V, V)
	AND_NOT(ALL, V, V)
	AND(U, V, DIGESTS)
	OR(DIGESTS, ENDS, ENDS)

	// scrambled
	AND_SHL(LETTER, DIGIT, 1, U)
	VPADDQ TOKEN, U, U
	AND_NOT(U, TOKEN, V)
	OR(V, DIGESTS, DIGESTS) // now the tokens that cannot have a stem
	AND_NOT(TOKEN, U, U)
	AND(DIGIT, U, U)
	HAVING(U, U)
	AND_SHL(U, TOKEN4, 1, U)
	SHL(5, TOKEN, T)
	OR_AND(T, U, ENDS)

	// four digits, and stems
	AND_SHL(DIGIT2, DIGIT2, 2, U)
	HAVING(U, U)
	OR(U, ENDS, ENDS)
	AND_NOT(U, DIGESTS, U)
	AND_SHL(LETTER, LETTER, 1, V)
	AND_SHL(V, LETTER, 2, V)
	HAVING(V, V)
	AND(U, V, UNSURE) // the ends of the tokens that only the Go code can judge

	// uuid
	AND_SHL(DASH, HEX4, 1, U)
	AND_SHL(U, DASH, 5, U)
	AND_SHL(U, U, 5, V)
	AND_SHL(V, U, 10, U)
	OR(U, ENDS, ENDS)
	SHR(5, U, V)
	SHR(10, U, U)
	OR(V, U, U)
	OR(U, ENDS, ENDS)

	// long
	AND_SHL(ALL, TOKEN8, 1, U)
	AND_SHL(U, TOKEN8, 9, U)
	AND_NOT(U, ENDS, U)
	OR(U, UNSURE, UNSURE)

	RUNS_BEFORE(TOKEN, ENDS, IDS)

	// base64Around. A token in such text is an id, whatever the Go code would say of it alone.
	SKIP_UNLESS_BOTH(UPPER, IDS, dashes)
	HAVING(LOWER, ENDS)
	AND(UPPER, IDS, U)
	HAVING(U, U)
	AND(ENDS, U, U)
	AND_NOT(U, UNSURE, U) // mixed
	SHR(1, LOWER, T)
	SHR(2, LOWER, V)
	AND(T, V, V)
	AND_NOT(UPPER, V, V)
	HAVING(V, V)
	AND(ENDS, V, ENDS) // jumbled
	HAVING(DIGIT, V)
	OR(V, ENDS, ENDS)
	AND_SHL(ALL, TOKEN2, 2, V)
	AND_NOT(V, ENDS, ENDS) // words
	RUNS_BEFORE(TOKEN, ENDS, V)
	SHR(1, V, V)
	OR(ENDS, V, ENDS)
	SET_ALL(T)
	VPSUBQ T, TOKEN, V
	SHR((8*part_prefixEnds), (BX), T)
	OR_AND(T, V, ENDS)
	AND_NOT(BASE64, ENDS, TEXT64)
	OR(TOKEN, TEXT64, TEXT64)
	SHR(1, U, U)
	VPADDQ TEXT64, U, U
	AND_NOT(U, TEXT64, U)
	RUNS_BEFORE(TEXT64, U, V)
	OR(V, IDS, IDS)
	SHL(1, V, V)
	AND_NOT(UNSURE, V, UNSURE)

dashes:
	OR(UNUSUAL, UNSURE, RARE)
	SHL(1, TOKEN, T)
	OR(IDS, T, T)
	SHR(1, IDS, U)
	AND_NOT(U, T, U)
	OR_AND(DASH, U, RARE)

	// groups
	AND_SHL(HEX4, HEX, 4, U)
	AND_NOT(HEX, U, U)
	OR(COLON, U, U)
	AND_SHL(U, U, 1, U)
	AND_SHL(U, U, 2, U)
	AND_SHL(U, U, 4, V)
	SHL(7, U, T)
	OR_AND(T, V, RARE)

	// marks
	SHR(2, DIGIT2, U)
	AND_SHL(U, IDS, 2, U)
	SHL(1, DIGIT2, V)
	SHR(1, TOKEN, T)
	AND_NOT(V, T, V)
	OR(V, U, U)
	AND_NOT(U, IDS, U)
	OR_AND(UPPER, U, RARE)

	// Django's version, and joiners
	SHL(63, COLON, U)
	AND_SHL(U, COLON, 61, U)
	SHR(62, U, U)
	AND_NOT(IDS, U, IDS)
	SHR(1, IDS, U)
	AND_SHL(U, IDS, 1, U)
	OR_AND(JOINER, U, IDS)
