package analyze

import (
	"errors"
	"io"
	"runtime"
	"sync"
	"time"
)

// mostWorkers is as many as the parser, which only one can use at a time, keeps busy.
const mostWorkers = 4

// A Lane takes every key in file order, a batch at a time. The keys are valid
// only during the call.
type Lane func(keys []Key)

// A batchLane is a Lane that also sees how the names are stored.
type batchLane func(*batch)

func batchLanes(lanes []Lane) (wrapped []batchLane) {
	for _, lane := range lanes {
		wrapped = append(wrapped, func(b *batch) { lane(b.allKeys()) })
	}
	return wrapped
}

// ErrStopped is what [Scanner.Run] returns after [Scanner.Stop].
var ErrStopped = errors.New("stopped before the end")

// Stop ends [Scanner.Run] early. A Lane may call it.
func (s *Scanner) Stop() { s.stopped.Store(true) }

// Run reads the rest of the dump into the lanes that newLanes returns, which it
// calls once the model is known. In parallel, each lane has a goroutine; since
// each still sees the same keys in the same order, results do not change. It
// returns nil at the verified end of the dump.
func (s *Scanner) Run(parallel bool, newLanes func() []Lane) error {
	return s.runBatches(parallel, func() []batchLane { return batchLanes(newLanes()) })
}

func (s *Scanner) runBatches(parallel bool, newLanes func() []batchLane) error {
	if err := s.run(parallel, newLanes); err != io.EOF { //nolint:errorlint // Only io.EOF itself means a verified end.
		return err
	}
	return nil
}

func (s *Scanner) run(parallel bool, newLanes func() []batchLane) error {
	b := new(batch)
	b.reset(s)
	err := b.fill(s, batchKeys)
	if s.model == nil {
		return err
	}
	lanes := newLanes()
	if parallel && err == nil {
		return s.runParallel(b, lanes)
	}
	for {
		for _, lane := range lanes {
			lane(b)
		}
		if err != nil {
			return err
		}
		b.reset(s)
		err = b.fill(s, batchKeys)
	}
}

// runParallel has each worker parse a batch and take it through all the lanes,
// while the next worker follows one step behind. A batch so stays in the cache
// of one core. Moving it to another can cost more than analyzing it.
func (s *Scanner) runParallel(first *batch, lanes []batchLane) error {
	workers := min(max(runtime.GOMAXPROCS(0), 2), mostWorkers)
	r := relay{scanner: s, lanes: lanes, waking: newTurns(workers), parsing: newTurns(workers)}
	for range lanes {
		r.laneTurns = append(r.laneTurns, newTurns(workers))
	}
	r.waking.wait(0)
	r.waking.pass(0)
	r.parsing.wait(0)
	var running sync.WaitGroup
	for worker := 1; worker < workers; worker++ {
		running.Go(func() { r.work(&batch{worker: worker}) })
	}
	r.analyze(first)
	r.work(first)
	running.Wait()
	return r.err
}

// A relay is what the workers share.
type relay struct {
	scanner         *Scanner
	lanes           []batchLane
	waking, parsing turns
	laneTurns       []turns
	err             error // that ended the parsing
}

func (r *relay) work(b *batch) {
	for {
		r.waking.wait(b.worker)
		r.parsing.waitAwake(b.worker)
		if r.err != nil {
			r.waking.pass(b.worker)
			r.parsing.pass(b.worker)
			return
		}
		// Waking a thread takes as long as parsing a part of a batch, so the next worker is called early.
		b.reset(r.scanner)
		r.err = b.fill(r.scanner, batchKeys*3/4)
		if r.waking.pass(b.worker); r.err == nil {
			r.err = b.fill(r.scanner, batchKeys)
		}
		r.analyze(b)
	}
}

// analyze passes on the turn to parse, and takes a batch through the lanes.
func (r *relay) analyze(b *batch) {
	if b.isHuge() { // hold one such name at a time
		defer r.parsing.pass(b.worker)
		defer b.release()
	} else {
		r.parsing.pass(b.worker)
	}
	for i, lane := range r.lanes {
		r.laneTurns[i].wait(b.worker)
		lane(b)
		r.laneTurns[i].pass(b.worker)
	}
}

// turns let workers use something one after another, round and round.
type turns []chan struct{}

func newTurns(workers int) turns {
	t := make(turns, workers)
	for i := range t {
		t[i] = make(chan struct{}, 1)
	}
	t[0] <- struct{}{}
	return t
}

func (t turns) wait(worker int) { <-t[worker] }
func (t turns) pass(worker int) { t[(worker+1)%len(t)] <- struct{}{} }

// waitAwake is wait for a turn that should come within moments.
func (t turns) waitAwake(worker int) {
	const moments = 100 * time.Microsecond
	for start := time.Now(); len(t[worker]) == 0; {
		if time.Since(start) > moments {
			break
		}
	}
	t.wait(worker)
}
