package pattern

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/keyname"
)

// How many distinct values make a position one of ids.
const (
	manyValues      = 48   // if most have few keys, or digits
	manySiblings    = 8    // if words stand on both sides
	manyBusyValues  = 256  // if they are words with many keys each
	bareFactor      = 4    // times as many if no word would be left in the family's name
	manyBesideIDs   = 5    // if the position holds learned ids under another ending
	manyLooseValues = 128  // if they do not even share what follows
	certainValues   = 1024 // beyond doubt, whatever other shards hold

	fewKeys      = 4
	minApartKeys = 16
	maxWords     = 48 // affixes or real words told apart at one position
	maxInner     = 16 // affixes after a separator, where first names look just like them
)

// An item is a shape being learned from. Its shape is rewritten as rules are found.
type item struct {
	shape   string
	keys    int64
	learned bool // whether a rule has rewritten it
}

// A learner finds rules by walking shapes segment by segment from the left.
// What it finds depends on the set of items, and not on their order.
type learner struct {
	rules []Rule
	// least is the number of values that a rule needs on top of the usual tests.
	least int
	// partial says that the items are not all the keys: more may follow, or some were folded.
	partial bool
	// plainOnly confines rules to whole shapes with no other id, where the number of keys plays no part.
	plainOnly bool
	limit     int // on the number of rules
}

// add keeps a rule, and reports whether it was allowed to.
func (l *learner) add(rule Rule) bool {
	if len(l.rules) >= l.limit || l.plainOnly && (rule.Open || hasID(string(rule.Before+rule.After))) {
		return false
	}
	l.rules = append(l.rules, rule)
	return true
}

// learn applies the known rules to items, then finds and applies more.
func (l *learner) learn(items []item) {
	work := make([]*item, len(items))
	for i := range items {
		work[i] = &items[i]
	}
	l.rules = slices.Clone(l.rules)
	for i := range l.rules {
		l.rules[i].raiseApart(work)
		rewrite(work, &l.rules[i])
	}
	if len(work) >= max(l.least, manyBesideIDs) {
		l.visit(work, 0)
	}
}

// raiseApart keeps a rule from sparing values that were only light when it was learned.
func (r *Rule) raiseApart(items []*item) {
	var spared []value
	for _, it := range items {
		if r.spares(it.shape, it.keys) {
			if _, ok := r.find(it.shape); ok {
				spared = append(spared, value{keys: it.keys})
			}
		}
	}
	if len(spared) > maxWords {
		r.Apart = apartKeys(sortedKeys(spared), false)
	}
}

func rewrite(items []*item, rule *Rule) {
	// Keys are summed by shape, since earlier rules may have made many items alike.
	var keys map[string]int64
	if rule.Apart > 0 {
		keys = map[string]int64{}
		for _, it := range items {
			if hasID(it.shape) && strings.HasPrefix(it.shape, string(rule.Before)) {
				keys[it.shape] += it.keys
			}
		}
	}
	for _, it := range items {
		if shape, ok := rule.apply(it.shape); ok && !rule.spares(it.shape, keys[it.shape]) {
			it.shape, it.learned = shape, true
		}
	}
}

// visit learns from items that share their first at bytes.
func (l *learner) visit(items []*item, at int) {
	segment := func(it *item) string { return it.shape[at:min(segmentEnd(it.shape, at)+1, len(it.shape))] }
	enough, before, first := max(l.least, manyBesideIDs), items[0].shape[:at], len(l.rules)
	groups := groupBy(items, segment)
	if len(groups) >= enough && l.learnSegment(items, at) {
		groups = groupBy(items, segment)
	}
	own := len(l.rules)
	for _, group := range groups {
		if text := segment(group[0]); len(group) >= enough && text != "" && isSeparator(text[len(text)-1]) {
			l.visit(group, at+len(text))
		}
	}
	if l.least > 0 || len(groups) < manyBesideIDs {
		return
	}
	if hasWord(before) {
		l.learnAcrossSiblings(items, at)
	}
	// Ids that were learned further on may have given the values here a context in common.
	if len(l.rules) > own {
		for i := first; i < own; i++ {
			rewrite(items, &l.rules[i])
		}
		l.learnSegment(items, at)
	}
}

