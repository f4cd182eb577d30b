package diff

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/keyjoin"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/pattern"
	"github.com/rdblens/rdblens/keyname"
)

// An Outcome is what became of a key.
type Outcome uint8

// The outcomes, the gravest first.
const (
	Removed     Outcome = iota // gone before it was due
	Changed                    // in its type, value, field TTLs or stream groups
	TTLChanged                 // in its deadline alone
	Added                      // only on the newer side
	NotCompared                // a module's value, saved in two forms that may or may not mean the same
	Expired                    // gone, and due by then
	Unknown                    // on one side, while the other is damaged
	Same

	outcomeCount
)

func (o Outcome) String() string {
	return [...]string{"removed", "changed", "ttl_changed", "added", "not_compared", "expired", "unknown", "same"}[o]
}

// MarshalText gives the outcome's name.
func (o Outcome) MarshalText() ([]byte, error) { return []byte(o.String()), nil }

// What has changed of a key that is [Changed]. The first that applies is given.
const (
	ReasonType      = "type"
	ReasonValue     = "value"
	ReasonFieldTTLs = "field_ttls"
	ReasonGroups    = "groups"
	// ReasonDeliveryCounts stands apart from ReasonGroups because a server neither
	// logs nor replicates the count that rises when a consumer rereads its pending entries.
	ReasonDeliveryCounts = "delivery_counts"
)

// Counts are keys by their [Outcome], with some that differ.
type Counts struct {
	Same        int64 `json:"same"`
	Added       int64 `json:"added"`
	Removed     int64 `json:"removed"`
	Expired     int64 `json:"expired"`
	Changed     int64 `json:"changed"`
	TTLChanged  int64 `json:"ttl_changed"`
	NotCompared int64 `json:"not_compared"`
	Unknown     int64 `json:"unknown,omitempty"`

	Examples []Difference `json:"examples,omitempty"` // by outcome
}

// Of returns the count of an outcome.
func (c *Counts) Of(o Outcome) *int64 {
	return [...]*int64{&c.Removed, &c.Changed, &c.TTLChanged, &c.Added, &c.NotCompared, &c.Expired, &c.Unknown, &c.Same}[o]
}

// Differing returns how many keys differ, or as modules' values may. Keys that expired do not.
func (c *Counts) Differing() int64 {
	return c.Removed + c.Changed + c.TTLChanged + c.Added + c.NotCompared
}

// Compared is the result of comparing all keys.
type Compared struct {
	// Identical says that both sides are whole, and that every key is the same or has expired.
	// A filter that passes no key proves nothing, so it gives false.
	Identical      bool  `json:"identical"`
	TTLToleranceMs int64 `json:"ttl_tolerance_ms"`
	// Repeated counts the keys of names that one side holds more than once.
	Repeated int64 `json:"repeated,omitempty"`
	Counts
}

// A Difference is a key that is not the same on both sides. Figures that a side lacks are nil.
type Difference struct {
	Change     Outcome      `json:"change"`
	DB         int          `json:"db"`
	Key        keyname.Text `json:"key"`
	KeyHex     string       `json:"key_hex,omitempty"` // if the name is not UTF-8
	KeyCut     bool         `json:"key_cut,omitempty"` // an example has only the start of a long name
	Pattern    keyname.Text `json:"pattern"`
	Type       string       `json:"type"`                  // on the newer side, if the key is there
	TypeBefore string       `json:"type_before,omitempty"` // if that was another
	Reason     string       `json:"reason,omitempty"`

	ElementsBefore  *int64 `json:"elements_before,omitempty"`
	ElementsAfter   *int64 `json:"elements_after,omitempty"`
	ExpiresMsBefore *int64 `json:"expires_ms_before,omitempty"`
	ExpiresMsAfter  *int64 `json:"expires_ms_after,omitempty"`
}

func textAndHex(name string) (_ keyname.Text, asHex string) {
	if !utf8.ValidString(name) {
		asHex = hex.EncodeToString([]byte(name))
	}
	return keyname.Text(name), asHex
}

func (p *pair) difference(family keyname.Text, longest int) Difference {
	d := Difference{Change: p.outcome, DB: p.db, Pattern: family, Reason: p.reason, Type: cmp.Or(p.after, p.before).TypeName(), KeyCut: len(p.name) > longest}
	if d.Key, d.KeyHex = textAndHex(string(lists.Head(p.name, longest))); p.reason == ReasonType {
		d.TypeBefore = p.before.TypeName()
	}
	figures := func(k *keyjoin.Key) (elements, expiresMs *int64) {
		if k != nil && k.Elements != summary.Absent {
			elements = new(k.Elements)
		}
		if k != nil && k.HasExpiry {
			expiresMs = new(k.ExpiresMs)
		}
		return elements, expiresMs
	}
	d.ElementsBefore, d.ExpiresMsBefore = figures(p.before)
	d.ElementsAfter, d.ExpiresMsAfter = figures(p.after)
	return d
}

const leastExamples = 5

// A counter sums one worker's pairs by family.
type counter struct {
	namer, chosen *pattern.Namer // the second under a filter by family, whose names were learned from more keys
	families      map[string]*familyCounts
	other         familyCounts
	repeated      int64
	examples      int
	each          func(*Difference) error
	// infersSame spares most keys the search for their family: where the newer side's families are exact,
	// the keys that are the same are those that are left.
	infersSame bool
}

