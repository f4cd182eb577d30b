package redact

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/filters"
	"github.com/rdblens/rdblens/internal/pattern"
	"github.com/rdblens/rdblens/keyname"
)

// hidden stands in for a flag's value.
const hidden = "REDACTED"

// Summary replaces all text from key names that few keys share, and changes no
// figure. Keys and families stay apart under made-up names, so that the same
// findings follow; prefixes and hash tags that do not survive are folded.
func Summary(s *aggregate.Summary) {
	if !s.Redacted {
		Names(s)
	}
}

// Names is [Summary] for one that is not yet redacted. It returns what made up the names.
func Names(s *aggregate.Summary) *Redactor {
	families, describer := s.Families(), s.Describer()
	var patterns []Weighted
	for i := range families.Rows {
		patterns = append(patterns, Weighted{families.Rows[i].Pattern, families.Rows[i].Stats.Keys})
	}
	r := New(aggregate.SeparatorsOf(&s.Settings), patterns, families.OfName)

	s.Shapes = pattern.Snapshot[aggregate.FamilyStats]{Version: s.Shapes.Version, Rows: []pattern.Row[aggregate.FamilyStats]{}, Other: families.Other, Bound: families.Bound}
	for _, family := range families.Rows {
		s.Shapes.Rows = append(s.Shapes.Rows, pattern.Row[aggregate.FamilyStats]{Shape: keyname.Bytes(family.Pattern), Stats: family.Stats, Missed: family.Missed})
	}
	redactKeys(s, r)
	for i := range s.Shapes.Rows {
		row := &s.Shapes.Rows[i]
		if row.Stats.Keys == 1 && !r.Survives(string(row.Shape)) { // it goes by the name of its key
			r.madeUp[string(row.Shape)] = r.KeyName(row.Stats.LargestName)
		}
		row.Shape = keyname.Bytes(r.Family(string(row.Shape)))
	}
	s.EachFamily(func(stats *aggregate.FamilyStats) {
		if stats.Sample = describer.Redact(stats.Sample); stats.Keys > 0 {
			stats.LargestName = aggregate.ExampleName(r.KeyName(stats.LargestName))
		}
	})
	s.Deadlines = s.Deadlines.Regrouped(r.Family)
	for level := range s.Prefixes {
		s.Prefixes[level] = s.Prefixes[level].Only(func(row summary.NamedRow) bool { return row.Keys >= aggregate.SharedBy && r.Survives(string(row.Name)) })
	}
	redactTags(s, r)
	redactOwners(s)
	redactSamples(s)
	redactIndexes(s, r)
	SourceErrors(s)
	s.Settings.Filter, s.Settings.Patterns, s.Redacted = Filter(s.Settings.Filter), nil, true
	return r
}

func redactKeys(s *aggregate.Summary, r *Redactor) {
	var keys []summary.Key
	s.EachKey(func(k *summary.Key) { keys = append(keys, *k) })
	for _, k := range aggregate.Ranking(aggregate.ByMemory).Best(len(keys), keys) { // so that serial numbers go by size
		r.KeyName(k.Name)
	}
	s.EachKey(r.Key)
	s.MergeKeys(new(aggregate.Summary)) // or the order of ties would show how the real names sort
}

// Key gives a key its made-up name.
func (r *Redactor) Key(k *summary.Key) {
	extra := k.Details()
	extra.Redacted, extra.NameCut = true, false
	k.Name, k.Extra = []byte(r.KeyName(k.Name)), &extra
}

// redactTags folds the tags that do not survive, except those that may skew a slot, which get made-up names.
func redactTags(s *aggregate.Summary, r *Redactor) {
	shown := map[keyname.Bytes]keyname.Bytes{}
	for _, row := range s.Tags.Rows {
		switch {
		case row.Keys < aggregate.SharedBy:
		case r.words[string(row.Name)]:
			shown[row.Name] = row.Name
		case arith.AtLeast(row.Keys, s.Totals.Keys, 1) || arith.AtLeast(row.Memory, s.Totals.Memory, 1):
			shown[row.Name] = r.tagIn(aggregate.SlotOfTag(row.Name))
		}
	}
	redacted := func(tags aggregate.Ranked) aggregate.Ranked {
		tags = tags.Only(func(row summary.NamedRow) bool { return shown[row.Name] != "" })
		for i, row := range tags.Rows {
			tags.Rows[i].Name = shown[row.Name]
		}
		return tags.Sorted()
	}
	s.Tags = redacted(s.Tags)
	for i := range s.Sources {
		s.Sources[i].TopTags = redacted(aggregate.Ranked{Rows: s.Sources[i].TopTags}).Rows
	}
}

// redactIndexes numbers the search indexes and their fields, and keeps the prefixes that many keys share.
func redactIndexes(s *aggregate.Summary, r *Redactor) {
	for i := range s.Indexes {
		index := &s.Indexes[i]
		index.Name = keyname.Bytes("index-" + strconv.Itoa(i+1))
		for j := range index.Fields {
			index.Fields[j].Name = keyname.Bytes("field-" + strconv.Itoa(j+1))
		}
		for j, prefix := range index.Prefixes {
			if prefix != "" && !r.Survives(string(prefix)) {
				index.Prefixes[j] = hidden
			}
		}
	}
}

// redactSamples replaces the hashes of names, against which a guess could be
// tried, by their ranks, which still show what the dumps share.
func redactSamples(s *aggregate.Summary) {
	hashes := map[uint64]bool{}
	for i := range s.Sources {
		for _, hash := range s.Sources[i].Sample {
			hashes[hash] = true
		}
	}
	ordered := slices.Sorted(maps.Keys(hashes))
	for i := range s.Sources {
		ranks := aggregate.NameSample{}
		for _, hash := range s.Sources[i].Sample {
			rank, _ := slices.BinarySearch(ordered, hash)
			ranks = append(ranks, uint64(rank))
		}
		s.Sources[i].Sample = ranks
	}
}

// Filter hides the parts of a filter that hold text from names.
func Filter(f summary.Filter) summary.Filter { return *filters.Hiding(&f, hidden) }

// SourceErrors takes the names of keys out of the sources' errors. It is part of [Summary].
func SourceErrors(s *aggregate.Summary) {
	for i := range s.Sources {
		s.Sources[i].Error = Error(s, i)
	}
}

// Sources returns the dumps of a summary, with no names of keys in their errors.
func Sources(s *aggregate.Summary) []summary.Source {
	sources := aggregate.SourcesOf(s)
	for i := range sources {
		sources[i].Error = Error(s, i)
	}
	return sources
}

// Error returns the error of one of a summary's sources, with no names of keys.
func Error(s *aggregate.Summary, source int) string {
	if failed := &s.Sources[source]; failed.Error != "" && !s.Redacted {
		return cmp.Or(failed.Cause, "it was not read to a verified end")
	}
	return s.Sources[source].Error
}
