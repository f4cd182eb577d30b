package scan

import (
	"errors"
	"io"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rdblens/rdblens/parser"
)

// ErrStopped is what [Scanner.Run] returns after [Scanner.Stop].
var ErrStopped = errors.New("stopped before the end")

// Stop ends [Scanner.Run] early. A collector may call it.
func (s *Scanner) Stop() { s.stopped.Store(true) }

// Times say how much of [Scanner.Run] only one worker can do at once.
type Times struct {
	Running time.Duration   // in all
	Cutting time.Duration   // waiting for input, finding where records end, and reading huge values
	Merging []time.Duration // for each collector
}

// Times returns those of the Run that has ended, if the Scanner is Timed.
func (s *Scanner) Times() Times { return s.times }

// busyWorkers counts over all dumps, so that reading several at once takes no more workers than there are cores.
var busyWorkers atomic.Int32

// Run reads the whole dump into the collectors that start returns, which it
// calls once the model is known. It returns nil at the verified end of the dump.
func (s *Scanner) Run(parallel bool, start func() []Collector) error {
	first := newWorker(s)
	entry, err := s.nextKey()
	if s.model == nil {
		return err
	}
	p := &pipeline{scanner: s, wholes: start(), entry: entry, maxWorkers: 1, began: time.Now()}
	if parallel {
		p.maxWorkers = runtime.GOMAXPROCS(0)
	}
	p.checking, s.times.Merging = newTurns(p.maxWorkers), make([]time.Duration, len(p.wholes))
	for range p.wholes {
		p.merging = append(p.merging, newTurns(p.maxWorkers))
	}
	p.workers = 1
	busyWorkers.Add(1)
	p.work(first)
	p.helpers.Wait()
	s.times.Running = p.clock()
	// Other workers may have cut runs past the damage, which must not show.
	if *s.Info() = p.info; p.err == io.EOF { //nolint:errorlint // Only io.EOF itself means a verified end.
		return nil
	}
	return p.err
}

// A pipeline is what the workers share. Each takes a batch through all the
// steps, so that it stays in the cache of one core.
type pipeline struct {
	scanner    *Scanner
	wholes     []Collector
	maxWorkers int
	began      time.Time
	helpers    sync.WaitGroup
	ended      atomic.Bool

	cutting sync.Mutex // guards the dump's Reader and what follows
	batches int
	workers int
	entry   *parser.Entry // the first key, whose value is yet to be read

	checking turns // guards what follows
	err      error // the first in file order
	info     parser.Info

	merging []turns // for each collector
}

// clock stands still unless it is wanted, since reading it costs as much as merging a small batch.
func (p *pipeline) clock() time.Duration {
	if !p.scanner.Timed {
		return 0
	}
	return time.Since(p.began)
}

func (p *pipeline) work(w *worker) {
	defer busyWorkers.Add(-1)
	w.start(p.wholes)
	for {
		p.cutting.Lock()
		if p.ended.Load() {
			p.cutting.Unlock()
			return
		}
		number := p.cut(w)
		if len(w.batch.Names) > hugeName { // hold one such name at a time
			p.collect(w, number)
			p.cutting.Unlock()
		} else {
			p.cutting.Unlock()
			p.collect(w, number)
		}
	}
}

// cut gives the worker the next run, or else has it read the next key, and returns the number of that batch.
func (p *pipeline) cut(w *worker) int {
	const batchesAlone = 4 // a tiny dump is not worth more workers
	s, start := p.scanner, p.clock()
	switch w.keysRead, w.err, w.hasRun = 0, nil, false; {
	case s.stopped.Load():
		w.err = ErrStopped
	case w.runs.Cut() > 0:
		w.hasRun = true
	default:
		if p.entry == nil {
			p.entry, w.err = s.reader.NextKey()
		}
		if w.err == nil {
			w.readAlone(s.reader, p.entry)
		}
	}
	w.info, p.entry = *s.Info(), nil
	if p.batches++; w.err != nil {
		p.ended.Store(true)
	} else if p.batches > batchesAlone && p.workers < p.maxWorkers && int(busyWorkers.Load()) < p.maxWorkers {
		p.workers++
		busyWorkers.Add(1)
		p.helpers.Go(func() { p.work(newWorker(s)) })
	}
	s.times.Cutting += p.clock() - start
	return p.batches - 1
}

func (p *pipeline) collect(w *worker, number int) {
	defer w.batch.Reset()
	if w.hasRun {
		w.readRun()
	}
	if !p.check(w, number) {
		return
	}
	for i, part := range w.parts {
		hasKeys := len(w.batch.Keys) > 0
		if hasKeys {
			part.Add(&w.batch)
		}
		if p.merging[i].wait(number); hasKeys {
			start := p.clock()
			p.wholes[i].Merge(part)
			p.scanner.times.Merging[i] += p.clock() - start
		}
		p.merging[i].pass(number)
	}
}

// check reports whether a batch counts, which it does if no earlier one met an error.
func (p *pipeline) check(w *worker, number int) bool {
	p.checking.wait(number)
	defer p.checking.pass(number)
	if p.err != nil {
		return false
	}
	if p.scanner.keysRead += w.keysRead; w.err != nil {
		p.err, p.info = w.err, w.info
		p.ended.Store(true)
	}
	return true
}

// turns let numbered batches take a step in order. A worker holds one batch, so
// no two that wait can share a channel.
type turns []chan struct{}

func newTurns(workers int) turns {
	t := make(turns, workers)
	for i := range t {
		t[i] = make(chan struct{}, 1)
	}
	t[0] <- struct{}{}
	return t
}

func (t turns) wait(number int) { <-t[number%len(t)] }
func (t turns) pass(number int) { t[(number+1)%len(t)] <- struct{}{} }
