package pattern

import (
	"slices"
	"strings"

	"github.com/rdblens/rdblens/keyname"
)

// A side is the end of a segment at which to look for a fixed word.
type side bool

const (
	leading  side = true  // cart_ in cart_alice_items
	trailing side = false // _items
)

// affix returns the word at this side of text with its delimiter, or "" if text is one word.
func (s side) affix(text string) string {
	for i := range len(text) - 1 {
		if s == leading && isPunctuation(text[i]) {
			return text[:i+1]
		}
		if at := len(text) - 1 - i; s == trailing && isPunctuation(text[at]) {
			return text[at:]
		}
	}
	return ""
}

// word returns an affix without its delimiter, and the delimiter.
func (s side) word(affix string) (string, byte) {
	if s == leading {
		return affix[:len(affix)-1], affix[len(affix)-1]
	}
	return affix[1:], affix[0]
}

// learnAffixed learns separately from each large group of values that share a
// word at one side, and returns the other values.
func (l *learner) learnAffixed(p position, values []value, s side) (others []value) {
	affixOf := func(v value) string { return s.affix(v.text) }
	var shared [][]value
	for _, group := range groupBy(values, affixOf) {
		if len(group) >= manyValues && affixOf(group[0]) != "" {
			shared = append(shared, group)
		} else {
			others = append(others, group...)
		}
	}
	fixed := fixedAffixes(p, values, shared, s)
	for _, group := range shared {
		affix := affixOf(group[0])
		if !slices.Contains(fixed, affix) {
			others = append(others, group...)
			continue
		}
		inner, cut := p, strings.TrimPrefix
		if s == leading {
			inner.before += affix
		} else {
			inner.after, cut = affix+inner.after, strings.TrimSuffix
		}
		for i := range group {
			group[i].text = cut(group[i].text, affix)
		}
		l.learnValues(inner, group)
	}
	return others
}

// fixedAffixes picks the affixes that are structure, unlike the john. of user
// names and the the- of slugs.
func fixedAffixes(p position, values []value, shared [][]value, s side) (fixed []string) {
	if len(shared) == 0 {
		return nil
	}
	// A word that is often found at the other side too is just vocabulary.
	opposite, covered := map[string]int{}, 0
	for _, v := range values {
		if affix := (!s).affix(v.text); affix != "" {
			word, _ := (!s).word(affix)
			opposite[word]++
		}
	}
	for _, group := range shared {
		covered += len(group)
	}
	for _, group := range shared {
		affix := s.affix(group[0].text)
		word, delimiter := s.word(affix)
		few := len(shared) <= maxInner && 5*covered >= 4*len(values)
		if delimiter == '/' || s == leading && p.before == "" {
			few = len(shared) <= maxWords
		}
		switch {
		case word == "*" && isOneOf(delimiter, "-._"):
			continue // ids joined like this are one id
		case len(group) == len(values):
		case !hasWord(word) && delimiter != '/', 4*opposite[word] > len(group):
			continue
		case !few && 4*len(group) < len(values):
			continue
		}
		fixed = append(fixed, affix)
	}
	return fixed
}

// learnStems learns from values such as user7, to match the user* that the
// rules make of user7000, and returns the other values.
func (l *learner) learnStems(p position, values []value) (others []value) {
	stem := func(v value) string { return stemOf(strings.TrimSuffix(v.text, "*")) }
	var shared [][]value
	others = make([]value, 0, len(values))
	for _, group := range groupBy(values, stem) {
		if len(group) >= manySiblings && isWord(stem(group[0])) {
			shared = append(shared, group)
		} else {
			others = append(others, group...)
		}
	}
	// Among other ids, such stems are those of user names. Whole names have no others beside them.
	if len(shared) > maxWords || p != (position{}) && (len(shared) > maxInner || 5*len(others) > len(values)) {
		return values
	}
	for _, group := range shared {
		if len(group) >= l.least {
			l.add(Rule{Before: keyname.Bytes(p.before + stem(group[0])), After: keyname.Bytes(p.after), Open: p.open})
		}
	}
	return others
}
