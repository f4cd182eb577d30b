package module

import (
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// The standard library's decoders hold each string whole, and are several times slower.

// longestNumber bounds the text of a number. Valkey keeps it as it was written.
const longestNumber = 64 << 10

// skipSpace returns the byte that follows, without moving past it, or 0 at the end.
func (w *documentWalker) skipSpace() byte {
	for ; w.more(); w.pos++ {
		if c := w.buf[w.pos]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

// takeNext is take for the very next byte. Modules write no spaces, and unlike take it is inlined, which saves 7%.
func (w *documentWalker) takeNext(c byte) bool {
	if uint(w.pos) < uint(len(w.buf)) && w.buf[w.pos] == c {
		w.pos++
		return true
	}
	return false
}

func (w *documentWalker) take(c byte) bool {
	if w.skipSpace() != c {
		return false
	}
	w.pos++
	return true
}

func (w *documentWalker) textValue(depth int) {
	var c byte
	if w.pos < len(w.buf) {
		c = w.buf[w.pos]
	}
	if c <= ' ' {
		c = w.skipSpace()
	}
	switch c {
	case '"':
		w.pos++
		w.textString(false)
	case '{', '[':
		w.pos++
		w.textContainer(c == '{', c+2, depth+1)
	case 'n':
		w.textLiteral("null")
	case 't':
		w.textLiteral("true")
	case 'f':
		w.textLiteral("false")
	default:
		w.textNumber()
	}
}

func (w *documentWalker) textContainer(isObject bool, end byte, depth int) {
	if depth > MaxDepth {
		w.in.Reject()
		return
	}
	w.visitor.open(isObject, 0)
	for more := w.skipSpace() != end; more && w.in.OK(); more = w.takeNext(',') || w.take(',') {
		if isObject {
			if !w.takeNext('"') && !w.take('"') {
				w.in.Reject()
				return
			}
			if w.textString(true); !w.takeNext(':') && !w.take(':') {
				w.in.Reject()
				return
			}
		}
		w.textValue(depth)
	}
	if !w.takeNext(end) && !w.take(end) {
		w.in.Reject()
	} else if w.in.OK() {
		w.visitor.close()
	}
}

func (w *documentWalker) textLiteral(word string) {
	for i := range len(word) {
		if w.byte() != word[i] {
			w.in.Reject()
		}
	}
	w.visitor.literal(word)
}

// plainLength returns the number of bytes ahead of the first quote or backslash.
func plainLength(text []byte) int {
	i := 0
	for i < len(text) && text[i] != '"' && text[i] != '\\' {
		i++
	}
	return i
}

// textString reads a string whose opening quote has been taken.
func (w *documentWalker) textString(isName bool) {
	rest := w.buf[w.pos:]
	if size := plainLength(rest); size < len(rest) && rest[size] == '"' {
		w.pos += size + 1
		w.visitor.text(rest[:size], isName, true)
	} else {
		w.textInParts(isName)
	}
}

// textInParts reads a string that has escapes, or that goes on in the next piece.
func (w *documentWalker) textInParts(isName bool) {
	const partSize = 16 << 10
	part := w.scratch[:0]
	for w.more() {
		rest := w.buf[w.pos:]
		plain := rest[:plainLength(rest)]
		w.pos += len(plain)
		ends := len(plain) < len(rest) && rest[len(plain)] == '"'
		if len(part)+len(plain) > partSize {
			w.visitor.text(part, isName, false)
			w.visitor.text(plain, isName, false)
			part, plain = part[:0], nil
		}
		if part = append(part, plain...); w.pos < len(w.buf) {
			if w.pos++; !ends {
				part = w.appendEscaped(part)
			}
		}
		if w.scratch = part; ends {
			w.visitor.text(part, isName, true)
			return
		}
	}
	w.in.Reject()
}

var escapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

func (w *documentWalker) appendEscaped(dst []byte) []byte {
	c := w.byte()
	if c != 'u' {
		if escapes[c] == 0 {
			w.in.Reject()
		}
		return append(dst, escapes[c])
	}
	r := w.hexRune()
	if utf16.IsSurrogate(r) {
		isPair := w.byte() == '\\' && w.byte() == 'u'
		if r = utf16.DecodeRune(r, w.hexRune()); !isPair || r == utf8.RuneError {
			w.in.Reject()
		}
	}
	return utf8.AppendRune(dst, r)
}

func (w *documentWalker) hexRune() rune {
	digits := [...]byte{w.byte(), w.byte(), w.byte(), w.byte()}
	r, err := strconv.ParseUint(string(digits[:]), 16, 16)
	if err != nil {
		w.in.Reject()
	}
	return rune(r)
}

func (w *documentWalker) textNumber() {
	n, rest := &w.number, w.buf[w.pos:]
	size, ok := n.parse(rest)
	if ok && size < len(rest) {
		w.pos += size
	} else { // it may go on in the next piece
		text := w.scratch[:0]
		for ; w.more() && inNumber(w.buf[w.pos]) && len(text) <= longestNumber; w.pos++ {
			text = append(text, w.buf[w.pos])
		}
		size, ok = n.parse(text)
		w.scratch, ok = text, ok && size == len(text)
	}
	if !ok || size > longestNumber {
		w.in.Reject()
		return
	}
	w.visitor.number(n)
}

func inNumber(c byte) bool { return c-'0' <= 9 || c == '-' || c == '+' || c == '.' || c|0x20 == 'e' }
