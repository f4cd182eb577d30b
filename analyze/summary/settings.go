package summary

import (
	"github.com/rdblens/rdblens/analyze/redisconf"
	"github.com/rdblens/rdblens/internal/pattern"
)

// Settings are all the choices that shape a summary. Start from [DefaultSettings].
type Settings struct {
	Filter Filter `json:"filter"`
	Sizing Sizing `json:"sizing"`

	Separator      string   `json:"separator"`                 // of prefixes
	MoreSeparators []string `json:"more_separators,omitempty"` // that end prefixes too
	Depth          int      `json:"depth"`                     // how many levels of prefixes to count
	Patterns       []string `json:"patterns,omitempty"`        // globs that name families; the first match wins

	// Owners give each key an owner, for Filter.Owners, a report's Owners and lists of keys.
	Owners OwnerRules `json:"owners,omitempty"`

	// Naming, from the families of an earlier pass, gives each key's family to Filter.Families and to lists of keys.
	Naming *Naming `json:"-"`

	// SharedIntegers, from the summary of an earlier pass, keeps small integers from passing
	// Filter.MinIdle. Their idle time is then that of their value, and even a key that was just written may look old.
	SharedIntegers bool `json:"-"`

	// A key over either limit is big. 0 turns a limit off.
	MaxKeyMemory int64 `json:"max_key_memory"`
	MaxElements  int64 `json:"max_elements"`
}

// DefaultSettings returns the settings that the command uses when given no flags.
func DefaultSettings() Settings {
	return Settings{Separator: ":", Depth: 3, MaxKeyMemory: 1 << 20, MaxElements: 5000}
}

// Options say how to make a summary. Unlike [Settings], they never stand in the way of merging.
type Options struct {
	Name     string // of the dump
	Keep     int    // length of the lists of keys, if over 100
	Parallel bool   // use several cores
	Compare  bool   // also size the keys for every release, for capacity.Options.Compare
}

// Sizing says which server to size keys for.
//
// With no Target or Config, that is the server that wrote the dump, and a table
// that has shrunk keeps its encoding in a [Key]. A [Restore] is always what a
// load gives. With no Config, the limits on packed values are the defaults,
// raised as far as the dump's packed keys prove.
type Sizing struct {
	Target    string            `json:"target,omitempty"` // a release, such as "redis-7.2" or "valkey-9.0"
	Config    *redisconf.Config `json:"config,omitempty"`
	Allocator string            `json:"allocator,omitempty"` // [BundledJemalloc], the default, or [SystemJemalloc]
	// Cluster sizes keys in cluster mode whatever the dump or Config says, for a plan to spread them over shards.
	Cluster bool `json:"-"`
}

// NamesServer reports whether a server is named that is to load the dump.
func (o Sizing) NamesServer() bool { return o.Target != "" || o.Config != nil }

// The allocators that a server can be built with.
const (
	BundledJemalloc = "bundled-jemalloc" // as built from source, and in the official images
	SystemJemalloc  = "system-jemalloc"  // as in the packages of Debian and Ubuntu
)

// An OwnerRule gives the keys that match a glob to an owner, in whose name $1 stands
// for what the first * matched, $2 for the second, and so on.
type OwnerRule struct {
	Glob  string `json:"glob"`
	Owner string `json:"owner"`
}

// OwnerRules are in order: the first that matches wins.
type OwnerRules []OwnerRule

// A Naming says which family each key is in. Take it from the Families of a report.
type Naming = pattern.Naming
