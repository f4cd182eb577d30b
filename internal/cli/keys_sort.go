package cli

import (
	"cmp"
	"math"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/shortlist"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/output"
)

// A keyOrder scores keys, highest first. A key that lacks the figure is left out.
type keyOrder struct {
	score func(*analyze.Key) (score int64, has bool)
	needs string // what a dump must record of each key's use, if anything
}

func byFigure(figure aggregate.Ranking, needs string) keyOrder {
	return keyOrder{func(k *analyze.Key) (int64, bool) { n := figure(k); return n, n != summary.Absent }, needs}
}

var keyOrders = map[string]keyOrder{
	"memory":    byFigure(aggregate.ByMemory, ""),
	"allocated": byFigure(func(k *analyze.Key) int64 { return k.Allocated }, ""),
	"disk":      byFigure(func(k *analyze.Key) int64 { return k.Disk }, ""),
	"elements":  byFigure(aggregate.ByElements, ""),
	"idle":      byFigure(aggregate.ByIdle, "idle times; a server saves them under maxmemory-policy allkeys-lru or volatile-lru"),
	"freq":      byFigure(aggregate.ByFreq, "LFU counters; a server saves them under maxmemory-policy allkeys-lfu or volatile-lfu"),
	"expires":   {score: func(k *analyze.Key) (int64, bool) { return math.MaxInt64 - max(k.ExpiresMs, 0), k.HasExpiry }},
	"key":       {score: func(*analyze.Key) (int64, bool) { return 0, true }},
}

// sortedKeys holds the first keys by an order, and writes them when it is closed.
type sortedKeys struct {
	rows output.KeyWriter
	keyOrder
	first         *shortlist.List[rankedKey]
	source        *output.KeySource
	ranked        int64
	skipsIntegers bool // since they share the figure
}

type rankedKey struct {
	score  int64
	key    *analyze.Key
	source *output.KeySource
}

func newSortedKeys(rows output.KeyWriter, order keyOrder, top int) *sortedKeys {
	return &sortedKeys{rows: rows, keyOrder: order, source: new(output.KeySource), first: shortlist.New(top, func(a, b rankedKey) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return aggregate.CompareNames(a.key, b.key)
	})}
}

func (s *sortedKeys) Write(source output.KeySource, keys []analyze.Key) error {
	if source != *s.source {
		if _, has := s.score(&keys[0]); !has && s.needs != "" {
			return usagef("--sort: %s does not record %s", wording.Mention(source.Name), s.needs)
		}
		s.source = new(source)
	}
	for i := range keys {
		score, has := s.score(&keys[i])
		if !has || s.skipsIntegers && aggregate.IsSmallInteger(&keys[i]) {
			continue
		}
		s.ranked++
		if item := (rankedKey{score, &keys[i], s.source}); s.first.Admits(item) {
			if replaced := s.first.Bar(); replaced != nil {
				item.key = replaced.key
			} else {
				item.key = new(analyze.Key)
			}
			item.key.CopyFrom(&keys[i])
			s.first.Put(item)
		}
	}
	return nil
}

func (s *sortedKeys) Close(complete bool) error {
	const atOnce = 1024
	var keys []analyze.Key
	sorted := s.first.Sorted()
	for i, item := range sorted {
		if keys = append(keys, *item.key); len(keys) == atOnce || i+1 == len(sorted) || sorted[i+1].source != item.source {
			if err := s.rows.Write(*item.source, keys); err != nil {
				return err
			}
			keys = keys[:0]
		}
	}
	return s.rows.Close(complete)
}
