package aggregate

import (
	"errors"
	"fmt"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// A SourceSummary is a Source with what it takes to compare it with others.
type SourceSummary struct {
	summary.Source
	Identity
	// Cause is Error without the names of keys. Reports of the first release lack it.
	Cause    string             `json:"cause,omitempty"`
	Sample   NameSample         `json:"sample"`
	TopSlots []summary.SlotRow  `json:"top_slots"`
	TopTags  []summary.NamedRow `json:"top_tags"`
	// SomeSlots says that its keys lie in only a part of the slots, which shows a cluster node of any release. A Merger sets it.
	SomeSlots bool `json:"some_slots,omitempty"`
	// SameSlotsAs names an earlier dump of a cluster node that has keys in this one's slots.
	SameSlotsAs string `json:"same_slots_as,omitempty"`
}

// SourcesOf returns the dumps of a summary.
func SourcesOf(s *Summary) (sources []summary.Source) {
	for _, source := range s.Sources {
		sources = append(sources, source.Source)
	}
	return sources
}

// AddSkipped records files that were not read beside the summary's last dump.
func (s *Summary) AddSkipped(files []summary.SkippedFile) {
	const mostListed = 1000
	source := &s.Sources[len(s.Sources)-1]
	source.Skipped = lists.Head(append(source.Skipped, files...), mostListed)
	source.SkippedCount += int64(len(files))
}

// LaterWritesOf returns a Source's LaterWrites, as far as the dump itself shows them.
func LaterWritesOf(info *parser.Info) string {
	const firstWithSeparateLogs = 10 // Redis 7.0
	switch {
	case info.CommandsFollow:
		return "unread"
	case info.AOF && info.RDBVersion < firstWithSeparateLogs && info.Checksum != "":
		return "none"
	}
	return ""
}

// Fail marks the summary of one dump as incomplete, unless it already is.
func (s *Summary) Fail(failure error) {
	if source := &s.Sources[len(s.Sources)-1]; source.Error == "" {
		source.Error, source.Cause = keyname.UTF8(failure.Error()), CauseOf(failure)
	}
}

// CauseOf returns the text of an error without the keys that it names, or "" for nil.
func CauseOf(failure error) string {
	if failure == nil {
		return ""
	}
	text := failure.Error()
	if damage, ok := errors.AsType[*parser.Error](failure); ok && (damage.Key != nil || damage.LastKey != nil) {
		text = fmt.Sprintf("%v, at offset %d", damage.Err, damage.Offset)
	}
	return keyname.UTF8(text)
}
