package pattern

import (
	"slices"
	"strings"

	"github.com/rdblens/rdblens/keyname"
)

// This file judges whether the values that one position takes are ids.

// A value is the text that some items have at one position.
type value struct {
	text string
	keys int64
}

// A position is a place in a shape, known by the text around it.
type position struct {
	before, after string
	open          bool
}

func (p position) bare() bool { return !hasWord(p.before) && !hasWord(p.after) }

// learnValues adds rules for the values that one position takes.
func (l *learner) learnValues(p position, values []value) {
	if len(values) >= manyValues {
		values = l.learnStems(p, values)
		values = l.learnAffixed(p, values, leading)
		values = l.learnAffixed(p, values, trailing)
	}
	if len(values) < max(l.least, manyBesideIDs) {
		return
	}
	keys := sortedKeys(values)
	if len(values) < l.needs(p, values, keys[len(keys)/2]) {
		return
	}
	rule := Rule{Before: keyname.Bytes(p.before), After: keyname.Bytes(p.after), Open: p.open}
	if !hasWord(p.after) && !numbered(values) {
		rule.Apart = apartKeys(keys, p.bare())
	}
	if p.before == "" || !isSeparator(p.before[len(p.before)-1]) || p.bare() {
		rule.Stops = unusedPunctuation(values)
	}
	l.add(rule)
}

// needs returns the number of values that would make a position one of ids.
func (l *learner) needs(p position, values []value, medianKeys int64) int {
	needs := manyBusyValues
	switch {
	case hasWord(p.before) && hasPlainWord(p.after) && (medianKeys > fewKeys || !l.hasRuleAt(p.before)):
		return manySiblings
	case numbered(values):
		return manyValues
	case medianKeys > fewKeys:
		if p.open && medianKeys < manyValues {
			needs = manyValues // what follows may hold ids too, which only show when pooled
		}
	case p.before != "" && hasWord(p.after) && l.hasRuleAt(p.before):
		return manyBesideIDs
	case medianKeys == 1 && hasWord(p.before) && hasWord(p.after):
		return 2 * manySiblings // before a label such as v2
	default:
		needs = manyValues
	}
	if p.bare() {
		return needs * bareFactor
	}
	return needs
}

func (l *learner) hasRuleAt(before string) bool {
	return slices.ContainsFunc(l.rules, func(r Rule) bool { return string(r.Before) == before })
}

// numbered reports whether nearly all values are labels with a number, like tenant42.
func numbered(values []value) bool {
	count := 0
	for _, v := range values {
		if strings.ContainsAny(v.text, "0123456789") && !hasID(v.text) {
			count++
		}
	}
	return 10*count >= 9*len(values)
}

// apartKeys returns the number of keys from which a value is a real word among
// ids, given the keys of each value in order. The busiest of many users is the
// end of a slope, while a real word stands across a gap. Where no word would be
// left in the family's name, being well over the crowd is enough.
func apartKeys(keys []int64, bare bool) int64 {
	if bare {
		return max(minApartKeys, 16*keys[len(keys)/2], 4*keys[max(0, len(keys)-1-maxWords)])
	}
	i := max(1, len(keys)-maxWords)
	for i < len(keys) && keys[i] < max(minApartKeys, 8*keys[i-1]) {
		i++
	}
	return max(minApartKeys, 8*keys[i-1])
}

// unusedPunctuation returns the delimiters that too few of the values contain
// to be part of their ids.
func unusedPunctuation(values []value) (unused keyname.Bytes) {
	for _, delimiter := range []string{"-", ".", "/", "_"} {
		count := 0
		for _, v := range values {
			if strings.Contains(v.text, delimiter) {
				count++
			}
		}
		if count < max(manyBesideIDs, len(values)/100) {
			unused += keyname.Bytes(delimiter)
		}
	}
	return unused
}

// valuesAt returns the distinct texts of the segment at position at, in order.
func valuesAt(items []*item, at int) (values []value) {
	text := func(it *item) string { return it.shape[at:segmentEnd(it.shape, at)] }
	for _, group := range groupBy(items, text) {
		v := value{text: text(group[0])}
		for _, it := range group {
			v.keys += it.keys
		}
		if !isID(v.text) && v.text != "" {
			values = append(values, v)
		}
	}
	return values
}

func sortedKeys(values []value) []int64 {
	keys := make([]int64, len(values))
	for i, v := range values {
		keys[i] = v.keys
	}
	slices.Sort(keys)
	return keys
}
