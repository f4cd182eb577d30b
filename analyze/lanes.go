package analyze

import (
	"errors"
	"io"
)

// A Lane takes every key in file order, a batch at a time. The keys are valid
// only during the call.
type Lane func(keys []Key)

// A batchLane is a Lane that takes the batch as it is stored.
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
// calls once the model is known. In parallel, lanes run beside each other and
// the parser, but each still sees the same keys in the same order, one call at
// a time. It returns nil at the verified end of the dump.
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
