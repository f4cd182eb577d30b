package keyjoin

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/testdump"
)

func summarize(t *testing.T, s *Store, side int, dump *testdump.Builder) *aggregate.Summary {
	sum, err := s.Summarize(side, bytes.NewReader(dump.Bytes()), summary.DefaultSettings(), summary.Options{Name: "dump", Parallel: true})
	require.NoError(t, err)
	return sum
}

func TestJoinGivesEachNameOnceHoweverBucketsAreSplit(t *testing.T) {
	var store Store
	defer store.Close()
	want, dumps := map[string]string{}, [2]*testdump.Builder{testdump.New(), testdump.New()}
	for i := range 6000 {
		name, lengths := fmt.Sprint([]string{"", "a:long:shared:prefix:"}[i/2%3%2], i/2, strings.Repeat("x", i/2%100*(i/2%7)*(i/2%50))), [2][]int64{}
		for side, dump := range dumps {
			if i%3 != side {
				dump.DB(i%2*200).String(name, i%40+side)
				lengths[side] = []int64{int64(i%40 + side)}
			}
		}
		want[fmt.Sprint(i%2*200, " ", name)] = fmt.Sprint(lengths)
	}
	summarize(t, &store, 0, testdump.New().String("of a dump that was replaced", 1))
	for side, dump := range dumps {
		require.True(t, store.Admit(side, summarize(t, &store, side, dump)))
	}

	defer func(usual int) { mostJoined = usual }(mostJoined)
	for _, mostJoined = range []int{mostJoined, 24 << 10} {
		got, hashes, join := map[string]string{}, []uint64{}, store.NewJoin()
		join.Ordered, join.Visit = true, func(db int, name []byte, sides *[2][]Key) error {
			var lengths [2][]int64
			for side, keys := range sides {
				for _, k := range keys {
					lengths[side] = append(lengths[side], k.Elements)
				}
			}
			got[fmt.Sprint(db, " ", string(name))] += fmt.Sprint(lengths)
			hashes = append(hashes, HashOf(db, name).Hi)
			return nil
		}
		for bucket := range Buckets {
			require.NoError(t, join.Run(bucket))
		}
		assert.True(t, maps.Equal(want, got))
		assert.True(t, slices.IsSorted(hashes))
	}
}
