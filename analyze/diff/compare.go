package diff

import (
	"cmp"
	"io"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/keyjoin"
	"github.com/rdblens/rdblens/internal/missing"
)

// DefaultTTLTolerance allows for a copy that sets each TTL anew.
const DefaultTTLTolerance = 10 * time.Second

// ErrNoKeys means that a side's keys were not read by the [Comparer], as those of a saved report are not.
var ErrNoKeys = missing.ErrNoKeys

// A Comparer compares two snapshots key by key. Have it summarize each dump, make a [Diff]
// of the summaries, and then call Compare. It keeps the names of all keys in a private
// temporary file until it is closed. The zero value allows deadlines no difference.
type Comparer struct {
	TTLTolerance time.Duration
	Examples     int  // to keep of each change in each family, if more than 5
	Parallel     bool // use several cores

	store keyjoin.Store
}

// Summarize is analyze.Summarize for a dump of the newer side or of the older. Calls may overlap.
func (c *Comparer) Summarize(newer bool, src io.Reader, settings summary.Settings, options summary.Options) (*analyze.Summary, error) {
	return c.store.Summarize(arith.OneIf(newer), src, settings, options)
}

// Close removes the temporary file.
func (c *Comparer) Close() { c.store.Close() }

// Compare adds to d, which must not yet be redacted, what became of each key. If each is not nil,
// it gets every key that differs, in an order that depends on the names alone, and must keep none.
func (c *Comparer) Compare(d *Diff, each func(*Difference) error) error {
	if !c.store.Admit(0, d.before.Summary) || !c.store.Admit(1, d.after.Summary) {
		return ErrNoKeys
	}
	const mostWorkers = 4 // each holds a bucket
	counters := make([]*counter, 1)
	if c.Parallel && each == nil {
		counters = make([]*counter, min(runtime.GOMAXPROCS(0), mostWorkers))
	}
	var workers sync.WaitGroup
	var next atomic.Int32
	errs := make([]error, len(counters))
	for i := range counters {
		counters[i] = newCounter(d, max(c.Examples, leastExamples), each)
		m := &matcher{
			Join: c.store.NewJoin(), toleranceMs: uint64(c.TTLTolerance.Milliseconds()), dueByMs: missing.LastSaveMs(d.before.Summary, d.after.Summary),
			whole: [2]bool{d.before.whole, d.after.whole}, emit: counters[i].add,
		}
		m.Visit, m.Ordered = m.visit, each != nil
		workers.Go(func() {
			for bucket := next.Add(1) - 1; bucket < keyjoin.Buckets && errs[i] == nil; bucket = next.Add(1) - 1 {
				errs[i] = m.Run(int(bucket))
			}
		})
	}
	workers.Wait()
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	d.setCompared(counters, c.TTLTolerance)
	return nil
}
