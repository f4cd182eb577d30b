package traffic

import "bytes"

// arguments holds as much of a line's arguments as finding its keys takes.
// The command's name is argument 0.
type arguments struct {
	count int
	text  []byte  // whole for possible keys, and only the start of the rest
	ends  []int32 // in text; arguments past the command's lastNeeded have none
}

func (a *arguments) reset() { a.count, a.text, a.ends = 0, a.text[:0], a.ends[:0] }

func (a *arguments) at(i int) []byte {
	switch {
	case i >= len(a.ends):
		return nil
	case i == 0:
		return a.text[:a.ends[0]]
	}
	return a.text[a.ends[i-1]:a.ends[i]]
}

func (a *arguments) is(i int, word string) bool {
	arg := a.at(i)
	return len(arg) == len(word) && bytes.EqualFold(arg, []byte(word))
}

// number returns an argument that is a count, or else 0.
func (a *arguments) number(i int) int {
	n, rest := leadingNumber(a.at(i), 8)
	if len(rest) > 0 {
		return 0
	}
	return int(n)
}

// leadingNumber reads up to the given number of digits.
func leadingNumber(text []byte, digits int) (n int64, rest []byte) {
	i := 0
	for ; i < min(len(text), digits) && text[i]-'0' <= 9; i++ {
		n = 10*n + int64(text[i]-'0')
	}
	return n, text[i:]
}
