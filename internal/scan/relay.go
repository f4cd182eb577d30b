package scan

import (
	"runtime"
	"sync"
	"time"
)

// MostWorkers is as many as the parser, which only one can use at a time, keeps busy.
const MostWorkers = 4

// runParallel has each worker parse a batch and take it through all the lanes,
// while the next worker follows one step behind. A batch so stays in the cache
// of one core. Moving it to another can cost more than analyzing it.
func (s *Scanner) runParallel(first *Batch, route Route) error {
	workers := min(max(runtime.GOMAXPROCS(0), 2), MostWorkers)
	r := relay{scanner: s, Route: route, waking: newTurns(workers), parsing: newTurns(workers)}
	for range route.Lanes {
		r.laneTurns = append(r.laneTurns, newTurns(workers))
	}
	// The first worker has parsed its batch already.
	r.waking.wait(0)
	r.waking.pass(0)
	r.parsing.wait(0)
	var running sync.WaitGroup
	for worker := 1; worker < workers; worker++ {
		running.Go(func() { r.work(&Batch{Worker: worker}) })
	}
	r.analyze(first)
	r.work(first)
	running.Wait()
	return r.err
}

// A relay is what the workers share.
type relay struct {
	scanner *Scanner
	Route
	waking, parsing turns
	laneTurns       []turns
	err             error // that ended the parsing
}

func (r *relay) work(b *Batch) {
	for {
		r.waking.wait(b.Worker)
		r.parsing.waitAwake(b.Worker)
		if r.err != nil {
			r.waking.pass(b.Worker)
			r.parsing.pass(b.Worker)
			return
		}
		// Waking a thread takes as long as parsing a part of a batch, so the next worker is called early.
		b.Reset(r.scanner)
		r.err = b.fill(r.scanner, BatchKeys*3/4)
		if r.waking.pass(b.Worker); r.err == nil {
			r.err = b.fill(r.scanner, BatchKeys)
		}
		r.analyze(b)
	}
}

// analyze passes on the turn to parse, and takes a batch through the lanes.
func (r *relay) analyze(b *Batch) {
	if b.isHuge() { // hold one such name at a time
		defer r.parsing.pass(b.Worker)
		defer b.release()
	} else {
		r.parsing.pass(b.Worker)
	}
	r.Prepare(b)
	for i, lane := range r.Lanes {
		r.laneTurns[i].wait(b.Worker)
		lane(b)
		r.laneTurns[i].pass(b.Worker)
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
	for start := time.Now(); len(t[worker]) == 0 && time.Since(start) < moments; {
		continue
	}
	t.wait(worker)
}
