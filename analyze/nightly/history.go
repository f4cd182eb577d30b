package nightly

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/filters"
	"github.com/rdblens/rdblens/internal/pattern"
	"github.com/rdblens/rdblens/internal/statedir"
	"github.com/rdblens/rdblens/internal/units"
)

const week = 7 * units.Day

// A History is what is kept from one night for the next. The zero value has no nights.
type History struct{ stored storedHistory }

type storedHistory struct {
	Snapshots []*snapshot // the oldest first
	Raised    []raised    // the alarms of the last run, by id
}

type raised struct {
	ID    string
	Since summary.Time // of the snapshot that first raised it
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
	Accepted                  []string // ids of the losses that were accepted with it

	Shapes packed[shapes] // only for the last week
	Usual  packed[usual]  // only for the last few
	Losses []loss         // still open after it
}

type shapes = pattern.Snapshot[counts]

// usual is all that the next night is held against.
type usual struct {
	Total  level
	Levels []*level
	Owners summary.OwnerRules
	// Intact are the shapes from before the families' open losses. They keep those families' names.
	Intact packed[shapes]
}

// A scope holds hashes of the settings that keep two nights from being compared.
type scope struct {
	Filter                     string // nothing compares across filters
	Families, Prefixes, Owners string // nor each of these across its own
	Sizing                     string // nor memory across this
	Redacted                   bool
}

func scopeOf(s *analyze.Summary, filter summary.Filter) scope {
	filtered := hashOf(filters.Describe(&filter))
	return scope{
		Filter: filtered, Redacted: s.Redacted, Sizing: hashOf(filtered, s.Settings.Sizing, s.Models(), s.RoughTypes()),
		Families: hashOf(filtered, s.Redacted, s.Settings.Patterns), Owners: hashOf(filtered, s.Redacted, s.KnowsOwners()),
		Prefixes: hashOf(filtered, s.Redacted, aggregate.SeparatorsOf(&s.Settings), s.Settings.Depth, s.Shapes.Version),
	}
}

// of returns the hash that two nights must share to be compared by one type of subject.
func (s *scope) of(typ subjectType) string {
	switch typ {
	case aFamily:
		return s.Families
	case aPrefix:
		return s.Prefixes
	case anOwner:
		return s.Owners
	case allDumps:
		return ""
	default:
		return s.Filter
	}
}

func hashOf(values ...any) string {
	text, _ := json.Marshal(values) //nolint:errchkjson // All are plain data.
	return fmt.Sprintf("%.8x", sha256.Sum256(text))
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
	return n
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
	const lastFew, lastDays = 3, 9 // with room to judge a backup again
	all, days, day := h.stored.Snapshots, 0, summary.Time(-1)
	at := slices.Index(all, tonight)
	for i, n := range slices.Backward(all[:at+1]) {
		lastOfDay := n.At/units.Day != day
		if lastOfDay {
			days, day = days+1, n.At/units.Day
		}
		if at-i >= lastFew {
			if n.Usual = nil; !lastOfDay || days > lastDays {
				n.Shapes, n.Losses = nil, nil
			}
		}
	}
	h.stored.Snapshots, _ = statedir.Thin(all, func(n *snapshot) time.Time { return time.Unix(int64(n.At), 0) })
	if !slices.Contains(h.stored.Snapshots, tonight) { // an old backup
		h.stored.Snapshots = all
	}
}

// hideNames takes the names out of a night from before redaction was turned on.
func (n *snapshot) hideNames() error {
	for i := range n.Losses {
		if l := &n.Losses[i]; l.Type.namedAfterKeys() && !l.Redacted {
			l.Name, l.Scope = "*", "hidden"
		}
	}
	if n.Scope.Redacted || n.Shapes == nil {
		return nil
	}
	u, err := n.Usual.unpack()
	n.Shapes, n.Usual = nil, pack(&usual{Total: u.Total})
	return err
}
