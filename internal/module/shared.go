package module

import (
	"bytes"
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/rdblens/rdblens/internal/lists"
)

// Shared is what a server keeps once for many values: the strings and member
// names of JSON documents, and the index of time series by their labels.
// It takes fixed memory, and is exact until its sketches fill. The zero value is empty.
type Shared struct {
	counted Cost // strings that are in the values' own sizes too
	strings sketch[struct{}]
	terms   sketch[struct{}]
	series  sketch[labelled]
}

// labelled is the name of a series, and its labels' names and values, each ended by NUL.
type labelled struct{ key, labels []byte }

const (
	sketchedStrings = 1 << 15
	sketchedTerms   = 1 << 12
	sketchedSeries  = 1 << 10
	longestLabels   = 2 << 10 // bytes of a series' labels, and of its name, that the index is sized by
)

func (s *Shared) clear() {
	s.counted = Cost{}
	s.strings.clear()
	s.terms.clear()
	s.series.clear()
}

// Merge moves all that other holds into s.
func (s *Shared) Merge(other *Shared) {
	s.counted.add(other.counted)
	s.strings.merge(&other.strings, sketchedStrings)
	s.terms.merge(&other.terms, sketchedTerms)
	s.series.merge(&other.series, sketchedSeries)
	other.counted = Cost{}
}

// Counted returns the part of the values' Allocated that [Shared.Cost] counts again.
func (s *Shared) Counted() Cost { return s.counted }

func (s *Shared) addString(hash uint64, class int64) {
	if s.strings.wants(hash, class) {
		s.strings.add(weighted[struct{}]{hash: hash, weight: class}, sketchedStrings)
	}
}

func (s *Shared) addSeries(key, labels []byte) {
	if len(labels) == 0 {
		return
	}
	eachLabel(labels, func(name, pair []byte) {
		for _, hash := range [...]uint64{xxh3.Hash(name), xxh3.Hash(pair)} {
			if s.terms.wants(hash, 1) {
				s.terms.add(weighted[struct{}]{hash: hash, weight: 1}, sketchedTerms)
			}
		}
	})
	// Databases can have series of one name, so the labels go into the hash too.
	if hash := xxh3.HashSeed(key, xxh3.Hash(labels)); s.series.wants(hash, 1) {
		series := labelled{bytes.Clone(lists.Head(key, longestLabels)), bytes.Clone(labels)}
		s.series.add(weighted[labelled]{series, hash, 1}, sketchedSeries)
	}
}

// eachLabel gives each name, alone and with its NUL and value.
func eachLabel(labels []byte, visit func(name, pair []byte)) {
	for len(labels) > 0 {
		name, rest, _ := bytes.Cut(labels, []byte{0})
		value, rest, _ := bytes.Cut(rest, []byte{0})
		visit(name, labels[:min(len(name)+1+len(value), len(labels))])
		labels = rest
	}
}

// Cost returns what a server allocates for all that has been merged into s.
func (s *Shared) Cost(server Server) Cost {
	s.strings.settle(sketchedStrings)
	s.terms.settle(sketchedTerms)
	s.series.settle(sketchedSeries)
	strings, cost := s.strings.sum()
	if strings > 0 && !server.Valkey { // whose table is there from the start
		const slotSize, groupSize = pointerSize + 1, 16
		slots := int64(1) << bits.Len64(uint64(strings*8/7))
		cost.add(server.block(slotSize*slots + groupSize))
	}
	cost.add(s.labelIndex(&server))
	return cost
}

// labelIndex sizes the index of the sampled series, and scales it up. Each label
// gives two terms. There is a tree of terms that leads to a tree of keys for each,
// and a tree of keys that leads to a tree of terms for each.
func (s *Shared) labelIndex(server *Server) Cost {
	sets, maps := server.Heap.NewTree(false), server.Heap.NewTree(true)
	var ofSeries, ofTerms Cost
	var keys, terms [][]byte
	keysOf := map[string][][]byte{}
	for _, w := range s.series.items {
		keys, terms = append(keys, w.item.key), terms[:0]
		eachLabel(w.item.labels, func(name, pair []byte) {
			terms = append(terms, append([]byte("__key_index_"), name...),
				append([]byte("__index_"), bytes.Replace(pair, []byte{0}, []byte("="), 1)...))
		})
		for _, term := range terms {
			keysOf[string(term)] = append(keysOf[string(term)], w.item.key)
		}
		ofSeries.add(server.dict())
		ofSeries.add(treeOf(sets, terms))
	}
	if len(keys) == 0 {
		return Cost{}
	}
	terms = terms[:0]
	for term, keys := range keysOf {
		terms = append(terms, []byte(term))
		ofSeries.add(treeOf(sets, keys))
		ofTerms.add(server.dict())
	}
	ofSeries.add(treeOf(maps, keys))
	ofTerms.add(treeOf(maps, terms))
	allTerms, _ := s.terms.sum()
	cost := ofSeries.times(float64(int64(1) << s.series.level))
	cost.add(ofTerms.times(float64(allTerms) / float64(len(terms))))
	return cost
}
