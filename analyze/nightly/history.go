package nightly

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/filters"
	"github.com/rdblens/rdblens/internal/pattern"
	"github.com/rdblens/rdblens/internal/units"
)

const (
	historyVersion = 1
	week           = 7 * units.Day
	// recentDays is how many earlier days keep their families: last night, and the week before it.
	recentDays = 8
)

// A History is what is kept from one night for the next. The zero value has no nights.
type History struct{ stored storedHistory }

type storedHistory struct {
	Version   int
	Snapshots []*snapshot // the oldest first
	// Raised has the id of each alarm of the last run, with the time of the snapshot that first raised it.
	Raised map[string]summary.Time
}

// A snapshot is what is kept of a whole backup.
type snapshot struct {
	ID     string
	At     summary.Time // of its newest dump
	Report string       // the name of its saved report
	Scope  scope

	Sources   []aggregate.SourceSummary
	Totals    summary.Totals
	Encodings []summary.EncodingRow
	// WorkMemory is that of work in hand, and LastingMemory that of the other keys without a TTL.
	WorkMemory, LastingMemory int64

	Shapes   *pattern.Snapshot[shapeStats] `json:",omitempty"` // of recent nights
	Levels   map[string]*level             `json:",omitempty"` // of the last few, by the hash of the family's name
	Total    *level                        `json:",omitempty"`
	Losses   []loss                        `json:",omitempty"` // still open after it
	Accepted []string                      `json:",omitempty"` // ids of the losses that were accepted with it
}

// A scope holds hashes of the settings that keep two nights from being compared.
type scope struct {
	Filter   string // nothing compares across filters
	Naming   string // nor families across this
	Sizing   string // nor memory across this
	Redacted bool
}

func scopeOf(s *analyze.Summary, filter summary.Filter) scope {
	filtered := hashOf(filters.Describe(&filter))
	return scope{filtered, hashOf(filtered, s.Settings.Patterns, s.Redacted), hashOf(filtered, s.Settings.Sizing, s.Models(), s.RoughTypes()), s.Redacted}
}

func hashOf(values ...any) string {
	text, _ := json.Marshal(values) //nolint:errchkjson // All are plain data.
	return fmt.Sprintf("%.8x", sha256.Sum256(text))
}

// shapeStats is the part of a [summary.FamilyStats] that nights are compared by. A history can hold 80,000.
type shapeStats struct {
	All        [2]int64           `json:"a"` // keys and memory
	WithoutTTL [2]int64           `json:"w,omitzero"`
	TimeLeft   aggregate.TimeLeft `json:"t,omitempty"`
}

func convertShapes[From, To any](from *pattern.Snapshot[From], convert func(*From) To) pattern.Snapshot[To] {
	to := pattern.Snapshot[To]{Version: from.Version, Globs: from.Globs, Rules: from.Rules, Other: convert(&from.Other), Bound: from.Bound, TakenBound: from.TakenBound}
	for i := range from.Rows {
		row := &from.Rows[i]
		to.Rows = append(to.Rows, pattern.Row[To]{Shape: row.Shape, Stats: convert(&row.Stats), Missed: row.Missed, Taken: row.Taken, Learned: row.Learned})
	}
	return to
}

func newSnapshot(s *analyze.Summary, options *Options) *snapshot {
	n := &snapshot{Scope: scopeOf(s, options.Filter), Totals: s.Totals, Encodings: s.Encodings}
	var dumps []string
	for _, source := range s.Sources {
		source.TopSlots, source.TopTags, source.Skipped, source.SkippedCount = nil, nil, nil, 0
		if s.Redacted {
			source.Sample = nil // its ranks mean nothing on another night
		}
		n.Sources, n.At = append(n.Sources, source), max(n.At, source.SavedAt)
		dumps = append(dumps, fmt.Sprint(source.CRC, source.SavedAt, source.KeysRead, source.UsedMemory))
	}
	slices.Sort(dumps)
	n.ID, n.At = hashOf(dumps), cmp.Or(n.At, summary.Time(options.Now.Unix()))
	n.Shapes = new(convertShapes(&s.Shapes, func(f *aggregate.FamilyStats) shapeStats {
		return shapeStats{[2]int64{f.Keys, f.Memory}, [2]int64{f.WithoutTTL.Keys, f.WithoutTTL.Memory}, f.TimeLeft}
	}))
	return n
}

// totals returns the snapshot as a summary with no families.
func (n *snapshot) totals() *analyze.Summary {
	s := &analyze.Summary{Sources: slices.Clone(n.Sources), Totals: n.Totals, Encodings: n.Encodings}
	for _, source := range n.Sources {
		s.Restore.Bytes += source.RestoreBytes
	}
	return s
}

// families returns the snapshot as a summary for diff, which takes it to have been made with the same flags as any other.
func (n *snapshot) families(globs []string) *analyze.Summary {
	s := n.totals()
	s.Redacted, s.Settings.Patterns = n.Scope.Redacted, globs
	s.Shapes = convertShapes(n.Shapes, func(f *shapeStats) aggregate.FamilyStats {
		return aggregate.FamilyStats{
			Tally:      summary.Tally{Keys: f.All[0], Memory: f.All[1]},
			WithoutTTL: summary.Tally{Keys: f.WithoutTTL[0], Memory: f.WithoutTTL[1]}, TimeLeft: slices.Clone(f.TimeLeft),
		}
	})
	return s
}

