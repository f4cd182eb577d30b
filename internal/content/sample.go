package content

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rdblens/rdblens/internal/lists"
)

// sampleSize is the most keys that a [Sample] holds.
const sampleSize = 16

// An Observation is what one value shows. It holds nothing of the value itself, and never changes.
type Observation struct {
	order   uint32
	expires bool
	format  uint8  // its place in allFormats
	first   *match // of the sorts of key that it fits
}

// Format returns the format of the value.
func (o Observation) Format() Format { return allFormats[o.format] }

func (o *Observation) setFormat(f Format) { o.format = uint8(max(slices.Index(allFormats, f), 0)) }

func (o Observation) matches(yield func(*match) bool) {
	for m := o.first; m != nil && yield(m); m = m.next {
	}
}

// addMatch is for an observation that is still being made.
func (o *Observation) addMatch(m *matcher, prefix uint32) {
	last := &o.first
	for *last != nil {
		last = &(*last).next
	}
	*last = &match{matcher: m, prefix: prefix}
}

// Finished reports whether the key is a framework's record of work that is done.
func (o Observation) Finished() bool {
	return o.first != nil && o.first.finished
}

type match struct {
	*matcher
	prefix uint32 // a hash, or confirmedPrefix
	next   *match
}

// confirmedPrefix stands for the prefix of a match that needs no more confirming.
const confirmedPrefix = 0

// A Sample holds the observations of the keys of a family that come first in
// an order that depends on their names alone. So the sample of two shards
// together is the two samples merged. An empty one knows nothing.
type Sample struct {
	list []Observation // in order
	// How many of the highest orders can no longer enter. The list tells that too, but would be a cache miss for each batch.
	excluded uint32
}

// Limit returns the last order that can still enter.
func (s Sample) Limit() uint32 { return math.MaxUint32 - s.excluded }

// Add offers the observation of a key with an order, which is a hash of its name.
func (s *Sample) Add(order uint32, o Observation) {
	o.order = order
	at := len(s.list)
	for at > 0 && (order < s.list[at-1].order || order == s.list[at-1].order && o.String() <= s.list[at-1].String()) {
		at--
	}
	if at == sampleSize {
		return
	}
	if s.list = slices.Insert(lists.Head(s.list, sampleSize-1), at, o); len(s.list) == sampleSize {
		s.excluded = math.MaxUint32 - s.list[sampleSize-1].order
	}
}

// Merge adds other to s, and keeps no reference to it.
func (s *Sample) Merge(other Sample) {
	if s.list == nil {
		s.list, s.excluded = slices.Clone(other.list), other.excluded
		return
	}
	for _, o := range other.list {
		s.Add(o.order, o)
	}
}

// String returns the saved form: ORDER,FORMAT[,ttl][,FRAMEWORK/KEY@PREFIX]...
func (o Observation) String() string {
	text := fmt.Sprintf("%x,%s", o.order, o.Format())
	if o.expires {
		text += ",ttl"
	}
	for m := range o.matches {
		text += fmt.Sprintf(",%s@%x", m.id, m.prefix)
	}
	return text
}

// MarshalText writes the observations with spaces between.
func (s Sample) MarshalText() (text []byte, err error) {
	for i, o := range s.list {
		if i > 0 {
			text = append(text, ' ')
		}
		text = append(text, o.String()...)
	}
	return text, nil
}

var errSample = errors.New("a family's sample is malformed")

// UnmarshalText leaves out the formats and frameworks that only a later release knows.
func (s *Sample) UnmarshalText(text []byte) error {
	const longest, mostParts = sampleSize << 10, 32
	if *s = (Sample{}); len(text) > longest {
		return errSample
	}
	for word := range strings.FieldsSeq(string(text)) {
		parts := strings.Split(word, ",")
		order, err := strconv.ParseUint(parts[0], 16, 32)
		if err != nil || len(parts) < 2 || len(parts) > mostParts {
			return errSample
		}
		var o Observation
		o.setFormat(Format(parts[1]))
		for _, part := range parts[2:] {
			o.expires = o.expires || part == "ttl"
			id, hash, _ := strings.Cut(part, "@")
			if m := matchers().byID[id]; m != nil {
				prefix, err := strconv.ParseUint(hash, 16, 32)
				if err != nil {
					return errSample
				}
				o.addMatch(m, uint32(prefix))
			}
		}
		s.Add(uint32(order), o)
	}
	return nil
}
