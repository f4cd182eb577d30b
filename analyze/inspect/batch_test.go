package inspect

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/parser"
)

func contentsOfAll(t *testing.T, dump []byte, visitor func(*collector) parser.Visitor) (all []any) {
	for r := parser.NewReader(bytes.NewReader(dump)); ; {
		e, err := r.NextKey()
		if err != nil {
			require.Equal(t, io.EOF, err)
			return all
		}
		c := newCollector(e, r.Info(), Options{Top: 3, Values: true})
		c.fieldNames = newSample(8) // so that even these keys have fields that are not sampled
		require.NoError(t, r.ReadValue(visitor(c)))
		all = append(all, c.contents(), c.longest)
	}
}

// streamOf writes a stream of one node, whose entries have two fields with the texts as values.
func streamOf(texts []string) []byte {
	var entries []byte
	integers := func(numbers ...byte) {
		for _, n := range numbers {
			entries = append(entries, n, 1)
		}
	}
	text := func(s string) {
		entries = append(append(append(entries, 0xe0, byte(len(s))), s...), byte(2+len(s)))
	}
	integers(0, 0, 2)
	text("first")
	text("second")
	integers(0)
	for pair := range slices.Chunk(texts, 2) {
		const sameFields = 2
		integers(sameFields, 1, 1)
		text(pair[0])
		text(pair[1])
		integers(5)
	}
	node := append(binary.LittleEndian.AppendUint32(nil, uint32(len(entries)+7)), 0xff, 0xff)
	node = append(append(node, entries...), 0xff)
	out := append(record(0, parser.LayoutStream1, "stream"), 1, 16)
	out = append(appendLength(append(out, make([]byte, 16)...), len(node)), node...)
	return append(appendLength(out, len(texts)/2), 1, 1, 0)
}

func TestBatchesChangeNothing(t *testing.T) {
	random, texts := rand.New(rand.NewPCG(1, 2)), make([]string, 20_000)
	for i := range texts {
		texts[i] = strings.Repeat("x", random.IntN(70)) + strconv.Itoa(i)
	}
	for i, dump := range [][]byte{
		fixtures.Read("demo.rdb"), fixtures.Read("types/redis-6.2.6.rdb"), fixtures.Read("types/redis-8.8.0.rdb"),
		dumpOf(record(0, parser.LayoutHashTable, "hash", texts...), record(0, parser.LayoutSetTable, "set", texts...), streamOf(texts)),
	} {
		singly := contentsOfAll(t, dump, func(c *collector) parser.Visitor { return struct{ parser.Visitor }{c} })
		require.Equal(t, singly, contentsOfAll(t, dump, func(c *collector) parser.Visitor { return c }), i)
	}
}
