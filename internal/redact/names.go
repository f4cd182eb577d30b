package redact

import (
	"strconv"
	"strings"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/keyname"
)

// segmentEnds are the bytes that end a segment. Dots, dashes and underscores
// do not, so that an address or token is never judged in pieces.
const segmentEnds = ":/|{},; "

// A Redactor makes up names that hold only text which many keys share.
type Redactor struct {
	separators aggregate.Separators
	root       *sharedText
	words      map[string]bool // the segments that survive somewhere
	familyOf   func(name []byte) string
	madeUp     map[string]string      // by real name
	Real       map[string]string      // by made-up name
	tags       map[keyname.Bytes]bool // made up
}

// sharedText is a tree of the starts of names that many keys share. Each step
// is a segment, or a star for any of the rare ones, with the byte that ends it.
type sharedText struct{ next map[string]*sharedText }

// A Weighted is a family's pattern, or the rest of it, with its number of keys.
type Weighted struct {
	Pattern string
	Keys    int64
}

// New learns which text the families share. Only KeyName and Key call familyOf.
func New(separators aggregate.Separators, families []Weighted, familyOf func([]byte) string) *Redactor {
	r := &Redactor{
		separators: separators, words: map[string]bool{}, familyOf: familyOf, madeUp: map[string]string{}, Real: map[string]string{},
		tags: map[keyname.Bytes]bool{},
	}
	r.root = r.buildTree(families, 0)
	return r
}

// cut splits off the first segment of a text, and what ends it.
func (r *Redactor) cut(text string) (segment, end, rest string) {
	for i := range len(text) {
		length := arith.OneIf(strings.IndexByte(segmentEnds, text[i]) >= 0)
		for _, separator := range r.separators {
			if strings.HasPrefix(text[i:], separator) {
				length = max(length, len(separator))
			}
		}
		if length > 0 {
			return text[:i], text[i : i+length], text[i+length:]
		}
	}
	return text, "", ""
}

func (r *Redactor) buildTree(families []Weighted, depth int) *sharedText {
	const deepest = 32
	node := &sharedText{next: map[string]*sharedText{}}
	if depth == deepest {
		return node
	}
	type group struct {
		segment, end string
		keys         int64
		rests        []Weighted
	}
	var groups []*group
	byStep := map[string]*group{}
	groupOf := func(step, end string) *group {
		g := byStep[step]
		if g == nil {
			g = &group{segment: step[:len(step)-len(end)], end: end}
			byStep[step], groups = g, append(groups, g)
		}
		return g
	}
	for _, family := range families {
		if family.Pattern != "" {
			segment, end, rest := r.cut(family.Pattern)
			g := groupOf(family.Pattern[:len(segment)+len(end)], end)
			g.keys, g.rests = g.keys+family.Keys, append(g.rests, Weighted{rest, family.Keys})
		}
	}
	for _, g := range groups {
		if g.segment != "*" && (g.keys < aggregate.SharedBy || looksPersonal(g.segment)) {
			hidden := groupOf("*"+g.end, g.end)
			hidden.keys, hidden.rests = hidden.keys+g.keys, append(hidden.rests, g.rests...)
			delete(byStep, g.segment+g.end)
		}
	}
	for step, g := range byStep {
		if r.words[g.segment] = true; g.keys >= aggregate.SharedBy {
			node.next[step] = r.buildTree(g.rests, depth+1)
		}
	}
	return node
}

// looksPersonal picks out addresses and tokens, which one busy user can put in any number of names.
func looksPersonal(segment string) bool {
	const longestWord, mostDigits = 19, 3
	digits, run := 0, 0
	for _, c := range []byte(segment) {
		if run++; c == '_' || c == '-' || c == '.' || c == '*' {
			run = 0
		}
		if digits += arith.OneIf(c >= '0' && c <= '9'); run > longestWord || digits > mostDigits {
			return true
		}
	}
	return strings.Contains(segment, "@") || strings.Contains(segment, "%40")
}

// Stem returns a pattern with a star for each segment that few keys share.
func (r *Redactor) Stem(pattern string) string {
	var stem strings.Builder
	for node := r.root; pattern != ""; {
		segment, end, rest := r.cut(pattern)
		if node.next[segment+end] == nil {
			segment = "*"
		}
		if node, pattern = node.next[segment+end], rest; node == nil {
			return stem.String() + "*"
		}
		stem.WriteString(segment + end)
	}
	return stem.String()
}

// Survives reports whether all of a text is shared.
func (r *Redactor) Survives(text string) bool { return r.Stem(text) == text }

// Family returns a family's own name if that survives, and else a made-up one.
func (r *Redactor) Family(pattern string) string {
	if pattern == summary.OtherRow || r.Survives(pattern) {
		return pattern
	}
	return r.makeUp(pattern, pattern)
}

// KeyName returns a key's made-up name.
func (r *Redactor) KeyName(name []byte) string { return r.makeUp(string(name), r.familyOf(name)) }

// makeUp makes a name of what survives of a family and a serial number, the same each time.
func (r *Redactor) makeUp(name, family string) string {
	if r.madeUp[name] == "" {
		r.madeUp[name] = r.Stem(family) + aggregate.SerialMark + strconv.Itoa(len(r.Real)+1)
		r.Real[r.madeUp[name]] = name
	}
	return r.madeUp[name]
}

// tagIn makes up a hash tag that falls in a slot, since a tag's slot is worked out from its name.
func (r *Redactor) tagIn(slot int) keyname.Bytes {
	for serial := 1; ; serial++ {
		if tag := keyname.Bytes("*" + aggregate.SerialMark + "t" + strconv.Itoa(serial)); aggregate.SlotOfTag(tag) == slot && !r.tags[tag] {
			r.tags[tag] = true
			return tag
		}
	}
}
