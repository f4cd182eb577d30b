package digest

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rdblens/rdblens/parser"
)

var shared Hasher // so that what one value leaves behind would show

func digestOf(typ parser.Type, elements ...parser.Element) Digest {
	e := &parser.Entry{Type: typ}
	shared.Begin(e)
	for i := range elements {
		shared.Element(&elements[i])
	}
	return *shared.Finish(e)
}

func ofString(text string, piece int) Digest {
	e := &parser.Entry{Type: parser.TypeString}
	shared.Begin(e)
	w := shared.String(int64(len(text)))
	for p := range slices.Chunk([]byte(text), piece) {
		_, _ = w.Write(p)
	}
	return *shared.Finish(e)
}

func field(name, value string, expiresMs int64) parser.Element {
	return parser.Element{Name: parser.Text{Bytes: []byte(name)}, Value: parser.Text{Bytes: []byte(value)}, ExpiresMs: expiresMs}
}

func scored(name string, score float64) parser.Element {
	return parser.Element{Name: parser.Text{Bytes: []byte(name)}, Score: score}
}

func TestWhatCounts(t *testing.T) {
	const list, set, zset, hash = parser.TypeList, parser.TypeSet, parser.TypeZSet, parser.TypeHash
	a, b, long := field("a", "1", 0), field("b", "2", 0), strings.Repeat("0123456789", 9000)
	sparse := "HYLL\x01\x00\x00\x00" + "uncached" + "\x00\x88\x7f\xfd" // the second register is 3
	dense := "HYLL\x00\x00\x00\x00" + "a count." + "\xc0" + strings.Repeat("\x00", 12287)
	for name, c := range map[string]struct {
		x, y Digest
		same bool
	}{
		"order of a set":      {digestOf(set, a, b), digestOf(set, b, a), true},
		"order of a list":     {digestOf(list, a, b), digestOf(list, b, a), false},
		"a repeated member":   {digestOf(set, a, a, b), digestOf(set, b), false},
		"where an item ends":  {digestOf(list, scored("ab", 0), scored("", 0)), digestOf(list, a, b), false},
		"where a field ends":  {digestOf(hash, a), digestOf(hash, field("a1", "", 0)), false},
		"swapped values":      {digestOf(hash, a, b), digestOf(hash, field("a", "2", 0), field("b", "1", 0)), false},
		"swapped deadlines":   {digestOf(hash, field("a", "", 1), field("b", "", 2)), digestOf(hash, field("a", "", 2), field("b", "", 1)), false},
		"swapped scores":      {digestOf(zset, scored("a", 0), scored("b", 1)), digestOf(zset, scored("a", 1), scored("b", 0)), false},
		"the sign of zero":    {digestOf(zset, scored("a", 0)), digestOf(zset, scored("a", math.Copysign(0, -1))), true},
		"a long value's end":  {digestOf(hash, field("a", long+"x", 0)), digestOf(hash, field("a", long+"y", 0)), false},
		"pieces of a string":  {ofString(long, len(long)), ofString(long, 1000), true},
		"pieces of a short":   {ofString("abc", 3), ofString("abc", 2), true},
		"a long string's top": {ofString("x"+long, 1000), ofString("y"+long, 1000), false},
		"sparse and dense":    {ofString(sparse, 100), ofString(dense, 5000), true},
		"a register":          {ofString(sparse, 100), ofString(strings.Replace(sparse, "\x88", "\x8c", 1), 100), false},
		"no HyperLogLog":      {ofString(sparse+"x", 100), ofString(strings.Replace(sparse, "un", "is", 1)+"x", 100), false},
	} {
		assert.Equal(t, c.same, c.x == c.y, name)
	}
}

func TestRemovingAFieldGivesTheDigestWithoutIt(t *testing.T) {
	var fields []Field
	shared.OnField = func(f Field) { fields = append(fields, ReadField(f.Append(nil))) }
	defer func() { shared.OnField = nil }()
	all := digestOf(parser.TypeHash, field("a", "1", 5), field("b", "2", 0), field("c", "3", 9))
	all.Remove(fields[0])
	assert.Equal(t, digestOf(parser.TypeHash, field("c", "3", 9), field("b", "2", 0)), all)
}
