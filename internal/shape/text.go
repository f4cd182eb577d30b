package shape

// IsDigit reports whether b is an ASCII digit.
func IsDigit(b byte) bool { return classBits[b]&1 != 0 }

// IsUpper reports whether b is an ASCII capital.
func IsUpper(b byte) bool { return classBits[b]&2 != 0 }

func isLower(b byte) bool { return classBits[b]&4 != 0 }

// IsHex reports whether b is a hex digit, in either case.
func IsHex(b byte) bool { return classBits[b]&9 != 0 && IsAlnum(b) }

func isBase64Symbol(b byte) bool { return classBits[b]&15 == 8 }

// IsAlnum reports whether b is an ASCII letter or digit.
func IsAlnum(b byte) bool { return classBits[b]&7 != 0 }

// IsJoiner reports whether b makes one id of two that it stands between.
func IsJoiner(b byte) bool { return classBits[b]&0x80 != 0 }

// IsPunctuation reports whether b parts the words of a shape.
func IsPunctuation(b byte) bool { return b < 0x80 && !IsAlnum(b) && b != '*' }

// IsWord reports whether a token is three or more letters in lower case,
// upper case or camel case.
func IsWord[T string | []byte](token T) bool {
	uppers := 0
	for i := range len(token) {
		if IsUpper(token[i]) {
			uppers++
		} else if !isLower(token[i]) {
			return false
		}
	}
	if len(token) < 3 {
		return false
	}
	for i := 0; uppers < len(token) && i < len(token); i++ {
		if IsUpper(token[i]) && (i+2 >= len(token) || IsUpper(token[i+1]) || IsUpper(token[i+2])) {
			return false
		}
	}
	return true
}
