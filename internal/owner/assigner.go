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
	name    []byte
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
		globs[i], c.templates, c.numbers = string(rule.Glob), append(c.templates, t), append(c.numbers, number)
	}
	c.globs = glob.CompileList(globs)
	return (&Assigner{compiled: c}).Clone()
}

// Clone returns an Assigner for another goroutine. It is safe to call at any time.
func (a *Assigner) Clone() *Assigner {
	return &Assigner{compiled: a.compiled, matcher: a.globs.Matcher()}
}

// Fixed lists [Unowned], and then the owners that take nothing from key names.
func (a *Assigner) Fixed() []string { return a.fixed }

// Assign returns the position of a key's owner in [Assigner.Fixed]. If the
// owner comes from the key's name, it returns -1 and appends the owner to dst.
func (a *Assigner) Assign(dst, key []byte) (fixed int, _ []byte) {
	rule := a.matcher.First(key)
	if fixed = int(a.numbers[rule+1]); fixed >= 0 {
		return fixed, dst
	}
	t, start := &a.templates[rule], len(dst)
	a.starred = a.globs.Globs[rule].Starred(slices.Grow(a.starred[:0], t.needs)[:t.needs], key)
	for i, star := range t.stars {
		dst = append(append(dst, t.texts[i]...), a.starred[star]...)
	}
	switch dst = append(dst, t.texts[len(t.stars)]...); {
	case len(dst) == start, string(dst[start:]) == summary.Unowned:
		return 0, dst[:start]
	case len(dst)-start > longestName:
		const kept = longestName - 20 // the hash keeps such owners apart
		name := dst[start:]
		dst = fmt.Appendf(dst[:start], "%s…%016x", strings.ToValidUTF8(string(name[:kept]), ""), heavy.Hash(name))
	}
	return -1, dst
}

// Owner returns the owner of a key, valid until the next call.
func (a *Assigner) Owner(key []byte) []byte {
	var fixed int
	if fixed, a.name = a.Assign(a.name[:0], key); fixed >= 0 {
		a.name = append(a.name, a.fixed[fixed]...)
	}
	return a.name
}