// place puts a snapshot in the history, and returns those before it and any earlier record of the same backup.
func (h *History) place(n *snapshot) (earlier []*snapshot, replaced *snapshot) {
	all := h.stored.Snapshots
	if at := slices.IndexFunc(all, func(other *snapshot) bool { return other.ID == n.ID }); at >= 0 {
		replaced, n.At = all[at], all[at].At
		all = slices.Delete(all, at, at+1)
	}
	at := len(all)
	for ; at > 0 && all[at-1].At > n.At; at-- {
		if replaced == nil && all[at-1].has(n) { // it has lost the dump that was saved last
			n.At = all[at-1].At
			break
		}
	}
	h.stored.Snapshots = slices.Insert(all, at, n)
	return slices.Clone(h.stored.Snapshots[:at]), replaced
}

// has reports whether a snapshot has every dump of another.
func (n *snapshot) has(other *snapshot) bool {
	return !slices.ContainsFunc(other.Sources, func(dump aggregate.SourceSummary) bool { return !n.hasDump(&dump) })
}

func (n *snapshot) hasDump(dump *aggregate.SourceSummary) bool {
	return slices.ContainsFunc(n.Sources, func(own aggregate.SourceSummary) bool { return own.SavedAt == dump.SavedAt && own.CRC == dump.CRC })
}

// thin drops what the nights after tonight will not need.
func (h *History) thin(tonight *snapshot) {
	const lastFew = 3 // whose levels let a backup be judged again
	all, days, day := h.stored.Snapshots, 0, summary.Time(-1)
	at := slices.Index(all, tonight)
	for i, n := range slices.Backward(all[:at+1]) {
		lastOfDay := n.At/units.Day != day
		if lastOfDay {
			days, day = days+1, n.At/units.Day
		}
		if at-i >= lastFew {
			if n.Levels, n.Total = nil, nil; !lastOfDay || days > recentDays+1 {
				n.Shapes, n.Losses = nil, nil
			}
		}
	}
	h.stored.Snapshots, _ = Thin(all, func(n *snapshot) time.Time { return time.Unix(int64(n.At), 0) })
	if !slices.Contains(h.stored.Snapshots, tonight) { // an old backup
		h.stored.Snapshots = all
	}
}

// hideNames takes the names out of a night from before redaction was turned on.
func (n *snapshot) hideNames() {
	if !n.Scope.Redacted {
		n.Shapes = nil
	}
	for i := range n.Losses {
		if l := &n.Losses[i]; l.Family != "" && !l.Scope.Redacted {
			l.Family, l.Scope.Naming = "*", ""
		}
	}
}

// Thin splits snapshots, given oldest first, into those to keep and the rest. It keeps all of the last 30 days,
// the first of each of the 52 weeks before, and the first of every month. Only days and weeks that have a
// snapshot count, so a pause or a wrong clock drops nothing.
func Thin[T any](snapshots []T, timeOf func(T) time.Time) (kept, dropped []T) {
	const wholeDays, weeks = 30, 52
	dayOf := func(i int) int64 { return timeOf(snapshots[i]).Unix() / units.Day }
	weekOf := func(i int) int64 { return (dayOf(i) + 3) / 7 } // from Monday
	monthOf := func(i int) string { return timeOf(snapshots[i]).UTC().Format("2006-01") }
	laterDays, laterWeeks := 0, 0
	for i, snapshot := range slices.Backward(snapshots) {
		recent, firstOfWeek := laterDays < wholeDays, i == 0 || weekOf(i) != weekOf(i-1)
		if i == 0 || recent || firstOfWeek && laterWeeks < weeks || monthOf(i) != monthOf(i-1) {
			kept = append(kept, snapshot)
		} else {
			dropped = append(dropped, snapshot)
		}
		if !recent && firstOfWeek {
			laterWeeks++
		}
		if i > 0 && dayOf(i) != dayOf(i-1) {
			laterDays++
		}
	}
	slices.Reverse(kept)
	return kept, dropped
}

// Write saves the history as gzipped JSON, whose checksum shows any damage.
func (h *History) Write(w io.Writer) error {
	h.stored.Version = historyVersion
	zipped, err := gzip.NewWriterLevel(w, gzip.BestSpeed)
	if err != nil {
		return err
	}
	return cmp.Or(json.NewEncoder(zipped).Encode(&h.stored), zipped.Close())
}

// ReadHistory reads what [History.Write] saved.
func ReadHistory(r io.Reader) (*History, error) {
	zipped, err := gzip.NewReader(r)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(zipped)
	if err != nil {
		return nil, err
	}
	h := &History{}
	if err := json.Unmarshal(text, &h.stored); err != nil {
		return nil, err
	} else if h.stored.Version != historyVersion {
		return nil, fmt.Errorf("it has version %d, and this release reads %d", h.stored.Version, historyVersion)
	}
	return h, nil
}
