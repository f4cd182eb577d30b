package collect

import (
	"cmp"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/internal/shortlist"
	"github.com/rdblens/rdblens/parser"
)

// longestListedName is how much of a name the lists keep, so that huge names cannot fill memory.
const longestListedName = 64 << 10

// A TopList keeps the keys that rank highest. It copies a key only when that makes the list.
type TopList struct {
	list   *shortlist.List[scored]
	rank   aggregate.Ranking
	lowest int64
}

type scored struct {
	score int64
	key   *summary.Key
}

// NewTopList returns a list for keys with a score of lowest or more.
func NewTopList(limit int, rank aggregate.Ranking, lowest int64) *TopList {
	return &TopList{rank: rank, lowest: lowest, list: shortlist.New(limit, func(a, b scored) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return aggregate.CompareNames(a.key, b.key)
	})}
}

// Offer adds a key if it ranks high enough.
func (t *TopList) Offer(key *summary.Key) {
	item := scored{t.rank(key), key}
	if item.score < t.lowest || !t.list.Admits(item) {
		return
	}
	if replaced := t.list.Bar(); replaced != nil {
		item.key = replaced.key
	} else {
		item.key = new(summary.Key)
	}
	aggregate.CopyCut(item.key, key, longestListedName)
	t.list.Put(item)
}

// Sorted returns the keys, highest first.
func (t *TopList) Sorted() []summary.Key {
	keys := []summary.Key{}
	for _, item := range t.list.Sorted() {
		keys = append(keys, *item.key)
	}
	return keys
}

// A threshold is a worker's copy of what it lately took to make a list. It turns nearly all keys away.
type threshold struct {
	score int64
	name  []byte // the start of the last name that makes the list with that score; empty for any
}

func (t *threshold) copy(from *TopList) {
	const enough = 256
	if t.score, t.name = from.lowest, t.name[:0]; from.list.Bar() != nil {
		bar := from.list.Bar()
		t.score, t.name = bar.score, append(t.name, lists.Head(bar.key.Name, enough)...)
	}
}

func (t *threshold) admits(score int64, name []byte) bool {
	return score > t.score || score == t.score && string(name[:min(len(name), len(t.name))]) <= string(t.name)
}

// topCollector keeps the lists of keys.
type topCollector struct {
	keep    int
	types   [parser.TypeCount]typeLists
	modules moduleTable[typeLists]
}

type typeLists struct{ biggest, longest *TopList }

// A topPart finds the keys of a batch that may make a list.
type topPart struct {
	types [parser.TypeCount]struct{ biggest, longest threshold }

	keys       []summary.Key
	candidates []uint16
	reach      [scan.BatchKeys]uint16
}

func newTopCollector(keep int) *topCollector {
	c := &topCollector{keep: keep}
	for i := range c.types {
		c.types[i] = c.newLists()
	}
	return c
}

func (c *topCollector) newLists() typeLists {
	return typeLists{NewTopList(c.keep, aggregate.ByMemory, 0), NewTopList(c.keep, aggregate.ByElements, 0)}
}

func (c *topCollector) Part() scan.Part { return new(topPart) }

func (p *topPart) Add(b *scan.Batch) {
	p.keys, p.candidates = b.Keys, p.candidates[:0]
	for _, i := range p.reaching(b.Keys) {
		k := &b.Keys[i]
		if t := &p.types[k.Type]; t.biggest.admits(k.Memory, k.Name) || t.longest.admits(k.Elements, k.Name) {
			p.candidates = append(p.candidates, i)
		}
	}
}

// reaching compares scores alone. Whole families tie with a threshold, too often to branch on.
func (p *topPart) reaching(keys []summary.Key) []uint16 {
	var count uint
	for i := range keys {
		k := &keys[i]
		t := &p.types[uint(k.Type)%uint(parser.TypeCount)]
		p.reach[count%scan.BatchKeys] = uint16(i)
		short := (k.Memory - t.biggest.score) & (k.Elements - t.longest.score) // negative if both are
		count += uint(1 + short>>63)
	}
	return p.reach[:count]
}

func (c *topCollector) Merge(part scan.Part) {
	p := part.(*topPart)
	if len(p.candidates) == 0 {
		return
	}
	for _, i := range p.candidates {
		k := &p.keys[i]
		own := &c.types[k.Type]
		if k.Type == parser.TypeModule {
			own = c.modules.row(k.TypeName(), c.newLists)
		}
		own.biggest.Offer(k)
		own.longest.Offer(k)
	}
	// The lists of TypeModule itself stay empty, so its thresholds pass the keys of every module.
	for i := range p.types {
		p.types[i].biggest.copy(c.types[i].biggest)
		p.types[i].longest.copy(c.types[i].longest)
	}
}

func (c *topCollector) Finish(s *aggregate.Summary) {
	s.Top, s.Longest = map[string][]summary.Key{}, map[string][]summary.Key{}
	finish := func(name string, own *typeLists) {
		if keys := own.biggest.Sorted(); len(keys) > 0 {
			s.Top[name] = keys
		}
		if keys := own.longest.Sorted(); len(keys) > 0 {
			s.Longest[name] = keys
		}
	}
	for typ := range c.types {
		finish(parser.Type(typ).String(), &c.types[typ])
	}
	for name, own := range c.modules {
		finish(name, own)
	}
}
