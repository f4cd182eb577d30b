package analyze

import (
	"slices"

	"github.com/rdblens/rdblens/analyze/memory"
	"github.com/rdblens/rdblens/analyze/pattern"
)

// MinKept is the length of the lists of keys in a [Summary], unless more were asked for.
const MinKept = 100

// A Summary is all that is known of a snapshot once its dumps are gone. It is
// saved inside JSON reports, so its fields and their meaning are a stored
// format: add to them, and change none.
type Summary struct {
	Settings Settings        `json:"settings"`
	Sources  []SourceSummary `json:"sources"`
	Redacted bool            `json:"redacted,omitempty"` // names are made up

	Totals    Totals         `json:"totals"`
	Oversize  Oversize       `json:"oversize"`
	Encodings []EncodingRow  `json:"encodings"`
	Databases []DatabaseRow  `json:"databases"`
	Restore   memory.Restore `json:"restore"`
	Releases  []ReleaseRow   `json:"-"` // only with Options.Compare, and never saved

	Kept      int              `json:"kept"` // the most keys in each list below
	Top       map[string][]Key `json:"top"`
	Longest   map[string][]Key `json:"longest"`
	Hottest   []Key            `json:"hottest"`
	Costliest []Key            `json:"costliest"` // by memory times hits
	Coldest   []Key            `json:"coldest"`

	Distributions Distributions                 `json:"distributions"`
	Prefixes      []Ranked                      `json:"prefixes"` // one for each depth
	Shapes        pattern.Snapshot[FamilyStats] `json:"shapes"`
	Deadlines     Deadlines                     `json:"deadlines"`
	Slots         Slots                         `json:"slots"`
	Tags          Ranked                        `json:"tags"`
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
func (s *Summary) SavedAt() (oldest Time) {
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
	table := pattern.NewTable[FamilyStats](s.Settings.PatternOptions())
	table.Absorb(s.Shapes)
	return table.Families()
}

// Totals are sums over all keys.
type Totals struct {
	Keys             int64 `json:"keys"`
	Memory           int64 `json:"memory"`
	Allocated        int64 `json:"allocated"`
	Disk             int64 `json:"disk"`
	WithoutTTL       int64 `json:"without_ttl"`
	WithoutTTLMemory int64 `json:"without_ttl_memory"`
	Expired          int64 `json:"expired"`
	ExpiredMemory    int64 `json:"expired_memory"`
	Rough            int64 `json:"rough"` // keys whose memory is a rough figure
	RoughMemory      int64 `json:"rough_memory"`
}

func (t *Totals) add(other *Totals) {
	t.Keys += other.Keys
	t.Memory += other.Memory
	t.Allocated += other.Allocated
	t.Disk += other.Disk
	t.WithoutTTL += other.WithoutTTL
	t.WithoutTTLMemory += other.WithoutTTLMemory
	t.Expired += other.Expired
	t.ExpiredMemory += other.ExpiredMemory
	t.Rough += other.Rough
	t.RoughMemory += other.RoughMemory
}

// Sums are the figures of a group of keys.
type Sums struct {
	Tally
	Elements int64 `json:"elements"`
	Rough    int64 `json:"rough,omitempty"` // keys whose memory is a rough figure
}

func (s *Sums) add(other *Sums) {
	s.Add(other.Tally)
	s.Elements += other.Elements
	s.Rough += other.Rough
}

// An EncodingRow sums the keys of one type and encoding.
type EncodingRow struct {
	Type     string          `json:"type"`
	Encoding memory.Encoding `json:"encoding"`
	Sums
}

// A DatabaseRow sums the keys of one database.
type DatabaseRow struct {
	DB int `json:"db"`
	Tally
	WithoutTTL int64 `json:"without_ttl"`
}

// Distributions tally keys by one figure each.
type Distributions struct {
	Memory   Histogram `json:"memory"`   // bytes
	Elements Histogram `json:"elements"` // of collections
	TTL      Histogram `json:"ttl"`      // seconds left, of keys not yet expired
	Idle     Histogram `json:"idle"`     // seconds
	Freq     Histogram `json:"freq"`     // LFU counter
}
