package analyze

import (
	"errors"
	"io"
	"runtime"
	"sync"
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
	err := b.fill(s)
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
		err = b.fill(s)
	}
}

// runParallel has each worker parse a batch and take it through all the lanes,
// while the next worker follows one step behind. A batch so stays in the cache
// of one core. Moving it to another can cost more than analyzing it.
func (s *Scanner) runParallel(first *batch, lanes []batchLane) (err error) {
	workers := min(max(runtime.GOMAXPROCS(0), 2), mostWorkers)
	parsing, laneTurns := newTurns(workers), make([]turns, len(lanes))
	for i := range lanes {
		laneTurns[i] = newTurns(workers)
	}
	var running sync.WaitGroup
	for worker := range workers {
		running.Go(func() {
			b, filled := &batch{worker: worker}, worker == 0
			if filled {
				b = first
			}
			for ; ; filled = false {
				parsing.wait(worker)
				if err != nil {
					parsing.pass(worker)
					return
				}
				if !filled {
					err = b.fill(s)
				}
				huge := b.isHuge()
				if !huge {
					parsing.pass(worker)
				}
				for i, lane := range lanes {
					laneTurns[i].wait(worker)
					lane(b)
					laneTurns[i].pass(worker)
				}
				if huge { // hold one such name at a time
					b.kinds, b.names, b.room.keys = nil, nil, nil
					parsing.pass(worker)
				}
			}
		})
	}
	running.Wait()
	return err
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
