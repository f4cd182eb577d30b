package analyze

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/pattern"
	"github.com/rdblens/rdblens/internal/keyname"
)

// hidden stands in for a flag's value.
const hidden = "REDACTED"

// redactionNote explains made-up names.
func redactionNote() string {
	return fmt.Sprintf("Names are redacted: * stands for text that fewer than %d keys share, and a number such as #3 tells keys and families apart.", SharedBy)
}

// Redact replaces all text from key names that few keys share, and changes no
// figure. Keys and families stay apart under made-up names, so that the same
// findings follow; prefixes and hash tags that do not survive are folded.
func (s *Summary) Redact() {
	if !s.Redacted {
		s.redact()
	}
}

func (s *Summary) redact() *redactor {
	families := s.Families()
	var patterns []weighted
	for i := range families.Rows {
		patterns = append(patterns, weighted{families.Rows[i].Pattern, families.Rows[i].Stats.Keys})
	}
	r := newRedactor(string(s.Settings.Separator), patterns, families.OfName)

	s.Shapes = pattern.Snapshot[FamilyStats]{Rows: []pattern.Row[FamilyStats]{}, Other: families.Other, Bound: families.Bound}
	for _, family := range families.Rows {
		s.Shapes.Rows = append(s.Shapes.Rows, pattern.Row[FamilyStats]{Shape: keyname.Bytes(family.Pattern), Stats: family.Stats, Missed: family.Missed})
	}
	s.redactKeys(r)
	for i := range s.Shapes.Rows {
		row := &s.Shapes.Rows[i]
		if row.Stats.Keys == 1 && !r.survives(string(row.Shape)) { // it goes by the name of its key
			r.madeUp[string(row.Shape)] = r.key(row.Stats.LargestName)
		}
		row.Shape = keyname.Bytes(r.family(string(row.Shape)))
	}
	s.eachFamily(func(stats *FamilyStats) {
		if stats.Keys > 0 {
			stats.LargestName = exampleName(r.key(stats.LargestName))
		}
	})
	s.Deadlines = s.Deadlines.regrouped(r.family)
	for level := range s.Prefixes {
		s.Prefixes[level] = s.Prefixes[level].only(func(row NamedRow) bool { return row.Keys >= SharedBy && r.survives(string(row.Name)) })
	}
	s.redactTags(r)
	s.redactSamples()
	s.RedactErrors()
	s.Settings.Filter, s.Settings.Patterns, s.Redacted = s.Settings.Filter.redacted(), nil, true
	return r
}

func (s *Summary) redactKeys(r *redactor) {
	var keys []Key
	s.EachKey(func(k *Key) { keys = append(keys, *k) })
	for _, k := range ranking(byMemory).best(len(keys), keys) { // so that serial numbers go by size
		r.key(k.Name)
	}
	s.EachKey(r.redactKey)
	// The order of ties would show how the real names sort.
	s.Top, s.Longest = mergeByType(byMemory, s.Kept, s.Top, nil), mergeByType(byElements, s.Kept, s.Longest, nil)
	s.Hottest = ranking(byFreq).best(s.Kept, s.Hottest)
	s.Costliest = ranking(byTraffic).best(s.Kept, s.Costliest)
	s.Coldest = ranking(byIdle).best(s.Kept, s.Coldest)
}

func (r *redactor) redactKey(k *Key) {
	extra := k.Details()
	extra.Redacted, extra.NameCut = true, false
	k.Name, k.Extra = []byte(r.key(k.Name)), &extra
}

// redactTags folds the tags that do not survive, except those that may skew a slot, which get made-up names.
func (s *Summary) redactTags(r *redactor) {
	shown := map[keyname.Bytes]keyname.Bytes{}
	for _, row := range s.Tags.Rows {
		switch {
		case row.Keys < SharedBy:
		case r.words[string(row.Name)]:
			shown[row.Name] = row.Name
		case atLeast(row.Keys, s.Totals.Keys, 1) || atLeast(row.Memory, s.Totals.Memory, 1):
			shown[row.Name] = r.tagIn(slotOfTag(row.Name))
		}
	}
	redacted := func(tags Ranked) Ranked {
		tags = tags.only(func(row NamedRow) bool { return shown[row.Name] != "" })
		for i, row := range tags.Rows {
			tags.Rows[i].Name = shown[row.Name]
		}
		return tags.sorted()
	}
	s.Tags = redacted(s.Tags)
	for i := range s.Sources {
		s.Sources[i].TopTags = redacted(Ranked{Rows: s.Sources[i].TopTags}).Rows
	}
}

