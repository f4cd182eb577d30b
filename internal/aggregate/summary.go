package aggregate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/internal/module"
	"github.com/rdblens/rdblens/internal/pattern"
	"github.com/rdblens/rdblens/parser"
)

// CollectionLength returns the elements that a key holds. A string has none, nor has a filter, sketch or time series.
func CollectionLength(k *summary.Key) int64 {
	if k.Type == parser.TypeString || k.Type == parser.TypeModule && module.HasTinyElements(k.TypeName()) {
		return summary.Absent
	}
	return k.Elements
}

// Oversize counts the keys past each limit of a Summary's settings.
type Oversize struct {
	Memory   int64 `json:"memory"`
	Elements int64 `json:"elements"`
}

// AddKey counts a key under each limit that it is past.
func (o *Oversize) AddKey(k *summary.Key, settings *summary.Settings) {
	o.Memory += int64(arith.OneIf(over(k.Memory, settings.MaxKeyMemory)))
	o.Elements += int64(arith.OneIf(over(CollectionLength(k), settings.MaxElements)))
}

func (o *Oversize) add(other Oversize) {
	o.Memory += other.Memory
	o.Elements += other.Elements
}

// Tally returns the count and memory of all keys.
func (s *Summary) Tally() summary.Tally {
	return summary.Tally{Keys: s.Totals.Keys, Memory: s.Totals.Memory}
}

// Models returns the releases that a summary's keys are sized for, with the mode and the model's revision where they change a key's memory.
func (s *Summary) Models() []string {
	names := map[string]bool{}
	for _, source := range s.Sources {
		name := source.Model.Name
		if source.Model.Cluster && memory.ReportsClusterMode(name) {
			name += " in cluster mode"
		}
		if source.Model.Revision > 0 {
			name += fmt.Sprint(", revision ", source.Model.Revision)
		}
		names[name] = true
	}
	return slices.Sorted(maps.Keys(names))
}

// Types sums the keys of each type, largest first.
func (s *Summary) Types() []summary.TypeRow {
	var rows []summary.TypeRow
	for _, row := range s.Encodings {
		rows = append(rows, summary.TypeRow{Type: row.Type, Sums: row.Sums})
	}
	rows = lists.Merge(rows, nil, func(row *summary.TypeRow) string { return row.Type }, func(to, from *summary.TypeRow) { to.AddSums(&from.Sums) })
	for i, row := range rows {
		rows[i].AverageMemory, rows[i].AverageElements = arith.Average(row.Memory, row.Keys), arith.Average(row.Elements, row.Keys)
	}
	slices.SortStableFunc(rows, func(a, b summary.TypeRow) int { return cmp.Compare(b.Memory, a.Memory) })
	return rows
}

// Biggest returns the n keys of any type with the most memory.
func (s *Summary) Biggest(n int) []summary.Key {
	var all [][]summary.Key
	for _, typ := range slices.Sorted(maps.Keys(s.Top)) {
		all = append(all, lists.Head(s.Top[typ], n))
	}
	return Ranking(ByMemory).Best(n, all...)
}

// MinKept is the length of the lists of keys in a [Summary], unless more were asked for.
const MinKept = 100

// A Summary is all that is known of a snapshot once its dumps are gone. It is
// saved inside JSON reports, so its fields and their meaning are a stored
// format: add to them, and change none.
type Summary struct {
	Settings summary.Settings `json:"settings"`
	Sources  []SourceSummary  `json:"sources"`
	Redacted bool             `json:"redacted,omitempty"` // names are made up
	Tested   []string         `json:"tested,omitempty"`   // the rules that every key was tested for

	Totals    summary.Totals        `json:"totals"`
	Oversize  Oversize              `json:"oversize"`
	Encodings []summary.EncodingRow `json:"encodings"`
	Databases []summary.DatabaseRow `json:"databases"`
	Restore   summary.Restore       `json:"restore"`
	Releases  []summary.ReleaseRow  `json:"-"` // only with Options.Compare, and never saved

	Indexes         []summary.Index `json:"indexes,omitempty"`          // none under a filter
	UnlistedIndexes bool            `json:"unlisted_indexes,omitempty"` // the dumps have more, or in an unknown layout

	Kept      int                      `json:"kept"` // the most keys in each list below
	Top       map[string][]summary.Key `json:"top"`
	Longest   map[string][]summary.Key `json:"longest"`
	Hottest   []summary.Key            `json:"hottest"`
	Costliest []summary.Key            `json:"costliest"` // by memory times hits
	Coldest   []summary.Key            `json:"coldest"`

	// SharedIntegers means that keys with the same small integer shared one LFU counter or
	// idle time in some dump. Its lists and distributions of those leave such keys out.
	SharedIntegers bool `json:"shared_integers,omitempty"`

	Distributions summary.Distributions         `json:"distributions"`
	Prefixes      []Ranked                      `json:"prefixes"` // one for each depth
	Shapes        pattern.Snapshot[FamilyStats] `json:"shapes"`
	Deadlines     Deadlines                     `json:"deadlines"`
	Slots         Slots                         `json:"slots"`
	Tags          Ranked                        `json:"tags"`
	Owners        *Owners                       `json:"owners,omitempty"` // nil, and so unknown, without Settings.Owners
}

// Complete reports whether every source was read to a verified end.
func (s *Summary) Complete() bool {
	return !slices.ContainsFunc(s.Sources, func(source SourceSummary) bool { return source.Error != "" })
}

// Unread reports whether no source got as far as its first record.
func (s *Summary) Unread() bool {
	return s.Totals.Keys == 0 && !slices.ContainsFunc(s.Sources, func(source SourceSummary) bool { return source.Model.Name != "" })
}

// SavedAt returns the time of the oldest source that has one, or 0.
func (s *Summary) SavedAt() (oldest summary.Time) {
	for _, source := range s.Sources {
		if source.SavedAt != 0 && (oldest == 0 || source.SavedAt < oldest) {
			oldest = source.SavedAt
		}
	}
	return oldest
}

// Families groups the summary's shapes into key families.
func (s *Summary) Families() *pattern.Families[FamilyStats] {
	if s.Redacted {
		return s.redactedFamilies()
	}
	return pattern.Align(s.Shapes)[0]
}

// LastTime is the end of the year 9999, past which RFC 3339 cannot go.
const LastTime summary.Time = 253402300799
