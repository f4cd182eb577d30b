package analyze

import (
	"runtime"
	"sync"
	"time"
)

// mostWorkers is as many as the parser, which only one can use at a time, keeps busy.
const mostWorkers = 4

// runParallel has each worker parse a batch and take it through all the lanes,
// while the next worker follows one step behind. A batch so stays in the cache
// of one core. Moving it to another can cost more than analyzing it.
func (s *Scanner) runParallel(first *batch, route route) error {
	workers := min(max(runtime.GOMAXPROCS(0), 2), mostWorkers)
	r := relay{scanner: s, route: route, waking: newTurns(workers), parsing: newTurns(workers)}
	for range route.lanes {
		r.laneTurns = append(r.laneTurns, newTurns(workers))
	}
	// The first worker has parsed its batch already.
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
	scanner *Scanner
	route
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
	r.prepare(b)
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
	for start := time.Now(); len(t[worker]) == 0 && time.Since(start) < moments; {
		continue
	}
	t.wait(worker)
}
