package export

import (
	"errors"
	"math"
)

// Deadlines says what becomes of the deadlines of keys and fields.
type Deadlines string

// The choices. The zero value is Keep.
const (
	Keep  Deadlines = "keep"
	Shift Deadlines = "shift" // each has the time that it had left at the save
	Drop  Deadlines = "drop"
)

// ErrNoSaveTime refuses to shift deadlines by an unknown time.
var ErrNoSaveTime = errors.New("the dump does not record when it was saved, so its deadlines cannot be shifted")

// deadline returns what to write for one of d's deadlines, or 0 for none.
// Commands are shifted by the server, as they may be loaded much later.
func (p *Plan) deadline(d *dump, has bool, ms int64) int64 {
	switch {
	case !has || p.options.Deadlines == Drop:
		return 0
	case p.options.Deadlines != Shift:
		return max(ms, 1)
	}
	left := min(max(ms, 0)-d.savedMs(), math.MaxInt64/2)
	if p.options.Format != RESP {
		left += p.options.Now.UnixMilli()
	}
	return max(left, 1)
}

func (d *dump) savedMs() int64 { return d.info.SavedAt * 1000 }

// expiredAtSave reports whether a field was gone already, and only not yet removed.
func (d *dump) expiredAtSave(fieldMs int64) bool { return fieldMs != 0 && fieldMs < d.savedMs() }

// hasPassed reports whether a server would now drop something with this deadline.
func (p *Plan) hasPassed(ms int64) bool {
	return p.options.Format != JSONL && p.options.keepsDeadlines() && ms <= p.options.Now.UnixMilli()
}

func (o *Options) keepsDeadlines() bool { return o.Deadlines == "" || o.Deadlines == Keep }
