package trend

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
)

const (
	// nightSpan is how far apart the shards of one night can be saved.
	nightSpan = 6 * units.Hour
	// repeatSpan is how close two dumps of one server must be to count as the same backup.
	repeatSpan = units.Hour
	// trendFamilies is how many families of each input a History keeps.
	trendFamilies = 256
)

// A History collects the summaries of many nights, in any order. It keeps a
// few kilobytes of each, and only the oldest and the newest whole.
type History struct {
	parts          []part
	leftOut        []LeftOut
	oldest, newest *summary.Summary
	damaged        bool
	undatedDamage  []string // names
}

// A part is what is kept of one input: a night, or some of a night's shards.
type part struct {
	name     string
	savedAt  summary.Time
	sources  []summary.SourceSummary
	families []summary.NamedRow
	folded   bool // families is not the whole list
	damage   string
}

// LeftOut is an input that a [Trend] does not use.
type LeftOut struct {
	Name    string       `json:"name"`
	SavedAt summary.Time `json:"saved_at,omitempty"`
	Reason  string       `json:"reason"`
}

// Add adds a dump's or a report's summary. It fails if that was made with other settings than those before it.
func (h *History) Add(s *summary.Summary) error {
	s.DropSerials()
	p := part{name: s.Sources[0].Name, savedAt: s.SavedAt()}
	for _, source := range s.Sources {
		source.TopSlots, source.TopTags = nil, nil
		if p.sources = append(p.sources, source); source.Error != "" && p.damage == "" {
			p.name, p.damage, h.damaged = source.Name, "incomplete: "+source.Error, true
		}
	}
	if p.savedAt == 0 {
		h.leftOut = append(h.leftOut, LeftOut{Name: p.name, Reason: cmp.Or(p.damage, "it does not record when it was saved")})
		if p.damage != "" {
			h.undatedDamage = append(h.undatedDamage, p.name)
		}
		return nil
	}
	if p.damage == "" {
		if err := h.remember(s); err != nil {
			return err
		}
		families := s.Families()
		p.folded = !families.Exact || len(families.Rows) > trendFamilies
		for _, family := range lists.Head(families.Rows, trendFamilies) {
			p.families = append(p.families, summary.NamedRow{Name: keyname.Bytes(strings.Clone(family.Pattern)), Tally: family.Stats.Tally})
		}
	}
	h.parts = append(h.parts, p)
	return nil
}

func (h *History) remember(s *summary.Summary) error {
	if h.oldest == nil {
		h.oldest, h.newest = s, s
	}
	if err := h.newest.Comparable(s); err != nil {
		return err
	}
	order := func(a, b *summary.Summary) int {
		return cmp.Or(cmp.Compare(a.SavedAt(), b.SavedAt()), compareSources(a.Sources, b.Sources))
	}
	h.oldest, h.newest = slices.MinFunc([]*summary.Summary{h.oldest, s}, order), slices.MaxFunc([]*summary.Summary{h.newest, s}, order)
	return nil
}

// compareSources orders inputs of one moment, with the one of most dumps first.
func compareSources(a, b []summary.SourceSummary) int {
	return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a[0].Name, b[0].Name), cmp.Compare(a[0].CRC, b[0].CRC))
}

// A night is the parts that make up one snapshot.
type night []*part

// nights groups the parts by what they hold and when they were saved, since
// neither names nor folders tell the shards of a night from the nights of a server.
func (h *History) nights() (whole []night, leftOut []LeftOut) {
	slices.SortFunc(h.parts, func(a, b part) int {
		return cmp.Or(cmp.Compare(a.savedAt, b.savedAt), cmp.Compare(a.damage, b.damage), compareSources(a.sources, b.sources))
	})
	var all []night
	leftOut = append([]LeftOut{}, h.leftOut...)
	for i := range h.parts {
		p := &h.parts[i]
		if len(all) == 0 || p.savedAt-all[len(all)-1][0].savedAt > nightSpan {
			all = append(all, night{p})
			continue
		}
		current := &all[len(all)-1]
		switch at := slices.IndexFunc(*current, p.overlaps); {
		case at < 0:
			*current = append(*current, p)
		case p.savedAt-(*current)[at].savedAt < repeatSpan:
			reason := fmt.Sprintf("it holds the same keys as %s, which was saved within the hour", (*current)[at].name)
			leftOut = append(leftOut, LeftOut{p.name, p.savedAt, cmp.Or(p.damage, reason)})
		default:
			all = append(all, night{p})
		}
	}
	h.markGaps(all)
	for _, n := range all {
		if at := slices.IndexFunc(n, func(p *part) bool { return p.damage != "" }); at >= 0 {
			leftOut = append(leftOut, LeftOut{n[at].name, n[0].savedAt, n[at].damage})
		} else {
			whole = append(whole, n)
		}
	}
	slices.SortFunc(leftOut, func(a, b LeftOut) int {
		return cmp.Or(cmp.Compare(a.SavedAt, b.SavedAt), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Reason, b.Reason))
	})
	return whole, leftOut
}

// markGaps marks the nights that lack a shard because it was too damaged to
// tell its time. Its folder tells instead, if that holds one night only.
func (h *History) markGaps(nights []night) {
	byFolder := map[string][]int{}
	for i, n := range nights {
		for _, p := range n {
			byFolder[filepath.Dir(p.name)] = append(byFolder[filepath.Dir(p.name)], i)
		}
	}
	for _, name := range slices.Sorted(slices.Values(h.undatedDamage)) {
		if at := slices.Compact(slices.Clone(byFolder[filepath.Dir(name)])); len(at) == 1 && len(byFolder) > 1 {
			first := nights[at[0]][0]
			first.damage = cmp.Or(first.damage, "incomplete: its night lacks "+name)
		}
	}
}

// overlaps reports whether two parts hold data of one server.
func (p *part) overlaps(other *part) bool {
	for i := range p.sources {
		for j := range other.sources {
			a, b := &p.sources[i], &other.sources[j]
			if a.SameDataAs(b) != "" || a.Sample.Shared(b.Sample) >= 0.5 {
				return true
			}
		}
	}
	return false
}

// shards returns the night's dumps, fullest first.
func (n night) shards() (shards []*summary.Source) {
	for _, p := range n {
		for i := range p.sources {
			shards = append(shards, &p.sources[i].Source)
		}
	}
	slices.SortStableFunc(shards, func(a, b *summary.Source) int { return cmp.Compare(b.RestoreBytes, a.RestoreBytes) })
	return shards
}

func (n night) describe() Night {
	shards := n.shards()
	described := Night{SavedAt: n[0].savedAt, Dumps: len(shards), Fullest: shards[0].Name, FullestBytes: shards[0].RestoreBytes}
	for _, shard := range shards {
		described.Add(shard.Tally)
		described.RestoreBytes += shard.RestoreBytes
	}
	return described
}