// only folds the rows that are not to be kept.
func (r Ranked) only(keep func(NamedRow) bool) Ranked {
	kept := []NamedRow{}
	for _, row := range r.Rows {
		if keep(row) {
			kept = append(kept, row)
		} else {
			r.Bound = max(r.Bound, row.Memory+row.Missed)
		}
	}
	r.Rows = kept
	return r
}

// redactSamples replaces the hashes of names, against which a guess could be
// tried, by their ranks, which still show what the dumps share.
func (s *Summary) redactSamples() {
	hashes := map[uint64]bool{}
	for i := range s.Sources {
		for _, hash := range s.Sources[i].Sample {
			hashes[hash] = true
		}
	}
	ordered := slices.Sorted(maps.Keys(hashes))
	for i := range s.Sources {
		ranks := NameSample{}
		for _, hash := range s.Sources[i].Sample {
			rank, _ := slices.BinarySearch(ordered, hash)
			ranks = append(ranks, uint64(rank))
		}
		s.Sources[i].Sample = ranks
	}
}

// RedactErrors takes the names of keys out of the sources' errors. It is part of Redact.
func (s *Summary) RedactErrors() {
	for i := range s.Sources {
		s.Sources[i].Error = withoutKeys(s.Sources[i].Error)
	}
}

func redactErrors(lists ...[]Source) {
	for _, sources := range lists {
		for i := range sources {
			sources[i].Error = withoutKeys(sources[i].Error)
		}
	}
}

// withoutKeys cuts the text of a parser.Error where it starts to name keys.
func withoutKeys(message string) string {
	message, _, _ = strings.Cut(message, ", in key ")
	message, _, _ = strings.Cut(message, "; last good key: ")
	return message
}

func (f Filter) redacted() Filter {
	f.Match = slices.Repeat([]keyname.Bytes{hidden}, len(f.Match))
	f.Exclude = slices.Repeat([]keyname.Bytes{hidden}, len(f.Exclude))
	f.Regex = slices.Repeat([]string{hidden}, len(f.Regex))
	return f
}

// redactedFamilies returns the families of a redacted summary, which are its
// shapes as they stand: made-up names must not be learned from.
func (s *Summary) redactedFamilies() *pattern.Families[FamilyStats] {
	families := pattern.NewTable[FamilyStats](pattern.Options{}).Families()
	families.Other, families.Bound, families.Exact = s.Shapes.Other, s.Shapes.Bound, s.Shapes.Other.Keys+s.Shapes.Bound == 0
	for _, row := range s.Shapes.Rows {
		families.Rows = append(families.Rows, pattern.Family[FamilyStats]{Pattern: string(row.Shape), Stats: row.Stats, Missed: row.Missed})
	}
	slices.SortStableFunc(families.Rows, func(a, b pattern.Family[FamilyStats]) int {
		return cmp.Or(cmp.Compare(b.Stats.Memory, a.Stats.Memory), cmp.Compare(a.Pattern, b.Pattern))
	})
	return families
}

// familyNamer returns what tells a key's family. A made-up name has a known one only as its largest key.
func (r *Report) familyNamer() func(name []byte) string {
	if !r.Redacted {
		return r.Families.OfName
	}
	byLargest := map[string]string{}
	for _, row := range r.Patterns {
		byLargest[string(row.LargestKey)] = string(row.Pattern)
	}
	return func(name []byte) string { return cmp.Or(byLargest[string(name)], OtherRow) }
}

// dropSerials readies a redacted summary to meet another, in which its serial numbers mean nothing.
func (s *Summary) dropSerials() {
	if !s.Redacted {
		return
	}
	type row = pattern.Row[FamilyStats]
	for i := range s.Shapes.Rows {
		s.Shapes.Rows[i].Shape = keyname.Bytes(withoutSerial(string(s.Shapes.Rows[i].Shape)))
	}
	s.Shapes.Rows = mergeRows(s.Shapes.Rows, nil, func(r *row) keyname.Bytes { return r.Shape }, func(to, from *row) {
		to.Stats.Merge(&from.Stats)
		to.Missed += from.Missed
	})
	s.Deadlines = s.Deadlines.regrouped(withoutSerial)
	for i := range s.Sources {
		s.Sources[i].Sample = NameSample{}
	}
}

// comparableIfRedacted returns an error if redaction keeps two summaries from being added or compared.
func (s *Summary) comparableIfRedacted(other *Summary) error {
	f := &s.Settings.Filter
	if s != other && (s.Redacted != other.Redacted || s.Redacted && len(f.Match)+len(f.Exclude)+len(f.Regex) > 0) {
		return fmt.Errorf("%s and %s cannot be matched up, since redaction has hidden names or filters; give the originals, with --redact",
			keyname.Display(s.Sources[0].Name), keyname.Display(other.Sources[0].Name))
	}
	return nil
}
