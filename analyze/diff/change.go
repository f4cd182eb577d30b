package diff

import (
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/growth"
)

// What a [Change] says became of its keys.
const (
	StatusNew     = "new"
	StatusGone    = "gone"
	StatusGrew    = "grew"
	StatusShrank  = "shrank"
	StatusSame    = "same"
	StatusUnknown = "unknown"
)

// A Change compares some keys in two snapshots. A figure that a side does not
// know is nil, never 0, and the bounds say what is known instead.
type Change struct {
	KeysBefore   *int64 `json:"keys_before,omitempty"`
	KeysAfter    *int64 `json:"keys_after,omitempty"`
	MemoryBefore *int64 `json:"memory_before,omitempty"`
	MemoryAfter  *int64 `json:"memory_after,omitempty"`

	BeforeAtLeast int64 `json:"memory_before_at_least,omitempty"` // what was read of a damaged side
	AfterAtLeast  int64 `json:"memory_after_at_least,omitempty"`
	BeforeAtMost  int64 `json:"memory_before_at_most,omitempty"` // where a side's lists are not exhaustive
	AfterAtMost   int64 `json:"memory_after_at_most,omitempty"`

	// Growth is in bytes. Unless Exact, it is the change nearest to 0 that the bounds allow.
	Growth int64  `json:"growth"`
	Exact  bool   `json:"exact"`
	Status string `json:"status"`
}

// An extent is what one side counted of some keys, and the most memory that it can have missed.
type extent struct {
	summary.Tally
	missed int64
}

func (e extent) provesNone() bool { return e == extent{} }

func (e extent) figures() (keys, memory *int64, atLeast, atMost int64) {
	switch {
	case e.missed == growth.Unbounded:
		return nil, nil, e.Memory, 0
	case e.missed == 0:
		return &e.Keys, &e.Memory, 0, 0
	case e.Keys == 0:
		return nil, nil, 0, e.missed
	}
	return &e.Keys, &e.Memory, 0, e.Memory + e.missed
}

func newChange(before, after extent) Change {
	c := Change{Exact: before.missed == 0 && after.missed == 0}
	c.KeysBefore, c.MemoryBefore, c.BeforeAtLeast, c.BeforeAtMost = before.figures()
	c.KeysAfter, c.MemoryAfter, c.AfterAtLeast, c.AfterAtMost = after.figures()
	counted := after.Memory - before.Memory
	c.Growth = max(counted-before.missed, 0) + min(counted+after.missed, 0)
	switch {
	case before.provesNone() && after.Keys > 0:
		c.Status = StatusNew
	case after.provesNone() && before.Keys > 0:
		c.Status = StatusGone
	case c.Growth > 0:
		c.Status = StatusGrew
	case c.Growth < 0:
		c.Status = StatusShrank
	case c.Exact:
		c.Status = StatusSame
	default:
		c.Status = StatusUnknown
	}
	return c
}

// Bytes returns Growth, for code that handles any row.
func (c Change) Bytes() int64 { return c.Growth }
