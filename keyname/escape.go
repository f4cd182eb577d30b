// Package keyname handles key names, which are arbitrary bytes chosen by
// someone else: it turns them into harmless text and back, and finds their
// cluster slot.
package keyname

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	hexDigits    = "0123456789abcdef"
	namedBytes   = "\n\r\t\a\b\\\""
	namedEscapes = "nrtab\\\""
)

// Display returns a name as a terminal may show it: unchanged if it is plain
// text, otherwise quoted and escaped as redis-cli would. No two names display
// alike.
func Display(name string) string {
	if isPlain(name) {
		return name
	}
	return `"` + Escape(name) + `"`
}

// AppendDisplay appends the [Display] form of a name.
func AppendDisplay(dst, name []byte) []byte {
	if isSimple(name) && len(name) > 0 && name[0] != ' ' && name[len(name)-1] != ' ' {
		return append(dst, name...)
	}
	return append(dst, Display(string(name))...)
}

// isSimple reports whether a name is printable ASCII with no quote or backslash.
func isSimple(name []byte) bool {
	var special byte
	for _, c := range name {
		special |= isSpecial[c]
	}
	return special == 0
}

var isSpecial = func() (special [256]byte) {
	for c := range special {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			special[c] = 1
		}
	}
	return special
}()

// Printable returns a sentence with whatever a terminal would act on escaped, and nothing else changed.
func Printable(text string) string {
	var out strings.Builder
	for i := 0; i < len(text); {
		size := printableSize(text[i:])
		if size == 0 {
			size = 1
			out.WriteString(Escape(text[i : i+1]))
		} else {
			out.WriteString(text[i : i+size])
		}
		i += size
	}
	return out.String()
}

func isPlain(name string) bool {
	if name == "" || name[0] == '"' || name[0] == ' ' || name[len(name)-1] == ' ' {
		return false
	}
	for i := 0; i < len(name); {
		size := printableSize(name[i:])
		if size == 0 {
			return false
		}
		i += size
	}
	return true
}

// printableSize returns the length of the visible character that opens s, or 0.
func printableSize(s string) int {
	if c := s[0]; c < utf8.RuneSelf {
		if c < ' ' || c == 0x7f {
			return 0
		}
		return 1
	}
	r, size := utf8.DecodeRuneInString(s)
	if size == 1 || !unicode.IsGraphic(r) {
		return 0
	}
	return size
}

// Escape writes control characters, invalid UTF-8, quotes and backslashes as
// redis-cli does, and leaves all other text readable.
func Escape(name string) string {
	return escape(name, "")
}

func escape(name, alsoInHex string) string {
	var out strings.Builder
	out.Grow(len(name))
	for i := 0; i < len(name); {
		c, size := name[i], printableSize(name[i:])
		named := strings.IndexByte(namedBytes, c)
		switch {
		case strings.IndexByte(alsoInHex, c) >= 0 || size == 0 && named < 0:
			out.Write([]byte{'\\', 'x', hexDigits[c>>4], hexDigits[c&15]})
		case named >= 0:
			out.Write([]byte{'\\', namedEscapes[named]})
		default:
			out.WriteString(name[i : i+size])
		}
		i += max(size, 1)
	}
	return out.String()
}

// unescape undoes [Escape]. It reports false if text holds an escape that
// redis-cli would not write.
func unescape(text string) (string, bool) {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		out.WriteString(before)
		if !found {
			return out.String(), true
		}
		if after == "" {
			return "", false
		}
		if named := strings.IndexByte(namedEscapes, after[0]); named >= 0 {
			out.WriteByte(namedBytes[named])
			text = after[1:]
			continue
		}
		if len(after) < 3 || after[0] != 'x' {
			return "", false
		}
		c, err := strconv.ParseUint(after[1:3], 16, 8)
		if err != nil {
			return "", false
		}
		out.WriteByte(byte(c))
		text = after[3:]
	}
}

// Candidates returns the names that a user may mean by a typed argument, the
// likeliest first: the argument itself, and the name that our output prints so.
func Candidates(arg string) []string {
	quoted := len(arg) >= 2 && arg[0] == '"' && arg[len(arg)-1] == '"'
	text := arg
	if quoted {
		text = arg[1 : len(arg)-1]
	}
	name, ok := unescape(text)
	switch {
	case !ok || name == arg:
		return []string{arg}
	case quoted:
		return []string{name, arg}
	default:
		return []string{arg, name}
	}
}

// Argument returns a name as one word of a shell command. If quoted is true,
// the program receives it in double quotes with escapes, which rdblens reads
// as it is and redis-cli reads under --quoted-input.
func Argument(name string) (word string, quoted bool) {
	bare := func(r rune) bool {
		return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_:./-", r))
	}
	switch {
	case !isPlain(name) || name[0] == '-' || strings.ContainsAny(name, `'\`):
		// Shells disagree on backslashes and quotes inside single quotes, so neither is left in.
		return `'"` + escape(name, `'\"`) + `"'`, true
	case strings.IndexFunc(name, func(r rune) bool { return !bare(r) }) < 0:
		return name, false
	default:
		return "'" + name + "'", false
	}
}
