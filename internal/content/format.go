package content

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/parser"
)

// A Format is how a value is written. The empty one is unknown.
type Format string

// The formats.
const (
	JSON        Format = "json"
	Text        Format = "text"
	Integer     Format = "integer"
	Float       Format = "float"
	Pickle      Format = "pickle"
	Java        Format = "java"
	PHP         Format = "php"
	Igbinary    Format = "igbinary"
	Marshal     Format = "marshal"
	Msgpack     Format = "msgpack"
	Protobuf    Format = "protobuf"
	Gzip        Format = "gzip"
	Zlib        Format = "zlib"
	Zstd        Format = "zstd"
	LZ4         Format = "lz4"
	XZ          Format = "xz"
	Image       Format = "image"
	HyperLogLog Format = "hyperloglog"
	Bitmap      Format = "bitmap"
	Geo         Format = "geo"
	Binary      Format = "binary"
	Empty       Format = "empty"
	Mixed       Format = "mixed"
)

var (
	compressible = []Format{JSON, Text, Pickle, Java, PHP, Igbinary, Marshal, Msgpack, Protobuf}
	compressed   = []Format{Gzip, Zlib, Zstd, LZ4, XZ, Image}
	native       = []Format{HyperLogLog, Bitmap, Geo}
	allFormats   = slices.Concat([]Format{""}, compressible, compressed, native, []Format{Integer, Float, Binary, Empty})
)

// Compressed reports whether values of the format are compressed already.
func (f Format) Compressed() bool { return slices.Contains(compressed, f) }

// Native reports whether the server's own commands work on the value as it is laid out.
func (f Format) Native() bool { return slices.Contains(native, f) }

// Format returns the format of a string. A collection has that of the longest
// of its first elements, since that is where the bytes are.
func (v *Value) Format() Format {
	text, length := v.Text, v.Len
	switch {
	case v.Type == parser.TypeString:
	case v.Type == parser.TypeModule || len(v.Elements) == 0:
		return ""
	case v.Type == parser.TypeZSet && v.isGeo():
		return Geo
	default:
		length = 0
		for i := range v.Elements {
			if payload, n := v.payload(&v.Elements[i]); n > length {
				text, length = payload, n
			}
		}
	}
	format := formatOf(text, length)
	if v.Type != parser.TypeString && format.Native() { // no command takes an element for one
		return Binary
	}
	return format
}

const formatBytes = 256

var signatures = []struct {
	start  string
	format Format
}{
	{"\x1f\x8b\x08", Gzip}, {"\x28\xb5\x2f\xfd", Zstd}, {"\x04\x22\x4d\x18", LZ4}, {"\xfd7zXZ\x00", XZ},
	{"\x78\x01", Zlib}, {"\x78\x9c", Zlib}, {"\x78\xda", Zlib},
	{"\x89PNG", Image}, {"\xff\xd8\xff", Image}, {"GIF89a", Image},
	{"HYLL\x00\x00\x00\x00", HyperLogLog}, {"HYLL\x01\x00\x00\x00", HyperLogLog},
	{"\xac\xed\x00\x05", Java}, {"\x00\x00\x00\x02\x14", Igbinary}, {"\x00\x00\x00\x02\x17", Igbinary}, {"\x00\x00\x00\x02\x11", Igbinary},
	{"\x80\x04\x95", Pickle}, {"\x80\x05\x95", Pickle},
	// Rails 7 puts a header before a cache entry. The third byte says how the value is written.
	{"\x00\x04\x08[", Marshal}, {"\x01\x78\x9c", Zlib}, {"\x00\x11\x01", Marshal}, {"\x00\x11\x02", Text}, {"\x00\x11\x04", Text},
	{"\x00\x11\x81", Zlib}, {"\x00\x11\x82", Zlib}, {"\x00\x11\x83", Zlib}, {"\x00\x11\x84", Zlib},
}

var php = regexp.MustCompile(`^([\w.-]+\|)?(a:\d+:\{|[OCEs]:\d+:"|i:-?\d+;|d:[-+.\dE]+;|b:[01];|N;)`)

// isPHP accepts what serialize writes, alone or after the name of a session's variable.
func isPHP(text []byte) bool {
	at := slices.IndexFunc(lists.Head(text, 64), func(b byte) bool { return b == ':' || b == ';' })
	return (at == 1 || at > 1 && text[at-2] == '|') && php.Match(text)
}

