package cli

import (
	"strings"

	"github.com/rdblens/rdblens/internal/wording"
)

// Only this package knows the names of flags and commands. The others word their
// advice for a program that uses them, and these tables put it for the command's users.

func init() {
	for _, f := range filterFlags {
		phrases[f.field] = "--" + f.name
	}
	wording.Command = wording.Speaker{Phrases: phrases, CommandLine: commandLine}
}

// flagOf returns the name of the flag that sets a field of the settings.
func flagOf(field string) string { return strings.TrimPrefix(phrases[field], "--") }

var phrases = map[string]string{
	"Settings.Separator":        "--separator",
	"Settings.Depth":            "--depth",
	"Settings.Patterns":         "--pattern",
	"Settings.Owners":           "--owners",
	"Settings.MaxKeyMemory":     "--max-key-memory",
	"Settings.MaxElements":      "--max-elements",
	"Sizing.Target":             "--target",
	"Sizing.Config":             "--config",
	"Sizing.Allocator":          "--allocator",
	"Style.All":                 "--all",
	"Limits.FailOn":             "--fail-on",
	"Limits.OwnerBudgets":       "--max-owner-memory",
	"Limits.SnapshotOnly":       "--snapshot-only",
	"export.Options.Format":     "--format",
	"export.Options.ToDB":       "--to-db",
	"inspect.Options.Values":    "--values",
	"nightly.Options.MaxMemory": "--maxmemory",

	"settings":                   "flags",
	"rules in Settings.Owners":   "--owners FILE",
	"Settings.Owners lists":      "--owners files",
	"set Merger.AllowDuplicates": "pass --allow-duplicates",
	"and redact the result":      "with --redact",
	"a higher top":               "--top",
	"a DifferenceWriter":         "--format csv",

	"of a Report":                 "that rdblens report writes",
	"package diff":                "rdblens diff",
	"package nightly":             "rdblens nightly",
	"Package savings":             "rdblens savings DUMP",
	"capacity.Options.Shards":     "rdblens capacity --shards N",
	"an export as RESP":           "rdblens export -f resp",
	"a replay":                    "rdblens replay",
	"a server can replay them":    "see rdblens replay",
	"a Scanner with Filter.Match": "rdblens keys DUMP --match",
}

// filterFlags has a row for each of [filters.Fields], in the same order.
var filterFlags = []struct{ field, name, placeholder, usage string }{
	{"Filter.Match", "match", "GLOB", "only names that match, as in SCAN MATCH; repeatable"},
	{"Filter.Families", "family", "NAME", "only the keys of this family, named as in the report; repeatable"},
	{"Filter.Owners", "owner", "NAME", "only the keys of this owner in --owners, or (unowned); repeatable"},
	{"Filter.Exclude", "exclude", "GLOB", "leave out names that match; repeatable"},
	{"Filter.Regex", "regex", "RE", "only names that match a regular expression; repeatable"},
	{"Filter.Types", "type", "TYPE", "only this type, as TYPE names it; repeatable"},
	{"Filter.DBs", "db", "N", "only this database; repeatable"},
	{"Filter.Slots", "slot", "A-B", "only these cluster slots, such as 0-5460 or 866; repeatable"},
	{"Filter.MinMemory", "min-memory", "SIZE", "only keys of at least this size, such as 10kb"},
	{"Filter.MinElements", "min-elements", "N", "only keys with at least N elements"},
	{"Filter.MinIdle", "min-idle", "AGE", "only keys that were unused for this long, such as 30d"},
	{"Filter.TTL", "ttl", "STATE", "only keys whose TTL is none, live or expired"},
	{"Filter.ExpiresWithin", "expires-within", "AGE", "only keys due to expire this soon after the save"},
}

// shapingFlags leave the totals as they are.
var shapingFlags = []string{"separator", "depth", "pattern", ownersFlag, "max-key-memory", "max-elements"}
