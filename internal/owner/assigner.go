package owner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/glob"
	"github.com/rdblens/rdblens/internal/heavy"
)

// longestName bounds the memory that owners take.
const longestName = 256

// An Assigner finds the owners of keys. It is not safe for concurrent use.
type Assigner struct {
	*compiled
	matcher *glob.Matcher
	starred [][]byte
	scratch Owners // for Owner
}

type compiled struct {
	globs     *glob.List
	templates []template
	fixed     []string // Unowned, and then each owner that the rules spell out
	numbers   []int32  // for no rule and then each: its owner's position in fixed, or -1
}

// NewAssigner takes rules that are valid.
func NewAssigner(r summary.OwnerRules) *Assigner {
	c := &compiled{fixed: []string{summary.Unowned}, numbers: []int32{0}}
	globs, numbers := make([]string, len(r)), map[string]int32{summary.Unowned: 0}
	for i, rule := range r {
		t := templateOf(&rule)
		number, known := numbers[rule.Owner]
		if t.stars != nil {
			number = -1
		} else if !known {
			number = int32(len(c.fixed))
			numbers[rule.Owner], c.fixed = number, append(c.fixed, rule.Owner)
		}
		globs[i], c.templates, c.numbers = rule.Glob, append(c.templates, t), append(c.numbers, number)
	}
	c.globs = glob.CompileList(globs)
	return (&Assigner{compiled: c}).Clone()
}

// Clone returns an Assigner for another goroutine. It is safe to call at any time.
func (a *Assigner) Clone() *Assigner {
	return &Assigner{compiled: a.compiled, matcher: a.globs.Matcher()}
}

// Fixed lists [summary.Unowned], and then the owners that take nothing from key names.
func (a *Assigner) Fixed() []string { return a.fixed }

// Owners are those of some keys.
type Owners struct {
	// Of has each key's owner: its position in [Assigner.Fixed] or, below 0, the complement of that in Items.
	Of    []int32
	Items []heavy.Item // the owners that come from key names, as parts of Names
	Names []byte
}

// Reset empties o, and keeps its memory.
func (o *Owners) Reset() { o.Of, o.Items, o.Names = o.Of[:0], o.Items[:0], o.Names[:0] }

// Assign appends the owners of keys whose first bytes are shared. Those are read once, and often decide the rule.
func (a *Assigner) Assign(to *Owners, keys [][]byte, shared int) {
	done := len(to.Of)
	rule, sure := a.matcher.FirstAfter(keys[0][:shared])
	if !sure {
		to.Of = a.matcher.FirstOfEach(to.Of, keys, shared)
		for i, rule := range to.Of[done:] {
			if to.Of[done+i] = a.numbers[rule+1]; to.Of[done+i] < 0 {
				to.Of[done+i] = a.addFromName(to, a.matchStars(int(rule), keys[i]))
			}
		}
		return
	}
	owner := a.numbers[rule+1]
	if owner < 0 {
		t := a.matchStars(rule, keys[0][:shared])
		if last := t.highestStar - 1; t.highestStar == a.globs.Globs[rule].Stars() { // the last star takes the rest of each key
			from := shared - len(a.starred[last])
			for _, key := range keys {
				a.starred[last] = key[from:]
				to.Of = append(to.Of, a.addFromName(to, t))
			}
			return
		}
		owner = a.addFromName(to, t)
	}
	for range keys {
		to.Of = append(to.Of, owner)
	}
}

// matchStars finds what the stars of a key's rule take.
func (a *Assigner) matchStars(rule int, key []byte) *template {
	t := &a.templates[rule]
	a.starred = a.globs.Globs[rule].Starred(slices.Grow(a.starred[:0], t.highestStar)[:t.highestStar], key)
	return t
}

// addFromName adds the owner that the stars give.
func (a *Assigner) addFromName(to *Owners, t *template) int32 {
	start, names := len(to.Names), to.Names
	for i, text := range t.texts {
		if text != "" {
			names = append(names, text...)
		}
		if i < len(t.stars) {
			names = append(names, a.starred[t.stars[i]]...)
		}
	}
	switch name := names[start:]; {
	case len(name) == 0, string(name) == summary.Unowned:
		return 0
	case len(name) > longestName:
		const kept = longestName - 20 // the hash keeps such owners apart
		names = fmt.Appendf(names[:start], "%s…%016x", strings.ToValidUTF8(string(name[:kept]), ""), heavy.Hash(name))
	}
	to.Names, to.Items = names, append(to.Items, heavy.Item{})
	item := &to.Items[len(to.Items)-1] // a literal would be built and then copied, which stalls
	item.Start, item.End = uint32(start), uint32(len(names))
	return ^int32(len(to.Items) - 1)
}

// Owner returns the owner of a key, valid until the next call.
func (a *Assigner) Owner(key []byte) []byte {
	rule := a.matcher.First(key)
	fixed := a.numbers[rule+1]
	if a.scratch.Reset(); fixed < 0 {
		fixed = a.addFromName(&a.scratch, a.matchStars(rule, key))
	}
	if fixed >= 0 {
		a.scratch.Names = append(a.scratch.Names, a.fixed[fixed]...)
	}
	return a.scratch.Names
}
