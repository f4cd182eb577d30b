package export

import (
	"bufio"
	"cmp"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/rdblens/rdblens/parser"
)

// Expanding a value costs several times as much as skipping it. So to use more
// cores, each of several workers reads the whole input, and writes the keys of
// every nth stretch of it. On two cores that takes a third less time for collections.

const (
	stretchBytes = 512 << 10
	mostWorkers  = 3
	queuedBlocks = 10 // of blockBytes, enough for the output of a stretch
)

// workers returns how many are worth running.
func (p *Plan) workers() int {
	const largestToHoldTwice = 2 << 20
	var size int64
	for d := range p.dumps {
		if size += d.size; d.spool == nil && d.size != d.fileSize {
			return 1 // each worker would have to decompress it
		}
	}
	if p.options.Input.SingleThreaded || p.largest > largestToHoldTwice || p.chosenBytes < max(size/4, 2*stretchBytes) {
		return 1
	}
	return min(runtime.GOMAXPROCS(0), mostWorkers)
}

// A keyWriter writes one key after another, as the parser visits their values.
type keyWriter interface {
	parser.Visitor
	begin(*dump, *parser.Entry)
	end() error
	// flush passes on what the writer holds back, and close frees it.
	flush()
	close()
}

// writeKeys writes the same bytes with any number of workers.
func (p *Plan) writeKeys(out *bufio.Writer, newWriter func(*bufio.Writer) keyWriter) error {
	workers := p.workers()
	if workers == 1 {
		return p.writeShare(0, 1, newWriter(out), nil)
	}
	queues, errs, stop := make([]*outputQueue, workers), make([]error, workers), make(chan struct{})
	var running sync.WaitGroup
	for i := range queues {
		q := newOutputQueue(stop)
		queues[i] = q
		running.Go(func() {
			defer close(q.filled)
			errs[i] = p.writeShare(i, workers, newWriter(q.out), q.endStretch)
			_ = q.out.Flush() // fails only once nothing more is wanted
		})
	}
	turn := 0
	for queues[turn].copyStretch(out) {
		turn = (turn + 1) % workers
	}
	close(stop)
	running.Wait()
	return cmp.Or(writeErr(out), errs[turn])
}

// writeShare writes the stretches of one of so many workers.
func (p *Plan) writeShare(worker, workers int, w keyWriter, endStretch func() error) error {
	defer w.close()
	var current *dump
	turn, stretch, writing := -1, int64(0), false
	return p.eachKey(worker == 0, func(d *dump, r *parser.Reader, e *parser.Entry) error {
		if d != current || e.Offset/stretchBytes != stretch {
			current, stretch, turn = d, e.Offset/stretchBytes, (turn+1)%workers
		}
		if turn == worker {
			writing = true
			w.begin(d, e)
			if err := r.ReadValue(w); err != nil {
				return err
			}
			return w.end()
		}
		if writing {
			writing = false
			w.flush()
			if err := endStretch(); err != nil {
				return err
			}
		}
		return r.ReadValue(nil)
	})
}

// An outputQueue holds a worker's output until it is that worker's turn.
type outputQueue struct {
	out          *bufio.Writer
	filled, free chan []byte // an empty buffer ends a stretch
	stop         chan struct{}
}

func newOutputQueue(stop chan struct{}) *outputQueue {
	q := &outputQueue{filled: make(chan []byte, queuedBlocks), free: make(chan []byte, queuedBlocks), stop: stop}
	for range queuedBlocks {
		q.free <- nil
	}
	q.out = bufio.NewWriterSize(q, blockBytes)
	return q
}

func (q *outputQueue) Write(p []byte) (int, error) {
	for block := range slices.Chunk(p, blockBytes) {
		if err := q.send(block); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

func (q *outputQueue) send(p []byte) error {
	select {
	case buf := <-q.free:
		if buf == nil {
			buf = make([]byte, 0, blockBytes)
		}
		q.filled <- append(buf[:0], p...)
		return nil
	case <-q.stop:
		return io.ErrClosedPipe
	}
}

func (q *outputQueue) endStretch() error { return cmp.Or(q.out.Flush(), q.send(nil)) }

// copyStretch reports whether another stretch follows.
func (q *outputQueue) copyStretch(out io.Writer) bool {
	for buf := range q.filled {
		_, err := out.Write(buf)
		if q.free <- buf; err != nil || len(buf) == 0 {
			return err == nil
		}
	}
	return false
}
