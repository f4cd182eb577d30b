package lists

import "unicode/utf8"

// CutText splits text after at most n bytes, and not inside a UTF-8 character.
func CutText[T ~string | ~[]byte](text T, n int) (start, rest T) {
	if len(text) <= n {
		return text, text[len(text):]
	}
	for least := max(n-utf8.UTFMax+1, 0); n > least && !utf8.RuneStart(text[n]); {
		n--
	}
	return text[:n], text[n:]
}
