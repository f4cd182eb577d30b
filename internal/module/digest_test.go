package module_test

import (
	"bytes"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/internal/module"
	"github.com/rdblens/rdblens/parser"
)

type digestVisitor struct {
	parser.NopVisitor
	sum   [16]byte
	whole bool
}

func (v *digestVisitor) Module(data *parser.ModuleData) {
	if module.CanDigest(data) {
		v.sum, v.whole = new(module.Digester).Digest(data)
	}
}

func TestDigestGoesByContent(t *testing.T) {
	plain := func(label string, samples ...[2]int) value {
		return value{module.SeriesType, 7, []any{"k", 20, 48, 1, 1025, 1.0, len(samples), 0, 0, 1, "room", label, 0, 1, plainChunk(48, samples...)}}
	}
	packed := value{module.SeriesType, 9, []any{"other", 20, 64, 2, 1025, 1.0, 2, 0, 0, 0, 0.0, 1, "room", "attic", 0, 1, compressedChunk(64, 2, 1015, 1, "10 01010 0")}}
	set := func(nodes ...any) value { return value{vectors.typeName, 0, []any{4, len(nodes), 16<<8 | 1, 0, nodes}} }
	long := strings.Repeat("x", 20_000)
	// Values in one row are equal, and differ from all others.
	rows := [][]value{
		{text(`{"a":[1,-2],"b":1.50}`), text(`{ "b":15e-1, "\u0061":[1,-2] }`), cbor("\xa2\x61a\xd8\x48\x42\x01\xfe\x61b\xf9\x3e\x00")},
		{text(`{"a":[-2,1],"b":1.5}`)}, {text(`{"b":[1,-2],"a":1.5}`)}, {text(`[[1],2]`)}, {text(`[[1,2]]`)},
		{text(`1`)}, {text(`1.0`)}, {text(`"1"`)}, {text(`[]`)}, {text(`{}`)}, {text(`null`)}, {text(`false`)},
		{text(`"` + long + `"`), cbor("\x79\x4e\x20" + long)},
		{packed, plain("attic", [2]int{1015, 1}, [2]int{1025, 1}), plain("attic", [2]int{900, 7}, [2]int{1015, 1}, [2]int{1025, 1})},
		{plain("cellar", [2]int{1015, 1}, [2]int{1025, 1})}, {plain("attic", [2]int{1015, 2}, [2]int{1025, 1})}, {series},
		{vectors, set(node("b", 4, 40), node("a", 4, 32))}, {set(node("a", 4, 32), node("c", 4, 32))},
	}
	rowOf := map[[16]byte]int{}
	for i, row := range rows {
		for j, v := range row {
			src := iotest.OneByteReader(bytes.NewReader(v.dump()))
			if j > 0 {
				src = bytes.NewReader(v.dump())
			}
			r, visitor := parser.NewReader(src), new(digestVisitor)
			_, err := r.NextKey()
			require.NoError(t, err)
			require.NoError(t, r.ReadValue(visitor))
			require.True(t, visitor.whole)
			if _, seen := rowOf[visitor.sum]; !seen {
				rowOf[visitor.sum] = i
			}
			assert.Equal(t, i, rowOf[visitor.sum])
		}
		assert.Len(t, rowOf, i+1)
	}
}
