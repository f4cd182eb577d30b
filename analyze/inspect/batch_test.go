package inspect

import (
	"bytes"
	"io"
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
	for _, name := range []string{"demo.rdb", "types/redis-6.2.6.rdb", "types/redis-8.8.0.rdb", "types/valkey-9.1.0.rdb"} {
		singly := contentsOfAll(t, fixture(t, name), func(c *collector) parser.Visitor { return struct{ parser.Visitor }{c} })
		require.Equal(t, singly, contentsOfAll(t, fixture(t, name), func(c *collector) parser.Visitor { return c }), name)
	}
}
