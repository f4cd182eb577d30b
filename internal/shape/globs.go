package shape

import (
	"slices"
	"strings"

	"github.com/rdblens/rdblens/internal/glob"
)

// A globSet holds the user's own names for shapes.
type globSet struct {
	text    string       // all the globs, end to end
	byFirst [256][]entry // in order, those that a name with this first byte may match
	unlike  []string     // those that can be the shape of a name which does not match them
}

type entry struct {
	*glob.Glob
	start, end uint32 // in text
}

func newGlobSet(patterns []string) *globSet {
	if len(patterns) == 0 {
		return nil
	}
	set := &globSet{}
	for _, pattern := range patterns {
		g := entry{glob.Compile(pattern), uint32(len(set.text)), uint32(len(set.text) + len(pattern))}
		set.text += pattern
		for first := range set.byFirst {
			if g.MayStartWith(byte(first)) {
				set.byFirst[first] = append(set.byFirst[first], g)
			}
		}
		if strings.ContainsAny(pattern, `[\`) || strings.Contains(pattern, JavaMark) {
			set.unlike = append(set.unlike, pattern)
		}
	}
	return set
}

func (s *Shaper) applyGlobs(names []byte, bounds []uint32) {
	base := uint32(len(s.Text))
	s.Text = append(s.Text, s.globs.text...)
names:
	for i := range s.Items {
		name, first := names[bounds[i]:bounds[i+1]], byte(0)
		if len(name) > 0 {
			first = name[0]
		}
		for _, g := range s.globs.byFirst[first] {
			if g.Match(name) {
				s.Items[i].Start, s.Items[i].End, s.hidesColons = base+g.start, base+g.end, true
				continue names
			}
		}
		// The key a[bc] does not match the glob a[bc], and must not count under it.
		for s.globs.unlike != nil && slices.Contains(s.globs.unlike, string(s.At(i))) {
			s.replace(i, append(slices.Clip(s.At(i)), '*'))
		}
	}
}
