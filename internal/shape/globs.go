package shape

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/glob"
	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/internal/lists"
)

// A globSet holds the user's own names for families.
type globSet struct {
	globs   []*glob.Glob
	byFirst [256][]uint32 // in order, the globs that a name with this first byte may match
	unlike  []string      // those that can be the shape of a name which does not match them
}

func newGlobSet(patterns []string) *globSet {
	if len(patterns) == 0 {
		return nil
	}
	set := &globSet{}
	for number, pattern := range patterns {
		g := glob.Compile(pattern)
		set.globs = append(set.globs, g)
		for first := range set.byFirst {
			if g.MayStartWith(byte(first)) {
				set.byFirst[first] = append(set.byFirst[first], uint32(number))
			}
		}
		if strings.ContainsAny(pattern, `[\`) || strings.Contains(pattern, JavaMark) {
			set.unlike = append(set.unlike, pattern)
		}
	}
	return set
}

// addGlobs adds the globs to Text, and leaves every name unmatched.
func (s *Shaper) addGlobs() {
	s.globTexts = append(s.globTexts[:0], heavy.Item{})
	for _, g := range s.globs.globs {
		start := len(s.Text)
		s.Text = append(s.Text, g.String()...)
		s.globTexts = append(s.globTexts, heavy.Item{Start: uint32(start), End: uint32(len(s.Text))})
	}
	s.matched = lists.Resized(s.matched, len(s.Items))
}

// match finds the glob of name i, and reports whether that changes its shape.
func (s *Shaper) match(i int, name []byte) (changed bool) {
	s.matched[i] = s.globs.first(name)
	// The key a[bc] does not match the glob a[bc], and must not count under it.
	for s.globs.unlike != nil && s.matched[i] == 0 && slices.Contains(s.globs.unlike, string(s.At(i))) {
		s.replace(i, append(slices.Clip(s.At(i)), '*'))
		changed = true
	}
	return changed || s.matched[i] > 0
}

// first returns the number of the first glob that matches a name, from 1, or else 0.
func (set *globSet) first(name []byte) uint32 {
	var start byte
	if len(name) > 0 {
		start = name[0]
	}
	for _, number := range set.byFirst[start] {
		if set.globs[number].Match(name) {
			return number + 1
		}
	}
	return 0
}

// undecided is what ofShape returns if it depends on the name.
const undecided = math.MaxUint32

// ofShape is first for all the names with a shape.
func (set *globSet) ofShape(shape []byte) uint32 {
	if len(shape) == 0 || shape[0] == '*' || set.unlike != nil {
		return undecided
	}
	for _, number := range set.byFirst[shape[0]] {
		if g := set.globs[number]; g.Covers(shape) {
			return number + 1
		} else if g.MayMatchAfter(shape[:Fixed(shape)]) {
			return undecided
		}
	}
	return 0
}

// Group is [Shaper.Shape] that also groups the names: by the shape that they would have without globs, and by
// the glob that they match. So the names of a group have all in common that its text shows, until [Shaper.ApplyGlobs].
func (s *Shaper) Group(names []byte, bounds []uint32, groups *heavy.Groups) {
	s.replaceIDs(names, bounds)
	if groups.Find(s.Text, s.Items); s.globs == nil {
		return
	}
	s.addGlobs()
	s.globOfGroup, s.asked = s.globOfGroup[:0], lists.Resized(s.asked, len(s.Items))
	for i := range groups.Items {
		number, shape := uint32(undecided), s.textOf(&groups.Items[i])
		if !s.HasJava() || !bytes.Contains(shape, []byte(JavaMark)) {
			number = s.globs.ofShape(shape)
		}
		s.globOfGroup = append(s.globOfGroup, number)
	}
	for i, group := range groups.Of {
		s.matched[i] = s.globOfGroup[group]
		s.asked[i] = uint32(arith.OneIf(s.matched[i] == undecided))
	}
	regroup := false
	for _, i := range lists.Marked(s.asked) {
		if item := &s.Items[i]; s.match(int(i), names[bounds[i]:bounds[i+1]]) {
			if item.Hash, regroup = item.Hash+uint64(s.matched[i]), true; s.matched[i] == 0 {
				item.Hash = heavy.Hash(s.At(int(i)))
			}
		}
	}
	if regroup {
		groups.FindHashed(s.Items)
	}
}

// ApplyGlobs gives each group whose names match a glob the text and hash of that. It needs any one name of each group.
func (s *Shaper) ApplyGlobs(groups *heavy.Groups, member func(group int) int) {
	if s.globs == nil {
		return
	}
	heavy.HashAll(s.Text, s.globTexts)
	for i := range groups.Items {
		if number := s.matched[member(i)]; number > 0 {
			group, text := &groups.Items[i], &s.globTexts[number]
			group.Start, group.End, group.Hash = text.Start, text.End, text.Hash
		}
	}
}
