package inspect

import (
	"bytes"
	"io"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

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

func TestBatchesChangeNothing(t *testing.T) {
	random, texts := rand.New(rand.NewPCG(1, 2)), make([]string, 20_000)
	for i := range texts {
		texts[i] = strings.Repeat("x", random.IntN(60)) + strconv.Itoa(i)
	}
	for i, dump := range [][]byte{
		fixture(t, "demo.rdb"), fixture(t, "types/redis-6.2.6.rdb"), fixture(t, "types/redis-8.8.0.rdb"),
		dumpOf(record(0, parser.LayoutHashTable, "hash", texts...), record(0, parser.LayoutSetTable, "set", texts...)),
	} {
		singly := contentsOfAll(t, dump, func(c *collector) parser.Visitor { return struct{ parser.Visitor }{c} })
		require.Equal(t, singly, contentsOfAll(t, dump, func(c *collector) parser.Visitor { return c }), i)
	}
}
