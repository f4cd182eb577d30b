package pattern

import (
	"strings"

	"github.com/rdblens/rdblens/internal/shape"
)

func isDigit(b byte) bool       { return shape.IsDigit(b) }
func isUpper(b byte) bool       { return shape.IsUpper(b) }
func isHex(b byte) bool         { return shape.IsHex(b) }
func isAlnum(b byte) bool       { return shape.IsAlnum(b) }
func isPunctuation(b byte) bool { return shape.IsPunctuation(b) }
func isWord(token string) bool  { return shape.IsWord(token) }

// isSeparator reports whether b ends a segment. No learned id spans one.
func isSeparator(b byte) bool { return b == ':' || b == '|' || b == '{' || b == '}' }

func isOneOf(b byte, set string) bool { return strings.IndexByte(set, b) >= 0 }
