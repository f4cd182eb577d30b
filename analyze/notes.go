package analyze

import (
	"fmt"
	"slices"

	"github.com/rdblens/rdblens/analyze/pattern"
	"github.com/rdblens/rdblens/internal/keyname"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/parser"
)

func (r *Report) notes() []string {
	s := r.Summary
	notes := s.SourceNotes()
	if s.Totals.Rough > 0 {
		notes = append(notes, fmt.Sprintf("Sizes marked ~ are rough: for %s (%s) of a type with no memory model, the size in the dump stands in.",
			units.Of(s.Totals.Rough, "key"), units.Size(s.Totals.RoughMemory)))
	}
	if note := s.UsedMemoryNote(); note != "" {
		notes = append(notes, note)
	}
	if !r.Families.Exact {
		notes = append(notes, fmt.Sprintf("Names take over %s shapes, so small families are folded into %s. Each of those, "+
			"and what any listed family missed, is at most %s.", units.Count(pattern.ExactShapes), OtherRow, units.Size(r.Families.Bound)))
	}
	var missed int64
	for _, row := range r.Prefixes {
		if !row.Folded {
			missed = max(missed, row.Error)
		}
	}
	if missed > 0 {
		notes = append(notes, fmt.Sprintf("There are too many prefixes to count each exactly: one marked + may hold up to %s more.", units.Size(missed)))
	}
	if note := s.accessNote(); note != "" {
		notes = append(notes, note)
	}
	return notes
}

// SourceNotes returns what a reader should know of the dumps themselves.
func (s *Summary) SourceNotes() []string {
	var texts []string
	names := map[string][]string{}
	for i := range s.Sources {
		for _, text := range s.Sources[i].Notes() {
			if names[text] == nil {
				texts = append(texts, text)
			}
			names[text] = append(names[text], s.Sources[i].Name)
		}
	}
	notes := []string{}
	if s.Redacted {
		notes = append(notes, redactionNote())
	}
	for _, text := range texts {
		switch concerned := names[text]; len(concerned) {
		case len(s.Sources):
		case 1:
			text = keyname.Display(concerned[0]) + ": " + text
		default:
			text = fmt.Sprintf("%s and %d more: %s", keyname.Display(concerned[0]), len(concerned)-1, text)
		}
		notes = append(notes, text)
	}
	return notes
}

// AOFNote warns that a dump is only the start of an append-only file.
const AOFNote = "This is the snapshot that opens an append-only file: later writes are not included."

// Notes returns what a reader should know of a dump.
func (s *Source) Notes() (notes []string) {
	if s.Model.Name == "" {
		return nil
	}
	if s.AOF {
		notes = append(notes, AOFNote)
	}
	if s.Error == "" && s.Checksum == parser.ChecksumAbsent {
		notes = append(notes, "The dump has no checksum, so damage inside names and values would go unseen.")
	}
	if s.SavedAt == 0 {
		notes = append(notes, "The dump does not record when it was saved, so TTLs and age are unknown and no key counts as expired.")
	}
	if s.Model.Note != "" {
		notes = append(notes, s.Model.Note)
	}
	if s.Error == "" && !s.Loads {
		notes = append(notes, "The target would not load this dump: "+s.LoadReason)
	}
	return notes
}

// UsedMemory returns what the servers said they used when they saved, or 0 unless all said so.
func (s *Summary) UsedMemory() (used int64) {
	for _, source := range s.Sources {
		if source.UsedMemory == 0 {
			return 0
		}
		used += source.UsedMemory
	}
	return used
}

// UsedMemoryNote explains a large difference between the restore total and the dumps' own used-mem.
func (s *Summary) UsedMemoryNote() string {
	const noise = 4 << 20
	used, expected := s.UsedMemory(), s.Restore.Bytes
	for _, source := range s.Sources {
		expected += source.Model.EmptyServer
	}
	gap := max(used-expected, expected-used)
	if used == 0 || !s.Complete() || !s.Settings.Filter.IsZero() || gap < used/5 || gap < noise*int64(len(s.Sources)) {
		return ""
	}
	direction, cause := "more", "that figure includes client and replication buffers, scripts, expired keys, and tables that grew and never shrank"
	if used < expected {
		direction, cause = "less", "it may have used list compression, another allocator or a 32-bit build; pass its redis.conf with --config"
	}
	switch {
	case s.Settings.Sizing.Target != "" || s.Settings.Sizing.Config != nil:
		cause = "the restore is sized for another release or configuration, and the live figure includes buffers"
	case s.Totals.Rough > 0 && used > expected:
		cause = "module values and indexes can take far more memory than they do in the dump"
	}
	return fmt.Sprintf("The live server used %s %s than a restore needs: %s.", units.Size(gap), direction, cause)
}

func (s *Summary) accessNote() string {
	freq, idle := s.Distributions.Freq, s.Distributions.Idle
	saturated := slices.IndexFunc(freq, func(b Bucket) bool { return b.From == 255 && b.Keys > MinKept })
	switch {
	case s.Totals.Keys == 0:
		return ""
	case saturated >= 0:
		return fmt.Sprintf("The LFU counters of %s are at their ceiling, so the hottest cannot be told apart. Raise lfu-log-factor.",
			units.Of(freq[saturated].Keys, "key"))
	case len(freq) == 0 && len(idle) == 0:
		return "No LFU or LRU data: hot keys are recorded under maxmemory-policy allkeys-lfu or volatile-lfu, idle times under allkeys-lru or volatile-lru."
	case len(freq) == 0:
		return "No LFU data: hot keys are recorded under maxmemory-policy allkeys-lfu or volatile-lfu."
	case len(idle) == 0:
		return "No LRU data: idle times are recorded under maxmemory-policy allkeys-lru or volatile-lru."
	}
	return ""
}
