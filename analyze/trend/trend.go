package trend

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/rdblens/rdblens/analyze/diff"
	"github.com/rdblens/rdblens/analyze/pattern"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
)

// What a [Trend] foresees.
const (
	OutlookFilling     = "filling"
	OutlookFull        = "already-full"
	OutlookNoGrowth    = "no-growth"
	OutlookShort       = "too-little-history"
	OutlookNoMaxMemory = "no-maxmemory"
)

const (
	fewestNights = 3
	shortestSpan = units.Day + units.Day/2 // three nightly backups, one of them late
	farthestDate = 100 * units.Year
	recentNights = 7
)

// A Trend is the growth of a server or cluster over many nights.
type Trend struct {
	Complete    bool   `json:"complete"` // no input was damaged
	Redacted    bool   `json:"redacted,omitempty"`
	Filter      string `json:"filter,omitempty"`
	BytesPerDay *int64 `json:"bytes_per_day,omitempty"` // of memory; nil with too little history

	Outlook   string       `json:"outlook"`
	Message   string       `json:"message"` // the outlook as a sentence
	MaxMemory int64        `json:"maxmemory,omitempty"`
	FullAt    summary.Time `json:"full_at,omitempty"`
	// Shard is the line that the outlook rests on; nil with too little history.
	Shard *ShardTrend `json:"shard,omitempty"`

	Patterns []PatternTrend `json:"patterns"` // fastest growth first
	Nights   []Night        `json:"nights"`   // oldest first
	LeftOut  []LeftOut      `json:"left_out"`
	Notes    []string       `json:"notes"`

	settings summary.Settings
}

// A Night is one snapshot of a [Trend].
type Night struct {
	SavedAt summary.Time `json:"saved_at"`
	Dumps   int          `json:"dumps"`
	summary.Tally
	RestoreBytes int64  `json:"restore_bytes"`
	Fullest      string `json:"fullest"` // the dump with the largest restore total
	FullestBytes int64  `json:"fullest_restore_bytes"`
}

// A PatternTrend is the growth of one family of keys.
type PatternTrend struct {
	Pattern       keyname.Text `json:"pattern"`
	BytesPerDay   int64        `json:"bytes_per_day"`
	summary.Tally              // on the last night that knows it
}

// Bytes implements [Changer].
func (p PatternTrend) Bytes() int64 { return p.BytesPerDay }

// Trend fits lines to the nights. A maxMemory of 0 stands for that of the
// configuration that the newest night was sized for, if any.
func (h *History) Trend(maxMemory int64) *Trend {
	nights, leftOut := h.nights()
	t := &Trend{Complete: !h.damaged, MaxMemory: maxMemory, Patterns: []PatternTrend{}, Nights: []Night{}, LeftOut: leftOut, Notes: []string{}}
	var total series
	for _, n := range nights {
		described := n.describe()
		t.Nights, total = append(t.Nights, described), append(total, point{described.SavedAt, described.Memory})
	}
	if h.newest != nil {
		t.settings, t.Redacted = h.newest.Settings, h.newest.Redacted
		t.Filter, t.Notes = h.newest.Settings.Filter.String(), h.newest.SourceNotes()
		if config := h.newest.Settings.Sizing.Config; config != nil {
			t.MaxMemory = cmp.Or(maxMemory, config.MaxMemory)
		}
	}
	if total.shortfall() == "" {
		t.BytesPerDay, t.Patterns = new(rounded(total.perDay())), h.patternTrends(nights)
		t.noteChanges(total, h)
	}
	t.forecast(nights)
	return t
}

// shortfall says why a series is too short to fit a line to, or returns "".
func (s series) shortfall() string {
	if len(s) < fewestNights {
		return fmt.Sprintf("%s, and it takes %d", units.Of(int64(len(s)), "whole night"), fewestNights)
	}
	if span := int64(s[len(s)-1].at - s[0].at); span < shortestSpan {
		return fmt.Sprintf("the snapshots span %s, and it takes %s", units.Span(span), units.Span(shortestSpan))
	}
	return ""
}

func (t *Trend) noteChanges(total series, h *History) {
	recent, overall := total.last(recentNights), total.perDay()
	// Over the recent nights, the extra growth must come to a twentieth of the whole.
	if pace := recent.perDay(); pace > 2*overall && pace > 0 &&
		20*(pace-overall)*recent[0].daysUntil(recent[len(recent)-1]) > float64(recent[0].bytes) {
		t.Notes = append(t.Notes, fmt.Sprintf("Growth has sped up: the last %d nights gained %s a day. For a forecast at that pace, give only those.",
			len(recent), units.Size(rounded(pace))))
	}
	if !slices.Equal(h.oldest.Models(), h.newest.Models()) {
		t.Notes = append(t.Notes, "The first and last nights are sized for different releases, which changes memory by itself.")
	}
	if t.Filter != "" {
		t.Notes = append(t.Notes, "Only keys that pass the filters count, so the whole server is fuller than this.")
	}
}

func (h *History) patternTrends(nights []night) []PatternTrend {
	// The first and last nights name the families of all.
	naming, names := pattern.Align[summary.FamilyStats](h.oldest.Shapes, h.newest.Shapes)[1], map[keyname.Bytes]string{}
	tallies, seen := make([]map[string]summary.Tally, len(nights)), map[string]bool{}
	for i, n := range nights {
		tallies[i] = map[string]summary.Tally{}
		for _, p := range n {
			for _, row := range p.families {
				name, known := names[row.Name]
				if !known {
					name = naming.Of(string(row.Name))
					names[row.Name], seen[name] = name, true
				}
				row.Add(tallies[i][name])
				tallies[i][name] = row.Tally
			}
		}
	}
	rows := []PatternTrend{}
	for _, name := range slices.Sorted(maps.Keys(seen)) {
		row, family, present := PatternTrend{Pattern: keyname.Text(name)}, series{}, 0
		for i, n := range nights {
			// A family that is not among a night's largest has an unknown size there, not none.
			if tally, listed := tallies[i][name]; listed || !slices.ContainsFunc(n, func(p *part) bool { return p.folded }) {
				row.Tally, family, present = tally, append(family, point{n[0].savedAt, tally.Memory}), present+arith.OneIf(listed)
			}
		}
		if family.shortfall() == "" && (present > 1 || row.Keys > 0) {
			row.BytesPerDay = rounded(family.perDay())
			rows = append(rows, row)
		}
	}
	return diff.ByGrowth(rows)
}
