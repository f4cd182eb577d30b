package summary

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/rdblens/rdblens/analyze/memory"
	"github.com/rdblens/rdblens/analyze/owner"
	"github.com/rdblens/rdblens/analyze/pattern"
)

// Settings are all the choices that shape a [Summary]. Start from [DefaultSettings].
type Settings struct {
	Filter Filter         `json:"filter"`
	Sizing memory.Options `json:"sizing"`

	Separator      string   `json:"separator"`                 // of prefixes
	MoreSeparators []string `json:"more_separators,omitempty"` // that end prefixes too
	Depth          int      `json:"depth"`                     // how many levels of prefixes to count
	Patterns       []string `json:"patterns,omitempty"`        // globs that name families; the first match wins

	// Owners give each key an owner, for Filter.Owners, Summary.Owners and lists of keys.
	Owners owner.Rules `json:"owners,omitempty"`

	// Naming, from the families of an earlier pass, gives each key's family to Filter.Families and to lists of keys.
	Naming *pattern.Naming `json:"-"`

	// SharedIntegers, from the summary of an earlier pass, keeps small integers from passing
	// Filter.MinIdle. Their idle time is then that of their value, and even a key that was just written may look old.
	SharedIntegers bool `json:"-"`

	// A key over either limit is big. 0 turns a limit off.
	MaxKeyMemory int64 `json:"max_key_memory"`
	MaxElements  int64 `json:"max_elements"`
}

// maxDepth is the most levels of prefixes that can be counted.
const maxDepth = 32

// DefaultSettings returns the settings that the command uses when given no flags.
func DefaultSettings() Settings {
	return Settings{Separator: ":", Depth: 3, MaxKeyMemory: 1 << 20, MaxElements: 5000}
}

// Validate returns an error for a setting that makes no sense.
func (s *Settings) Validate() error {
	switch {
	case s.Depth < 0 || s.Depth > maxDepth:
		return fmt.Errorf("--depth must be from 0 to %d", maxDepth)
	case s.Separator == "" && s.Depth > 0, slices.Contains(s.MoreSeparators, ""):
		return errors.New("--separator cannot be empty")
	case len(s.Filter.Owners) > 0 && s.Owners == nil:
		return errors.New("--owner needs --owners FILE")
	}
	return cmp.Or(s.Filter.validate(), s.Owners.Validate())
}

// IsBig reports whether a key is over MaxKeyMemory or is a collection over MaxElements.
func (s *Settings) IsBig(k *Key) bool {
	return over(k.Memory, s.MaxKeyMemory) || over(k.Elements, s.MaxElements) && CollectionLength(k) != Absent
}

func over(value, limit int64) bool { return value > limit && limit > 0 }

// Differences returns the names of the flags in which two settings differ.
func (s *Settings) Differences(other *Settings) (flags []string) {
	for _, flag := range FilterFlags {
		if !sameSet(flag.values(&s.Filter), flag.values(&other.Filter)) {
			flags = append(flags, flag.Name)
		}
	}
	// Unless they choose the keys, the owners may change from one night to the next.
	if chosen := s.Filter.Owners; chosen != nil && !slices.Contains(flags, "owner") && slices.ContainsFunc(chosen, owner.Reassigned(s.Owners, other.Owners)) {
		flags = append(flags, "owner")
	}
	for _, setting := range []struct {
		flag string
		same bool
	}{
		{"target", s.Sizing.Target == other.Sizing.Target},
		{"config", reflect.DeepEqual(s.Sizing.Config, other.Sizing.Config)},
		{"allocator", (s.Sizing.Allocator == memory.SystemJemalloc) == (other.Sizing.Allocator == memory.SystemJemalloc)},
		{"separator", sameSet(s.AllSeparators(), other.AllSeparators())},
		{"depth", s.Depth == other.Depth},
		{"pattern", slices.Equal(s.Patterns, other.Patterns)},
		{"max-key-memory", s.MaxKeyMemory == other.MaxKeyMemory},
		{"max-elements", s.MaxElements == other.MaxElements},
	} {
		if !setting.same {
			flags = append(flags, setting.flag)
		}
	}
	return flags
}

func sameSet[T comparable](a, b []T) bool {
	within := func(part, whole []T) bool {
		return !slices.ContainsFunc(part, func(item T) bool { return !slices.Contains(whole, item) })
	}
	return within(a, b) && within(b, a)
}

// PatternOptions returns the options for naming families under these settings.
func (s *Settings) PatternOptions() pattern.Options {
	return pattern.Options{Globs: s.Patterns}
}

// Options say how to make a [Summary]. Unlike [Settings], they never stand in the way of merging.
type Options struct {
	Name     string // of the dump
	Keep     int    // length of the lists of keys, if over MinKept
	Parallel bool   // use several cores
	Compare  bool   // also size the keys for every release, in Summary.Releases
}
