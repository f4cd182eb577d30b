package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/rdblens/rdblens/internal/export"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// splitAdvice words a Split that has been written.
type splitAdvice struct{ *export.Split }

// explain says what it makes, and how to move an application onto it.
func (s splitAdvice) explain(now time.Time) string {
	var total, keys int64
	var largest export.Shard
	for _, shard := range s.Shards {
		if total += shard.Memory; shard.Memory > 0 {
			keys++
		}
		if shard.Memory > largest.Memory {
			largest = shard
		}
	}
	var text strings.Builder
	row := func(label, format string, args ...any) {
		fmt.Fprintf(&text, "  %-9s %s\n", label, fmt.Sprintf(format, args...))
	}
	fmt.Fprintf(&text, "%s (%s, db %d) becomes %s to %s\n", s.named(""), s.Key.Type, s.Key.DB,
		s.named(export.ShardInfix+"0"), s.named(fmt.Sprint(export.ShardInfix, len(s.Shards)-1)))
	row("before", "%s in 1 key: %s, %s", units.Size(s.Key.Memory), units.Of(s.Key.Elements, s.noun()), s.Key.Encoding)
	row("after", "%s in %s; the largest is %s: %s, %s", units.Size(total), units.Of(keys, "key"),
		units.Size(largest.Memory), units.Of(largest.Elements, s.noun()), largest.Encoding)
	row("meanwhile", "%s for both, by MEMORY USAGE on %s", units.Size(s.Key.Memory+total), memory.Title(s.Model.Name))
	if s.Chunk == 0 {
		row("shard", "crc32(%s) %% %d, with the CRC-32 of zlib", s.noun(), len(s.Shards))
	} else {
		row("shard", "index / %d, at index %% %[1]d within it", s.Chunk)
	}
	if s.SavedAt == 0 {
		row("snapshot", "of unknown age; the shards lack every write made since")
	} else {
		row("snapshot", "saved %s, %s ago; the shards lack every write made since",
			units.Time(s.SavedAt), units.Span(max(now.Unix()-s.SavedAt, 0)))
	}
	text.WriteString("\nTo cut over and lose no write:\n")
	for i, step := range s.steps() {
		fmt.Fprintf(&text, "  %d. %s\n", i+1, strings.ReplaceAll(step, "\n", "\n     "))
	}
	return text.String()
}

func (s splitAdvice) steps() []string {
	const reload = "Take a new snapshot, split that with --replace, and load it with redis-cli --pipe."
	last := "Once nothing reads the original, remove it with UNLINK. These commands never touch it."
	if s.Chunk > 0 {
		return []string{
			"Pause everything that changes the key, pops included: positions shift, so changes cannot be replayed.",
			reload, "Switch readers and writers to the shards, and resume.", last,
		}
	}
	return []string{
		fmt.Sprintf("Have each writer also add the %s that it changes or removes to a journal set,\n"+
			"in the same MULTI. If you can pause the writers until step 4 instead, skip step 3.", s.noun()),
		reload,
		fmt.Sprintf("Pop each %s from the journal and copy its present state from the original\n"+
			"to its shard, removing it there if it is gone.", s.noun()),
		"Pause the writers, empty the journal in the same way, copy the key's TTL if that changed,\n" +
			"switch readers and writers to the shards, and resume.",
		last,
	}
}

// warnings returns the reasons why the shards may not do what the user hopes.
func (s splitAdvice) warnings() (warnings []string) {
	if slot, tag := keyname.Slot(s.Key.Name); tag != nil {
		warnings = append(warnings, fmt.Sprintf("the hash tag %s keeps every shard in slot %d, so in a cluster they all stay on one node",
			keyname.Display("{"+string(tag)+"}"), slot))
	}
	if s.Taken > 0 {
		warnings = append(warnings, fmt.Sprintf("the dump already has %s named %s; while a shard exists, only --replace loads a split, and it removes the old shards",
			units.Of(s.Taken, "key"), s.named(export.ShardInfix+"*")))
	}
	if s.Model.Note != "" {
		warnings = append(warnings, s.Model.Note)
	}
	return warnings
}

func (s splitAdvice) named(suffix string) string { return keyname.Display(string(s.Key.Name) + suffix) }

func (s splitAdvice) noun() string {
	switch s.Key.Type {
	case parser.TypeString:
		return "byte"
	case parser.TypeList:
		return "element"
	case parser.TypeHash:
		return "field"
	default:
		return "member"
	}
}