// learnAcrossSiblings finds ids in the segment after the one at position at, where each
// value of that has too few to show it, as the codes in part:MAKER:CODE:eu have.
func (l *learner) learnAcrossSiblings(items []*item, at int) {
	next := func(it *item) int { return segmentEnd(it.shape, at) + 1 }
	items = slices.DeleteFunc(slices.Clone(items), func(it *item) bool { return next(it) >= len(it.shape) })
	for _, context := range groupBy(items, func(it *item) string { return it.shape[segmentEnd(it.shape, next(it)):] }) {
		siblings := groupBy(context, func(it *item) string { return it.shape[:next(it)] })
		if len(siblings) < manyBesideIDs || len(siblings) > maxRules {
			continue
		}
		pooled, ids := make([]*item, len(context)), int64(0)
		for i, it := range context {
			pooled[i] = &item{shape: it.shape[next(it):], keys: it.keys}
			if isID(pooled[i].shape[:segmentEnd(pooled[i].shape, 0)]) {
				ids += it.keys
			}
		}
		values := valuesAt(pooled, 0)
		if len(values) == 0 {
			continue
		}
		after, keys := pooled[0].shape[segmentEnd(pooled[0].shape, 0):], sortedKeys(values)
		many := len(values) >= manyValues && len(siblings) >= manySiblings && (keys[len(keys)/2] <= fewKeys || numbered(values))
		if !many && (len(values) < manyLabels || ids < minHostKeys || keys[len(keys)/2] > fewKeys || !numbered(values)) {
			continue
		}
		// A value that most siblings have is a word: the meta of each queue.
		rule := Rule{After: keyname.Bytes(after)}
		for _, v := range values {
			if 2*v.keys > int64(len(siblings)) && !numbered([]value{v}) {
				rule.Words = append(rule.Words, keyname.Bytes(v.text))
			}
		}
		for _, sibling := range siblings {
			if rule.Before = keyname.Bytes(sibling[0].shape[:next(sibling[0])]); l.add(rule) {
				rewrite(sibling, &rule)
			}
		}
	}
}

// learnSegment looks for ids in the segment that starts at position at, and
// reports whether it found any.
func (l *learner) learnSegment(items []*item, at int) bool {
	before, known := items[0].shape[:at], len(l.rules)
	contexts := groupBy(items, func(it *item) string { return following(it.shape, at) })
	slices.SortStableFunc(contexts, func(a, b []*item) int { return cmp.Compare(len(b), len(a)) })
	var loose []*item
	for _, context := range contexts {
		first := len(l.rules)
		if len(context) >= manyBesideIDs {
			after := following(context[0].shape, at)
			open := hasWord(after) && isSeparator(after[len(after)-1])
			l.learnValues(position{before, after, open}, valuesAt(context, at))
		}
		for i := first; i < len(l.rules); i++ {
			rewrite(context, &l.rules[i])
		}
		if first == len(l.rules) && len(context) < manyValues {
			loose = append(loose, context...)
		}
	}
	l.learnLoose(items, loose, at)
	return len(l.rules) > known
}

// following returns what comes after the segment at position at, through the
// next segment that has a word.
func following(shape string, at int) string {
	start := segmentEnd(shape, at)
	for end := start; end < len(shape); {
		next := segmentEnd(shape, end+1)
		if hasWord(shape[end:next]) {
			return shape[start:min(next+1, len(shape))]
		}
		end = next
	}
	return shape[start:]
}

// learnLoose finds ids that are followed by ids still to be learned, as in
// follow:alice:bob. Such items share no context with many others.
func (l *learner) learnLoose(items, loose []*item, at int) {
	before, needs := items[0].shape[:at], max(manyLooseValues, l.least)
	if at == 0 {
		if l.partial {
			return // the rule would claim every name that is not here
		}
		needs *= bareFactor
	}
	if len(loose) < needs {
		return
	}
	values := valuesAt(loose, at)
	if len(values) < needs {
		return
	}
	rule := Rule{Before: keyname.Bytes(before), Open: true, Apart: apartKeys(sortedKeys(values), !hasWord(before))}
	for _, v := range valuesAt(items, at) {
		if v.keys >= rule.Apart && len(rule.Words) < 4*maxWords {
			rule.Words = append(rule.Words, keyname.Bytes(v.text))
		}
	}
	if l.add(rule) {
		rewrite(items, &rule)
	}
}

// groupBy returns the elements that share each key, in the order of the keys.
func groupBy[T any](elements []T, key func(T) string) [][]T {
	type keyed struct {
		key     string
		element T
	}
	sorted := make([]keyed, len(elements))
	for i, element := range elements {
		sorted[i] = keyed{key(element), element}
	}
	slices.SortFunc(sorted, func(a, b keyed) int { return strings.Compare(a.key, b.key) })
	distinct := 1
	for i := 1; i < len(sorted); i++ {
		distinct += arith.OneIf(sorted[i].key != sorted[i-1].key)
	}
	flat, groups, start := make([]T, len(sorted)), make([][]T, 0, distinct), 0
	for i := range sorted {
		flat[i] = sorted[i].element
		if i+1 == len(sorted) || sorted[i+1].key != sorted[i].key {
			groups, start = append(groups, flat[start:i+1:i+1]), i+1
		}
	}
	return groups
}
