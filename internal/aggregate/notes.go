package aggregate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/module"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// SourceNotes is DumpNotes after ShardWarnings, for a result that has no findings to say them.
func (s *Summary) SourceNotes() []string { return append(s.ShardWarnings(), s.DumpNotes()...) }

// DumpNotes returns what a reader should know of the dumps themselves.
func (s *Summary) DumpNotes() []string {
	var texts []string
	names := map[string][]string{}
	for i := range s.Sources {
		for _, text := range ownNotes(&s.Sources[i].Source) {
			if names[text] == nil {
				texts = append(texts, text)
			}
			names[text] = append(names[text], s.Sources[i].Name)
		}
	}
	notes := []string{}
	if s.Redacted {
		notes = append(notes, RedactionNote())
	}
	if len(s.Restore.AssumedLimits) > 0 {
		var limits []string
		for _, limit := range slices.Sorted(maps.Keys(s.Restore.AssumedLimits)) {
			limits = append(limits, fmt.Sprintf("%s %d", limit, s.Restore.AssumedLimits[limit]))
		}
		notes = append(notes, "Packed keys prove limits above the defaults, so the restore total assumes "+strings.Join(limits, ", ")+
			". A server with lower limits needs more: pass its redis.conf with "+wording.Say("Sizing.Config")+".")
	}
	if repacked := s.Restore.Repacked; repacked > s.Restore.Bytes/100 {
		notes = append(notes, "A load packs tables that have shrunk, so the restore total is "+units.Size(repacked)+" less than those keys took when saved.")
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
	return append(notes, s.FolderNotes()...)
}

// FolderNotes say what was passed over in directories and archives, and whether a dump is much older than the rest.
func (s *Summary) FolderNotes() (notes []string) {
	const shown = 20
	var skipped []string
	var count int64
	for i := range s.Sources {
		source := &s.Sources[i]
		for _, file := range lists.Head(source.Skipped, shown-len(skipped)) {
			skipped = append(skipped, fmt.Sprintf("%s (%s)", keyname.Display(file.Name), keyname.Printable(file.Reason)))
		}
		count += source.SkippedCount
	}
	if more := count - int64(len(skipped)); more > 0 {
		skipped = append(skipped, "and "+units.Count(more)+" more")
	}
	if count > 0 {
		notes = append(notes, "Skipped "+strings.Join(skipped, "; ")+".")
	}
	for _, oldest := range lists.Head(s.Stale(LongestBackup), 1) {
		notes = append(notes, oldest.Evidence+".")
	}
	return notes
}

// AOFNote warns that a dump is only the start of an append-only file.
func AOFNote() string {
	return "This is the snapshot that opens an append-only file: later writes are not included; " + wording.Say("a server can replay them") + "."
}

// ownNotes returns what a reader should know of a dump.
func ownNotes(s *summary.Source) (notes []string) {
	if s.Model.Name == "" {
		return nil
	}
	if s.LacksWrites() && s.Error == "" {
		notes = append(notes, AOFNote())
	}
	if s.NewerFormat && s.Error == "" {
		notes = append(notes, fmt.Sprintf("RDB version %d is newer than any that rdblens knows, but every record was of a known type.", s.RDBVersion))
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
	direction, cause := "more", "that figure includes client and replication buffers, expired keys, and tables that grew and never shrank"
	if used < expected {
		direction, cause = "less", "it may have used list compression, another allocator or a 32-bit build; pass its redis.conf with "+wording.Say("Sizing.Config")
	}
	switch {
	case s.Settings.Sizing.NamesServer() || s.Settings.Sizing.Cluster:
		cause = "the restore is sized for another release or configuration, and the live figure includes buffers"
	case s.Unsized() != "" && used > expected:
		cause = s.Unsized() + " can take far more than the restore total counts"
	case used > expected && 10*typeMemory(s, module.JSONType) > s.Totals.Memory:
		cause = "JSON documents keep spare room until they are loaded again, and " + cause
	}
	return fmt.Sprintf("The live server used %s %s than a restore needs: %s.", units.Size(gap), direction, cause)
}
