package export

import "unicode/utf8"

// A textCheck is told a string in pieces, and says whether it is UTF-8.
type textCheck struct {
	invalid bool
	cut     [utf8.UTFMax]byte // the start of a character
	cutLen  int
}

func (t *textCheck) valid() bool { return !t.invalid && t.cutLen == 0 }

func (t *textCheck) Write(p []byte) (int, error) {
	size := len(p)
	for ; t.cutLen > 0 && len(p) > 0; p = p[1:] {
		t.cut[t.cutLen] = p[0]
		if t.cutLen++; utf8.FullRune(t.cut[:t.cutLen]) {
			t.invalid, t.cutLen = t.invalid || !utf8.Valid(t.cut[:t.cutLen]), 0
		}
	}
	for back := 1; back < utf8.UTFMax && back <= len(p); back++ {
		if tail := p[len(p)-back:]; !utf8.FullRune(tail) {
			t.cutLen, p = copy(t.cut[:], tail), p[:len(p)-back]
			break
		}
	}
	t.invalid = t.invalid || !utf8.Valid(p)
	return size, nil
}
