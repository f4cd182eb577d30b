package export

import (
	"bufio"
	"cmp"
	"io"
	"runtime"
	"sync"

	"github.com/rdblens/rdblens/parser"
)

// Expanding a value costs several times as much as skipping it. So to use more
// cores, each of several lanes reads the whole input, and expands the keys of
// every nth stretch of it.

const (
	stretchBytes = 512 << 10
	mostLanes    = 3
	laneBuffers  = 10 // of blockBytes, enough for the output of a stretch
)

// A lane is one of the readers of a pass.
type lane struct {
	number, of int

	dump      *dump
	stretch   int64 // within the dump
	stretches int   // begun so far, in all dumps
}

// owns must be asked about every chosen key.
func (l *lane) owns(d *dump, e *parser.Entry) bool {
	if stretch := e.Offset / stretchBytes; d != l.dump || stretch != l.stretch {
		l.dump, l.stretch = d, stretch
		l.stretches++
	}
	return (l.stretches-1)%l.of == l.number
}

// lanes returns how many are worth running.
func (p *Plan) lanes() int {
	const largestToHoldTwice = 2 << 20
	var size int64
	for _, in := range p.inputs {
		for _, d := range in.dumps {
			if size += d.size; d.spool == nil && d.size != in.file.Size {
				return 1 // each lane would have to decompress it
			}
		}
	}
	if p.options.Input.SingleThreaded || p.largest > largestToHoldTwice || p.chosenBytes < max(size/4, 2*stretchBytes) {
		return 1
	}
	return min(runtime.GOMAXPROCS(0), mostLanes)
}

// A keyWriter writes one key after another, as the parser visits their values.
type keyWriter interface {
	parser.Visitor
	begin(*dump, *parser.Entry)
	end() error
	// pass is told of a key that another lane writes.
	pass(*parser.Entry)
	close()
}

// writeKeys writes the same bytes with any number of lanes.
func (p *Plan) writeKeys(out *bufio.Writer, newWriter func(*bufio.Writer) keyWriter) error {
	lanes := p.lanes()
	if lanes == 1 {
		return p.writeLane(&lane{of: 1}, newWriter(out), nil)
	}
	relays, errs, stop := make([]*relay, lanes), make([]error, lanes), make(chan struct{})
	var running sync.WaitGroup
	for i := range relays {
		r := newRelay(stop)
		relays[i] = r
		running.Go(func() {
			defer close(r.filled)
			errs[i] = p.writeLane(&lane{number: i, of: lanes}, newWriter(r.out), r.endStretch)
			_ = r.out.Flush() // fails only once nothing more is wanted
		})
	}
	turn := 0
	for relays[turn].copyStretch(out) {
		turn = (turn + 1) % lanes
	}
	close(stop)
	running.Wait()
	return cmp.Or(writeErr(out), errs[turn])
}

func (p *Plan) writeLane(l *lane, w keyWriter, endStretch func() error) error {
	defer w.close()
	writing := false
	return p.reread(l.number == 0, func(d *dump, src io.Reader) error {
		r := parser.NewReaderOptions(src, p.parserOptions(nil))
		defer r.Close()
		return d.blame(p.eachChosen(d, r, func(e *parser.Entry) error {
			if l.owns(d, e) {
				writing = true
				w.begin(d, e)
				if err := r.ReadValue(w); err != nil {
					return err
				}
				return w.end()
			}
			if w.pass(e); writing {
				writing = false
				if err := endStretch(); err != nil {
					return err
				}
			}
			return r.ReadValue(nil)
		}))
	})
}

// A relay holds a lane's output until it is that lane's turn.
type relay struct {
	out          *bufio.Writer
	filled, free chan []byte // an empty buffer ends a stretch
	stop         chan struct{}
}

func newRelay(stop chan struct{}) *relay {
	r := &relay{filled: make(chan []byte, laneBuffers), free: make(chan []byte, laneBuffers), stop: stop}
	for range laneBuffers {
		r.free <- nil
	}
	r.out = bufio.NewWriterSize(r, blockBytes)
	return r
}

func (r *relay) Write(p []byte) (int, error) {
	for done := 0; done < len(p); done += blockBytes {
		if err := r.send(p[done:min(done+blockBytes, len(p))]); err != nil {
			return done, err
		}
	}
	return len(p), nil
}

func (r *relay) send(p []byte) error {
	select {
	case buf := <-r.free:
		if buf == nil {
			buf = make([]byte, 0, blockBytes)
		}
		r.filled <- append(buf[:0], p...)
		return nil
	case <-r.stop:
		return io.ErrClosedPipe
	}
}

func (r *relay) endStretch() error { return cmp.Or(r.out.Flush(), r.send(nil)) }

// copyStretch reports whether another stretch follows.
func (r *relay) copyStretch(out io.Writer) bool {
	for buf := range r.filled {
		_, err := out.Write(buf)
		if r.free <- buf; err != nil || len(buf) == 0 {
			return err == nil
		}
	}
	return false
}