// formatOf returns the format of a string, given its start and its whole length.
func formatOf(text []byte, length int64) Format {
	if text = lists.Head(text, formatBytes); length == 0 {
		return Empty
	} else if len(text) == 0 {
		return ""
	}
	whole := int64(len(text)) == length
	for _, s := range signatures {
		if text[0] == s.start[0] && len(text) >= len(s.start) && string(text[:len(s.start)]) == s.start {
			return s.format
		}
	}
	switch plain := isText(text, whole); {
	case plain && whole && numberFormat(text) != "":
		return numberFormat(text)
	case plain && isJSON(text, whole):
		return JSON
	case isPHP(text):
		return PHP
	case plain && (text[0] != '\n' || !isProtobuf(text, length)):
		return Text
	case len(text) < 3:
		return Binary
	case text[0] == 0x78 && text[1] == 0x5e:
		return Zlib
	case text[0] == 0x80 && text[1] >= 2 && text[1] <= 5 && text[2] != 0 && (!whole || text[len(text)-1] == '.'):
		return Pickle
	case text[0] == 4 && text[1] == 8 && bytes.IndexByte([]byte(`{}["IiloUuSCf:0TF`), text[2]) >= 0:
		return Marshal
	case isMsgpack(text, length):
		return Msgpack
	case isSparse(text, whole):
		return Bitmap
	case isProtobuf(text, length):
		return Protobuf
	}
	return Binary
}

func isText(text []byte, whole bool) bool {
	for len(text) > 0 && (whole || utf8.FullRune(text)) {
		r, size := rune(text[0]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRune(text)
		}
		if r == utf8.RuneError && size == 1 || r < ' ' && r != '\n' && r != '\r' && r != '\t' {
			return false
		}
		text = text[size:]
	}
	return true
}

func numberFormat(text []byte) Format {
	if text[0] > '9' || len(bytes.TrimLeft(text, "-.0123456789")) > 0 {
		return ""
	}
	if n, err := strconv.ParseInt(string(text), 10, 64); err == nil && strconv.FormatInt(n, 10) == string(text) {
		return Integer
	}
	if _, err := strconv.ParseFloat(string(text), 64); err == nil && bytes.IndexByte(text, '.') >= 0 {
		return Float
	}
	return ""
}

// isJSON accepts an object or an array that is sound as far as it goes.
func isJSON(text []byte, whole bool) bool {
	if text = bytes.TrimLeft(text, " \t\r\n"); len(text) == 0 || text[0] != '{' && text[0] != '[' {
		return false
	}
	if whole {
		return json.Valid(text)
	}
	var syntax *json.SyntaxError
	return !errors.As(json.Unmarshal(text, new(json.RawMessage)), &syntax) || syntax.Offset == int64(len(text))
}

// isSparse reports whether the bits that are set, or those that are clear, stand mostly alone, as SETBIT leaves them.
// Packed numbers have many zero bytes too, but their other bytes are fuller.
func isSparse(text []byte, whole bool) bool {
	var odd, lone int
	for _, b := range text {
		if b != 0 && b != 0xff {
			odd++
			lone += min(bits.OnesCount8(b), bits.OnesCount8(^b)+1)
		}
	}
	return len(text) >= 8 && lone <= 2*odd && (odd > 0 || !whole)
}

// placeWords leaves out "posts" and "locks", and the one driver or store that a timeline belongs to.
var placeWords = regexp.MustCompile(`(?i)(^|[^a-z])(geo|coord|location|nearby|(loc|pos|positions|places|drivers|stores)([^a-z]|$))`)

// isGeo reports whether the scores are 52-bit geohashes. Those of North America
// are also recent times in microseconds, so there the name has to agree.
func (v *Value) isGeo() bool {
	round, times := true, true
	for i := range v.Elements {
		score := v.Elements[i].Score
		if score < 1<<47 || score >= 1<<52 || score != math.Trunc(score) {
			return false
		}
		round, times = round && math.Mod(score, 100) == 0, times && score > 1.2e15 && score < 2.2e15
	}
	return !round && !times && len(v.Elements) >= 3 || placeWords.Match(v.Name)
}
