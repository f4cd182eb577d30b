package trend

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/redact"
	"github.com/rdblens/rdblens/keyname"
)

// keptFamilies is how many families of each input a History keeps.
const keptFamilies = 256

// A History collects the summaries of many nights, in any order. It keeps a
// few kilobytes of each, and only the oldest and the newest whole.
type History struct {
	// Window, if set, is how far apart the shards of one night are saved. By default the save times tell.
	Window time.Duration

	inputs         []*input
	undated        []*input
	oldest, newest *analyze.Summary
	redacted       map[string]string    // the form of each input's damage that names no key
	ownerRules     []summary.OwnerRules // each distinct list
}

// An input is what is kept of one dump or report: a night, or some of a night's shards.
type input struct {
	name     string
	savedAt  summary.Time // of its newest dump, since another may be stale
	dumps    []*dump      // those that are whole
	slots    slotSet
	families []summary.NamedRow
	folded   bool // families is not the whole list
	owners   *inputOwners
	damage   string
}

// A dump is one shard on one night.
type dump struct {
	aggregate.SourceSummary
	recognized bool   // a dump of another time has its keys or replication id
	copies     int    // of the same file among the inputs
	roughTypes string // sizes compare only between dumps that have the same
}

// Add adds a dump's or a report's summary. It fails if that counts other keys, or names them otherwise, than those before it.
func (h *History) Add(s *analyze.Summary) error {
	s.DropSerials()
	in := &input{name: s.Sources[0].Name, savedAt: lastSave(s), slots: newSlotSet(s.Slots)}
	for i, source := range s.Sources {
		switch source.TopSlots, source.TopTags = nil, nil; {
		case source.Error == "":
			source.SavedAt = cmp.Or(source.SavedAt, in.savedAt)
			in.dumps = append(in.dumps, &dump{SourceSummary: source, roughTypes: strings.Join(s.RoughTypes(), ", ")})
		case in.damage == "":
			in.name, in.damage = source.Name, "incomplete: "+source.Error
			if h.redacted == nil {
				h.redacted = map[string]string{}
			}
			h.redacted[in.damage] = "incomplete: " + redact.Error(s, i)
		}
	}
	if in.savedAt == 0 {
		h.undated = append(h.undated, in)
		return nil
	}
	if len(in.dumps) > 0 {
		if err := h.keepOldestAndNewest(s); err != nil {
			return err
		}
		in.owners = h.keepOwners(s)
		families := s.Families()
		in.folded = !families.Exact || len(families.Rows) > keptFamilies
		for _, family := range lists.Head(families.Rows, keptFamilies) {
			in.families = append(in.families, summary.NamedRow{Name: keyname.Bytes(strings.Clone(family.Pattern)), Tally: family.Stats.Tally})
		}
	}
	h.inputs = append(h.inputs, in)
	return nil
}

func lastSave(s *analyze.Summary) summary.Time {
	return slices.MaxFunc(s.Sources, func(a, b aggregate.SourceSummary) int { return cmp.Compare(a.SavedAt, b.SavedAt) }).SavedAt
}

// keepOldestAndNewest fails for a summary that cannot be compared with the others.
func (h *History) keepOldestAndNewest(s *analyze.Summary) error {
	if h.oldest == nil {
		h.oldest, h.newest = s, s
		return nil
	}
	// Configurations and limits change over the months. At most they put a step in the sizes.
	alike := *s
	alike.Settings = h.newest.Settings
	alike.Settings.Filter, alike.Settings.Patterns = s.Settings.Filter, s.Settings.Patterns
	alike.Settings.Owners = s.Settings.Owners
	if err := h.newest.Comparable(&alike); err != nil {
		return err
	}
	order := func(a, b *analyze.Summary) int {
		return cmp.Or(cmp.Compare(lastSave(a), lastSave(b)), cmp.Compare(len(b.Sources), len(a.Sources)),
			cmp.Compare(a.Sources[0].Name, b.Sources[0].Name), cmp.Compare(a.Sources[0].CRC, b.Sources[0].CRC))
	}
	h.oldest, h.newest = slices.MinFunc([]*analyze.Summary{h.oldest, s}, order), slices.MaxFunc([]*analyze.Summary{h.newest, s}, order)
	return nil
}

func (in *input) damaged() bool { return in.damage != "" }

func compareInputs(a, b *input) int {
	return cmp.Or(cmp.Compare(a.savedAt, b.savedAt), cmp.Compare(a.damage, b.damage), cmp.Compare(len(b.dumps), len(a.dumps)), cmp.Compare(a.name, b.name),
		slices.CompareFunc(a.dumps, b.dumps, func(a, b *dump) int { return cmp.Compare(a.CRC, b.CRC) }))
}
