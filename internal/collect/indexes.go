package collect

import (
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/internal/module"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/parser"
)

// indexCollector lists search indexes, and counts the keys of those that are saved ahead of the keys.
type indexCollector struct {
	scanner *scan.Scanner
	indexPart
}

type indexPart struct {
	now summary.Time
	// byPrefix leads to the positions of indexes, since there can be one for each tenant.
	indexes  []summary.Index
	byPrefix map[string][]int
	lengths  []int // of the prefixes, ascending
	keys     []int64
	found    []int
}

func newIndexCollector(scanner *scan.Scanner) *indexCollector {
	p := indexPart{now: scanner.Now(), indexes: slices.Clone(scanner.Indexes), byPrefix: map[string][]int{}}
	for i, index := range p.indexes {
		for _, prefix := range index.Prefixes {
			p.byPrefix[string(prefix)], p.lengths = append(p.byPrefix[string(prefix)], i), append(p.lengths, len(prefix))
		}
	}
	slices.Sort(p.lengths)
	p.lengths, p.keys = slices.Compact(p.lengths), make([]int64, len(p.indexes))
	return &indexCollector{scanner, p}
}

func (c *indexCollector) Part() scan.Part {
	return &indexPart{now: c.now, indexes: c.indexes, byPrefix: c.byPrefix, lengths: c.lengths, keys: make([]int64, len(c.indexes))}
}

func (p *indexPart) Add(b *scan.Batch) {
	if len(p.indexes) == 0 {
		return
	}
	for i := range b.Keys {
		k := &b.Keys[i]
		if k.Type != parser.TypeHash && k.Type != parser.TypeModule || k.ExpiredAt(p.now) {
			continue
		}
		p.found = p.found[:0]
		for _, length := range p.lengths {
			if length <= len(k.Name) {
				p.found = append(p.found, p.byPrefix[string(k.Name[:length])]...)
			}
		}
		slices.Sort(p.found)
		for _, at := range slices.Compact(p.found) {
			if module.IndexTakes(&p.indexes[at], int(k.DB), k.TypeName()) {
				p.keys[at]++
			}
		}
	}
}

func (c *indexCollector) Merge(part scan.Part) {
	p := part.(*indexPart)
	for i, keys := range p.keys {
		c.keys[i], p.keys[i] = c.keys[i]+keys, 0
	}
}

// Finish lists nothing for some of the keys, since an index is the whole server's.
func (c *indexCollector) Finish(s *aggregate.Summary) {
	if !s.Settings.Filter.IsZero() {
		return
	}
	s.Indexes, s.UnlistedIndexes = c.scanner.Indexes, c.scanner.UnlistedIndexes
	var floor int64
	for i := range s.Indexes {
		if i < len(c.keys) {
			module.SetIndexKeys(&s.Indexes[i], c.keys[i])
		}
		floor += s.Indexes[i].Floor
	}
	memory.AddRestore(&s.Restore, summary.Restore{Bytes: floor, OnSystemJemalloc: floor, Parts: summary.Parts{Indexes: floor}})
	for i := range s.Releases {
		s.Releases[i].RestoreBytes += floor
	}
}