type familyCounts struct {
	name    keyname.Text
	keys    [outcomeCount]int64
	inNewer int64                 // of the keys counted
	first   [Unknown][]Difference // by name
}

func newCounter(d *Diff, examples int, each func(*Difference) error) *counter {
	c := &counter{
		namer: d.after.families.Namer(), families: map[string]*familyCounts{}, other: familyCounts{name: summary.OtherRow},
		examples: examples, each: each, infersSame: d.after.families.Exact && !slices.ContainsFunc(d.Patterns, func(row PatternChange) bool { return row.AfterAtMost > 0 }),
	}
	if settings := &d.after.Settings; len(settings.Filter.Families) > 0 && settings.Naming != nil {
		c.chosen = settings.Naming.Namer()
	}
	for _, row := range d.Patterns {
		if !row.Folded {
			c.families[string(row.Pattern)] = &familyCounts{name: row.Pattern}
		}
	}
	return c
}

func (c *counter) familyOf(name []byte) *familyCounts {
	if c.chosen != nil {
		name = c.namer.OfShape(c.chosen.Family(name))
	} else {
		name = c.namer.Family(name)
	}
	return cmp.Or(c.families[string(name)], &c.other)
}

func (c *counter) add(p *pair) error {
	if p.repeated {
		c.repeated++
	}
	if p.outcome == Same && c.infersSame {
		return nil
	}
	family := c.familyOf(p.name)
	if p.after != nil {
		family.inNewer++
	}
	if family.keys[p.outcome]++; p.outcome >= Unknown {
		return nil
	}
	first := &family.first[p.outcome]
	if len(*first) < c.examples || bytes.Compare(lists.Head(p.name, aggregate.LongestExample), []byte((*first)[c.examples-1].Key)) <= 0 {
		*first = firstByName(append(*first, p.difference(family.name, aggregate.LongestExample)), c.examples)
	}
	if c.each == nil {
		return nil
	}
	return c.each(new(p.difference(family.name, len(p.name))))
}

func firstByName(examples []Difference, n int) []Difference {
	slices.SortStableFunc(examples, func(a, b Difference) int { return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.DB, b.DB)) })
	return lists.Head(examples, n)
}

// sum adds up what the workers counted of a row.
func (d *Diff) sum(counters []*counter, row *PatternChange) *Counts {
	counts := new(Counts)
	if is := d.after.byName[string(row.Pattern)]; counters[0].infersSame && is != nil && !row.Folded {
		counts.Same = is.Stats.Keys
	}
	var parts []*familyCounts
	for _, c := range counters {
		family := &c.other
		if !row.Folded {
			family = c.families[string(row.Pattern)]
		}
		if parts = append(parts, family); c.infersSame {
			counts.Same -= family.inNewer
		}
	}
	for outcome := range outcomeCount {
		var examples []Difference
		for _, family := range parts {
			if *counts.Of(outcome) += family.keys[outcome]; outcome < Unknown {
				examples = append(examples, family.first[outcome]...)
			}
		}
		counts.Examples = append(counts.Examples, firstByName(examples, counters[0].examples)...)
	}
	return counts
}

func (d *Diff) setCompared(counters []*counter, tolerance time.Duration) {
	all := &Compared{TTLToleranceMs: tolerance.Milliseconds()}
	for _, c := range counters {
		all.Repeated += c.repeated
		if c.other.keys != [outcomeCount]int64{} && !slices.ContainsFunc(d.Patterns, func(row PatternChange) bool { return row.Folded }) {
			d.Patterns = ByGrowth(append(d.Patterns, otherRow(d.before, d.after)))
		}
	}
	for i := range d.Patterns {
		d.Patterns[i].Counts = d.sum(counters, &d.Patterns[i])
		for outcome := range outcomeCount {
			*all.Of(outcome) += *d.Patterns[i].Of(outcome)
		}
	}
	for outcome := range Unknown {
		all.Examples = append(all.Examples, d.examplesOf(outcome, max(counters[0].examples, 2*leastExamples))...)
	}
	all.Identical = d.Complete && all.Differing() == 0 && (d.Filter == "" || all.Same+all.Expired > 0)
	d.Compared, d.SizesOnly = all, false
	d.Notes = d.notes()
}

// examplesOf takes n examples from the families in turn, those with most such keys first.
func (d *Diff) examplesOf(outcome Outcome, n int) (examples []Difference) {
	rows := slices.DeleteFunc(slices.Clone(d.Patterns), func(row PatternChange) bool { return *row.Of(outcome) == 0 })
	slices.SortStableFunc(rows, func(a, b PatternChange) int { return cmp.Compare(*b.Of(outcome), *a.Of(outcome)) })
	for turn := range n {
		for _, row := range lists.Head(rows, n) {
			at := turn + slices.IndexFunc(row.Examples, func(e Difference) bool { return e.Change == outcome })
			if at < len(row.Examples) && row.Examples[at].Change == outcome && len(examples) < n {
				examples = append(examples, row.Examples[at])
			}
		}
	}
	return examples
}
