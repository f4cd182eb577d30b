package spill

import (
	"cmp"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/parser"
)

func TestTableAcrossMemoryAndFile(t *testing.T) {
	var table Table
	defer table.Close()
	for round, size := range []int{3*rowsInMemory + 5, 0, rowsInMemory, rowsInMemory + 1} {
		table.Reset()
		row := func(i int) Row { return Row{uint64(i/3 + 1), uint64(i % 3 * 2), uint64(i), uint64(round)} }
		for i := range size {
			table.Add(row(i))
		}
		require.Equal(t, size, table.Len())
		i := 0
		for c := table.Scan(Span{0, size}); !c.Done; c.Advance() {
			found, ok := table.Find(Row{c.Row[0], c.Row[1]})
			_, between := table.Find(Row{c.Row[0], c.Row[1] + 1})
			if c.Row != row(i) || !ok || found != row(i) || between {
				t.Fatalf("row %d of %d: scanned %v, found %v", i, size, c.Row, found)
			}
			i++
		}
		require.Equal(t, size, i)
		_, ok := table.Find(Row{})
		require.False(t, ok)
	}
	require.NoError(t, table.Err())
}

func TestRepeatsAcrossMemoryAndFile(t *testing.T) {
	var repeats Repeats
	defer repeats.Close()
	random := rand.New(rand.NewPCG(1, 2))
	repeats.Add(0)
	repeats.Add(1<<63 + 7)
	repeats.Add(7)
	for range 1_000_000 {
		repeats.Add(random.Uint64())
	}
	require.Empty(t, repeats.Find(10))
	repeats.Add(0)
	repeats.Add(1<<63 + 7)
	require.Equal(t, map[uint64]bool{0: true, 1<<63 + 7: true}, repeats.Find(10))
	require.Positive(t, repeats.Size(0))
	require.NoError(t, repeats.Err())
}

func TestIDsMergeAcrossMemoryAndFile(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var ids IDs
	defer ids.Close()
	ids.Add(parser.StreamID{Ms: 7})
	earlier := ids.TakeRuns()
	var want, got []parser.StreamID
	for _, length := range []int{100_000, 0, 1, 100_000} {
		var id parser.StreamID
		for range length {
			id = parser.StreamID{Ms: id.Ms + 1 + random.Uint64N(1<<20), Seq: random.Uint64() >> random.IntN(64)}
			ids.Add(id)
			want = append(want, id)
		}
	}
	ids.Add(want[0]) // which is given only once
	require.Positive(t, ids.file.Size())
	for queue := ids.Merge(ids.TakeRuns()); !queue.Empty(); {
		got = append(got, queue.Take())
	}
	require.NoError(t, ids.Err())
	slices.SortFunc(want, func(a, b parser.StreamID) int { return cmp.Or(cmp.Compare(a.Ms, b.Ms), cmp.Compare(a.Seq, b.Seq)) })
	require.True(t, slices.Equal(want, got))
	require.Less(t, cap(ids.tail), 2*idBytesInMemory)

	queue := ids.Merge(earlier)
	require.Equal(t, parser.StreamID{Ms: 7}, queue.Take())
	require.True(t, queue.Empty())
}

func TestIDsInNoOrderMakeFewRuns(t *testing.T) {
	const count = 500_000
	var ids IDs
	defer ids.Close()
	for ms := uint64(count); ms > 0; ms-- {
		ids.Add(parser.StreamID{Ms: ms})
	}
	runs, taken := ids.TakeRuns(), uint64(0)
	require.Less(t, len(runs), 2*manyRuns)
	for queue := ids.Merge(runs); !queue.Empty(); taken++ {
		require.Equal(t, taken+1, queue.Take().Ms)
	}
	require.EqualValues(t, count, taken)
	require.NoError(t, ids.Err())
}

func TestAMissingFolderIsNamed(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	t.Setenv("TMPDIR", missing)
	t.Setenv("TMP", missing)
	var file File
	file.Append([]byte("x"))
	_, err := file.ReadAt(make([]byte, 1), 0)
	require.ErrorContains(t, err, missing)
}

// Under the race detector, this holds overlapping reads to sharing nothing unguarded.
func TestAFailedReadSticksWhileOthersSucceed(t *testing.T) {
	var file File
	defer file.Close()
	file.Append([]byte("ab"))
	var readers sync.WaitGroup
	for _, offset := range []int64{0, 1, 9, 0, 1} {
		readers.Go(func() { _, _ = file.ReadAt(make([]byte, 1), offset) })
	}
	readers.Wait()
	require.ErrorIs(t, file.Err(), ErrFailed)
}
