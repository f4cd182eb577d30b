package memory

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

type keyID struct {
	db   int
	name string
}

// An answer is what a real server said of a key.
type answer struct {
	encoding string
	memory   int64
}

// eachKey calls measure for each key of a dump, which must then read its value.
func eachKey(t testing.TB, path string, measure func(*parser.Reader, *parser.Entry)) *parser.Info {
	t.Helper()
	dump, err := os.ReadFile(path)
	require.NoError(t, err)
	r := parser.NewReader(bytes.NewReader(dump))
	for {
		e, err := r.NextKey()
		if errors.Is(err, io.EOF) {
			return r.Info()
		}
		require.NoError(t, err)
		measure(r, e)
	}
}

func sizeDump(t testing.TB, path string, opts summary.Sizing) (map[keyID]Size, summary.Restore) {
	t.Helper()
	var sizer *Sizer
	var keyspace *Keyspace
	sizes := map[keyID]Size{}
	eachKey(t, path, func(r *parser.Reader, e *parser.Entry) {
		if sizer == nil {
			model, err := NewModel(r.Info(), opts)
			require.NoError(t, err)
			sizer, keyspace = NewSizer(model), model.NewKeyspace()
		}
		var size Size
		require.NoError(t, sizer.Measure(r, e, &size))
		sizes[keyID{e.DB, string(e.Key)}] = size
		slot, _ := keyname.Slot(e.Key)
		keyspace.Add(&Resident{
			DB: e.DB, Slot: slot, NameLen: len(e.Key),
			Allocated: size.Allocated, Padding: size.Padding, HasTTL: e.HasExpiry, FieldTTLs: size.FieldTTLs, Packing: &size.Packing,
		}, 1)
	})
	require.NotNil(t, keyspace, "the dump has no keys")
	return sizes, keyspace.Restore()
}

// accuracy sums up how far sizes are from a server's answers.
type accuracy struct {
	keys, exact, close int
	worst              float64
	worstKey           string
}

func (a accuracy) share(n int) float64 { return float64(n) / float64(a.keys) }

func (a accuracy) String() string {
	return fmt.Sprintf("%d keys, %.1f%% exact, %.1f%% within 1%%, worst %.1f%% %s",
		a.keys, 100*a.share(a.exact), 100*a.share(a.close), 100*a.worst, a.worstKey)
}

// compare requires every encoding to be right, and every size that chance has no part in.
func compare(t testing.TB, sizes map[keyID]Size, answers map[keyID]answer) (a accuracy) {
	t.Helper()
	var wrong []string
	for id, want := range answers {
		got, found := sizes[id]
		require.True(t, found, "key %q is missing", id.name)
		if got.Rough {
			continue
		}
		if want.encoding == "unknown" { // what Redis 5.0 calls a stream's
			want.encoding = summary.EncodingStream.String()
		}
		line := fmt.Sprintf("%.40q: %s of %d for %s of %d", id.name, got.Encoding, got.Memory, want.encoding, want.memory)
		off := math.Abs(float64(got.Memory)/float64(want.memory) - 1)
		if got.Encoding.String() != want.encoding || off > 0 && got.Encoding != summary.EncodingHashtable && got.Encoding != summary.EncodingSkiplist {
			wrong = append(wrong, line)
		}
		if a.keys++; off == 0 {
			a.exact++
		}
		if off <= 0.01 {
			a.close++
		}
		if off > a.worst {
			a.worst, a.worstKey = off, line
		}
	}
	assert.Zero(t, len(wrong), "wrong keys, such as\n%s", strings.Join(wrong[:min(len(wrong), 8)], "\n"))
	return a
}

// seriesOf returns the target for a server or file named like redis-7.2.11.
func seriesOf(t testing.TB, name string) string {
	t.Helper()
	target, err := ParseTarget(name)
	require.NoError(t, err)
	return target
}

func readInfo(t testing.TB, path string) *parser.Info {
	t.Helper()
	return eachKey(t, path, func(r *parser.Reader, _ *parser.Entry) { require.NoError(t, r.ReadValue(nil)) })
}
