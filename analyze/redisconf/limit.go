package redisconf

import (
	"fmt"
	"slices"
)

// A Limit is a directive past which a set, sorted set or hash is no longer packed.
type Limit uint8

// The limits.
const (
	NoLimit Limit = iota
	HashEntries
	HashValue
	SetEntries
	SetValue
	IntsetEntries
	ZSetEntries
	ZSetValue
)

// Limits holds the value of each [Limit].
type Limits [ZSetValue + 1]int64

var limitNames = [len(Limits{})]string{
	"", "hash-max-listpack-entries", "hash-max-listpack-value", "set-max-listpack-entries", "set-max-listpack-value",
	"set-max-intset-entries", "zset-max-listpack-entries", "zset-max-listpack-value",
}

// OnLength returns the limit on each element's length that goes with a limit on entries. An intset has none.
func (l Limit) OnLength() Limit {
	if l == HashEntries || l == SetEntries || l == ZSetEntries {
		return l + 1
	}
	return NoLimit
}

// String returns the directive as today's servers spell it.
func (l Limit) String() string { return limitNames[l] }

// MarshalText writes the directive.
func (l Limit) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText reads a directive.
func (l *Limit) UnmarshalText(text []byte) error {
	i := slices.Index(limitNames[:], string(text))
	if i < 0 {
		return fmt.Errorf("unknown limit %q", text)
	}
	*l = Limit(i)
	return nil
}
