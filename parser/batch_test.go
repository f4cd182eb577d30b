package parser_test

import (
	"fmt"
	"io"
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/records"
	"github.com/rdblens/rdblens/parser"
)

type elementLister struct {
	parser.NopVisitor
	seen            []string
	lowest, highest float64
}

func (*elementLister) Table(int64) parser.Detail { return parser.AllBytes }

func (l *elementLister) Element(e *parser.Element) {
	l.seen = append(l.seen, fmt.Sprintf("%+v", *e))
	l.lowest, l.highest = min(l.lowest, e.Score), max(l.highest, e.Score)
}

type batchLister struct {
	elementLister
	t       *testing.T
	batches int
}

func (l *batchLister) Batch(b records.Elements[parser.Visitor, parser.Text]) {
	l.batches++
	b.Visit(b.Len()-1, parser.NopVisitor{}) // so that the loop has to step back
	l.lowest, l.highest = math.Inf(1), math.Inf(-1)
	for i := range b.Len() {
		b.Visit(i, &l.elementLister)
	}
	if l.lowest != 0 || l.highest != 0 {
		low, high := b.ScoreRange()
		assert.Equal(l.t, [2]float64{l.lowest, l.highest}, [2]float64{low, high})
	}
}

type stringDecliner struct {
	parser.NopVisitor
	writes int
}

func (d *stringDecliner) String(int64) io.Writer { return d }

func (d *stringDecliner) Write([]byte) (int, error) {
	d.writes++
	return 0, parser.SkipRest
}

func visitFixture(t *testing.T, name string, visitor parser.Visitor) (measures []string) {
	file, err := os.Open(fixtures.Path(name))
	require.NoError(t, err)
	defer file.Close()
	for r := parser.NewReader(file); ; {
		e, err := r.NextKey()
		if err != nil {
			require.Equal(t, io.EOF, err)
			return measures
		}
		require.NoError(t, r.ReadValue(visitor))
		measures = append(measures, fmt.Sprint(e.Elements, e.Largest, e.Disk))
	}
}

func TestBatchesHoldTheSameElements(t *testing.T) {
	for _, name := range []string{"demo.rdb", "types/redis-6.2.6.rdb", "types/redis-8.8.0.rdb"} {
		single, batched := &elementLister{}, &batchLister{t: t}
		assert.Equal(t, visitFixture(t, name, single), visitFixture(t, name, batched))
		assert.Equal(t, single.seen, batched.seen)
		assert.Positive(t, batched.batches)
	}
}

func TestSkipRestOfString(t *testing.T) {
	decliner := &stringDecliner{}
	assert.Equal(t, visitFixture(t, "types/redis-8.8.0.rdb", nil), visitFixture(t, "types/redis-8.8.0.rdb", decliner))
	assert.Positive(t, decliner.writes)
}
