package analyze

import (
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rdblens/rdblens/internal/short"
)

const (
	batchKeys      = 1024
	batchNameBytes = 64 << 10
	batchesAhead   = 16
)

// A batch is a run of keys that owns their names, so that it can outlive the Scanner's next step.
type batch struct {
	keys    []Key
	names   []byte                // of all the keys, end to end
	bounds  [batchKeys + 1]uint32 // name i is names[bounds[i]:bounds[i+1]]
	extras  []Extra
	readers atomic.Int32
}

func (b *batch) fill(s *Scanner) error {
	if b.keys == nil || cap(b.names) > 4*batchNameBytes {
		b.keys, b.names = make([]Key, batchKeys), make([]byte, 0, batchNameBytes+batchNameBytes/4)
	}
	if s.stopped.Load() {
		b.keys, b.names = b.keys[:0], b.names[:0]
		return ErrStopped
	}
	b.keys, b.names, b.extras = b.keys[:batchKeys], b.names[:0], b.extras[:0]
	for count := range batchKeys {
		k := &b.keys[count]
		if err := s.Next(k); err != nil {
			b.keys = b.keys[:count]
			return err
		}
		// There is room for a short name as long as the batch is not full.
		start, size := len(b.names), len(k.Name)
		if size <= short.Size && cap(k.Name) >= short.Size {
			own := b.names[start:cap(b.names)]
			short.Copy((*[short.Size]byte)(own), (*[short.Size]byte)(k.Name[:short.Size]))
			b.names, k.Name = b.names[:start+size], own[:size]
		} else {
			b.names = slices.Grow(append(b.names, k.Name...), short.Size) // lanes read past a name's end
			k.Name = b.names[start:]
		}
		b.bounds[count+1] = uint32(start + size)
		if k.Extra != nil {
			b.extras = append(b.extras, *k.Extra)
			k.Extra = &b.extras[len(b.extras)-1]
		}
		if start+size >= batchNameBytes {
			b.keys = b.keys[:count+1]
			break
		}
	}
	return nil
}

// A Lane takes every key in file order, a batch at a time. The keys are shared
// with other lanes, and valid only during the call.
type Lane func(keys []Key)

// A batchLane is a Lane that also sees how the names are stored.
type batchLane func(*batch)

func batchLanes(lanes []Lane) (wrapped []batchLane) {
	for _, lane := range lanes {
		wrapped = append(wrapped, func(b *batch) { lane(b.keys) })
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

func (s *Scanner) runParallel(b *batch, lanes []batchLane) (err error) {
	free, queues := make(chan *batch, batchesAhead), make([]chan *batch, len(lanes))
	for range batchesAhead - 1 {
		free <- new(batch)
	}
	var running, inFlight sync.WaitGroup
	for i, lane := range lanes {
		queues[i] = make(chan *batch, batchesAhead)
		running.Go(func() {
			for b := range queues[i] {
				lane(b)
				if b.readers.Add(-1) == 0 {
					free <- b
					inFlight.Done()
				}
			}
		})
	}
	for {
		b.readers.Store(int32(len(lanes)))
		inFlight.Add(1)
		for _, queue := range queues {
			queue <- b
		}
		if err != nil {
			break
		}
		if len(b.names) > 4*batchNameBytes {
			inFlight.Wait() // hold one huge name at a time
			b.keys, b.names = nil, nil
		}
		b = <-free
		err = b.fill(s)
	}
	for _, queue := range queues {
		close(queue)
	}
	running.Wait()
	return err
}
