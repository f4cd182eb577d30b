package collect

import (
	"strconv"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/internal/scan"
)

// accessCollector keeps what LFU counters and idle times show.
//
// A server records those in a value's object, and one without maxmemory has
// all keys with the same small integer share one object. So such keys are kept
// apart, and count only if the dump does not show that they share.
type accessCollector struct {
	keep     int
	mayShare bool            // the release that wrote the dump can share integers
	lists    [2]accessLists  // of other keys, and of small integers
	counts   [2]accessCounts // likewise
	sharing  sharingEvidence
}

type accessLists struct{ hottest, costliest, coldest *TopList }

type accessCounts struct {
	idle spanCounts
	freq [256]summary.Tally
}

type accessPart struct {
	counts     [2]accessCounts
	thresholds [2]struct{ hottest, costliest, coldest threshold }
	candidates []*summary.Key
	seen       bool // some key of the batch has a counter or an idle time

	readsValues bool // until it is settled that none are shared
	integers    []integerUse
}

type integerUse struct {
	value int
	key   *summary.Key
}

func newAccessCollector(scanner *scan.Scanner, keep int) *accessCollector {
	c := &accessCollector{keep: keep, mayShare: memory.WriterSharesIntegers(scanner.Info())}
	for i := range c.lists {
		c.lists[i] = accessLists{NewTopList(keep, aggregate.ByFreq, 1), NewTopList(keep, aggregate.ByTraffic, 1), NewTopList(keep, aggregate.ByIdle, 0)}
	}
	return c
}

func (c *accessCollector) Part() scan.Part { return &accessPart{readsValues: c.mayShare} }

func (p *accessPart) Add(b *scan.Batch) {
	for i := range b.Keys {
		if k := &b.Keys[i]; k.Idle&int32(k.Freq) != summary.Absent {
			p.addKey(k)
			if p.readsValues && aggregate.IsSmallInteger(k) {
				if value, err := strconv.Atoi(string(b.Preview(i).Text)); err == nil && value >= 0 {
					p.integers = append(p.integers, integerUse{value, k})
				}
			}
		}
	}
}

func (p *accessPart) addKey(k *summary.Key) {
	at := arith.OneIf(aggregate.IsSmallInteger(k))
	counts, t, listed := &p.counts[at], &p.thresholds[at], false
	if p.seen = true; k.Freq != summary.Absent {
		counts.freq[uint8(k.Freq)].AddKey(k.Memory)
		listed = t.hottest.admits(aggregate.ByFreq(k), k.Name) || t.costliest.admits(aggregate.ByTraffic(k), k.Name)
	}
	if k.Idle != summary.Absent {
		counts.idle.count(int64(k.Idle), k.Memory)
		listed = listed || t.coldest.admits(aggregate.ByIdle(k), k.Name)
	}
	if listed {
		p.candidates = append(p.candidates, k)
	}
}

func (c *accessCollector) Merge(part scan.Part) {
	p := part.(*accessPart)
	if !p.seen {
		return
	}
	for _, k := range p.candidates {
		lists := &c.lists[arith.OneIf(aggregate.IsSmallInteger(k))]
		lists.hottest.Offer(k)
		lists.costliest.Offer(k)
		lists.coldest.Offer(k)
	}
	for _, use := range p.integers {
		c.sharing.add(use.value, use.key)
	}
	for i, lists := range c.lists {
		c.counts[i].add(&p.counts[i])
		p.thresholds[i].hottest.copy(lists.hottest)
		p.thresholds[i].costliest.copy(lists.costliest)
		p.thresholds[i].coldest.copy(lists.coldest)
	}
	p.counts, p.candidates, p.integers = [2]accessCounts{}, p.candidates[:0], p.integers[:0]
	p.seen, p.readsValues = false, c.mayShare && !c.sharing.disproved
}

func (c *accessCounts) add(other *accessCounts) {
	addBuckets(c.idle[:], other.idle[:])
	addBuckets(c.freq[:], other.freq[:])
}

func (c *accessCollector) Finish(s *aggregate.Summary) {
	counts, lists := &c.counts[0], c.lists[:1]
	if s.SharedIntegers = c.sharing.shown(); !s.SharedIntegers {
		counts.add(&c.counts[1])
		lists = c.lists[:]
	}
	for _, l := range lists {
		s.Hottest = aggregate.Ranking(aggregate.ByFreq).Best(c.keep, s.Hottest, l.hottest.Sorted())
		s.Costliest = aggregate.Ranking(aggregate.ByTraffic).Best(c.keep, s.Costliest, l.costliest.Sorted())
		s.Coldest = aggregate.Ranking(aggregate.ByIdle).Best(c.keep, s.Coldest, l.coldest.Sorted())
	}
	s.Distributions.Idle = counts.idle.histogram()
	s.Distributions.Freq = histogramOf(counts.freq[:], func(counter int) int64 { return int64(counter) })
}

// sharingEvidence tells whether keys with one value have one counter or idle time.
type sharingEvidence struct {
	byValue   []usage
	disproved bool
}

type usage struct{ keys, least, most int32 }

func (e *sharingEvidence) add(value int, k *summary.Key) {
	// The save takes time, in which a shared counter decays and an idle time grows.
	figure, drift := int32(k.Freq), int32(2)
	if k.Freq == summary.Absent {
		figure, drift = k.Idle, 120
	}
	if e.byValue == nil {
		e.byValue = make([]usage, 10_000) // a small integer has four digits at most
	}
	u := e.byValue[value]
	if u.keys == 0 {
		u.least = figure
	}
	e.byValue[value] = usage{u.keys + 1, min(u.least, figure), max(u.most, figure)}
	e.disproved = e.disproved || max(u.most, figure)-min(u.least, figure) > drift
}

// shown asks for more agreement than chance gives: many keys, and a figure past what any new key has.
func (e *sharingEvidence) shown() bool {
	const fewestKeys, pastNew = 10, 8
	for _, u := range e.byValue {
		if u.keys >= fewestKeys && u.least > pastNew {
			return !e.disproved
		}
	}
	return false
}
