package trend

import (
	"cmp"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/filters"
	"github.com/rdblens/rdblens/internal/units"
)

// A Trend is the growth of a server or cluster over many nights.
type Trend struct {
	Complete    bool   `json:"complete"` // no input was damaged
	Redacted    bool   `json:"redacted,omitempty"`
	Filter      string `json:"filter,omitempty"`
	BytesPerDay *int64 `json:"bytes_per_day,omitempty"` // of all keys' memory, lately; nil with too little history

	Outlook   string       `json:"outlook"`
	Message   string       `json:"message"` // the outlook in words
	MaxMemory int64        `json:"maxmemory,omitempty"`
	FullAt    summary.Time `json:"full_at,omitempty"`
	// Shard is the first of Shards, on which the outlook rests; nil with too little history.
	Shard  *ShardTrend   `json:"shard,omitempty"`
	Shards []*ShardTrend `json:"shards"` // the first to fill first, and then the fullest
	Stale  []StaleShard  `json:"stale"`
	Chart  *Chart        `json:"chart,omitempty"` // nil without a whole dump

	Patterns []PatternTrend `json:"patterns"` // fastest growth first
	Owners   []OwnerTrend   `json:"owners,omitempty"`
	Nights   []Night        `json:"nights"` // oldest first
	LeftOut  []LeftOut      `json:"left_out"`
	Notes    []string       `json:"notes"`

	settings summary.Settings
	lastSave summary.Time
	redacted map[string]string // see History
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

// Trend fits lines to the nights. A maxMemory of 0 stands for that of the
// configuration that the newest night was sized for, if any.
func (h *History) Trend(maxMemory int64) *Trend {
	nights, copies := h.nights()
	whole, damaged := h.wholeNights(nights)
	t := &Trend{
		Complete: !slices.ContainsFunc(slices.Concat(h.inputs, h.undated), (*input).damaged), MaxMemory: maxMemory,
		Shards: []*ShardTrend{}, Stale: []StaleShard{}, Patterns: []PatternTrend{}, Nights: []Night{}, Notes: []string{},
		LeftOut: append(append([]LeftOut{}, copies...), damaged...), redacted: h.redacted,
	}
	slices.SortFunc(t.LeftOut, func(a, b LeftOut) int {
		return cmp.Or(cmp.Compare(a.SavedAt, b.SavedAt), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Reason, b.Reason))
	})
	if h.newest != nil {
		t.settings, t.Redacted = h.newest.Settings, h.newest.Redacted
		t.Filter, t.Notes = filters.Describe(&h.newest.Settings.Filter), h.newest.SourceNotes()
		if config := h.newest.Settings.Sizing.Config; config != nil {
			t.MaxMemory = cmp.Or(maxMemory, config.MaxMemory)
		}
	}
	var total series
	var alike []night
	for _, n := range whole {
		described := n.describe()
		if t.Nights = append(t.Nights, described); n.sizedLike(whole[len(whole)-1]) {
			alike, total = append(alike, n), append(total, Point{described.SavedAt, described.Memory})
		}
	}
	if len(alike) < len(whole) {
		t.Notes = append(t.Notes, "The reports do not all size the same data alike. The growth of sizes leaves out "+
			units.Of(int64(len(whole)-len(alike)), "night")+" for that; used-mem is not affected.")
	}
	if total.whyTooShort() == "" {
		t.BytesPerDay, t.Patterns = new(rounded(total.fit().perDay)), h.patternTrends(alike)
		owners, notes := h.ownerTrends(alike)
		t.Owners, t.Notes = owners, append(t.Notes, notes...)
	}
	t.forecast(nights)
	if t.Shard != nil && t.Shard.Figure == FigureRestore && t.Filter != "" {
		t.Notes = append(t.Notes, "Only keys that pass the filters count, so the whole server is fuller than this.")
	}
	return t
}

// sizedLike reports whether a change in size between two nights is one of the data or the server, and not of rdblens.
func (n night) sizedLike(other night) bool {
	others := other.dumps()
	return n.roughTypes() == other.roughTypes() && !slices.ContainsFunc(n.dumps(), func(d *dump) bool {
		return !slices.ContainsFunc(others, func(o *dump) bool { return !d.Model.Disagrees(&o.Model) })
	})
}

func (n night) roughTypes() (types string) {
	for _, d := range n.dumps() {
		types = max(types, d.roughTypes)
	}
	return types
}

func (n night) describe() Night {
	dumps := n.dumps()
	fullest := slices.MaxFunc(dumps, func(a, b *dump) int { return cmp.Compare(a.RestoreBytes, b.RestoreBytes) })
	described := Night{SavedAt: n.savedAt(), Dumps: len(dumps), Fullest: fullest.Name, FullestBytes: fullest.RestoreBytes}
	for _, d := range dumps {
		described.Add(d.Tally)
		described.RestoreBytes += d.RestoreBytes
	}
	return described
}
