package resp

import (
	"bytes"
	"io"
)

// AtomicWrite is the most that Linux writes to a pipe whole or not at all.
const AtomicWrite = 4096

// A Pipe passes commands on so that what it has written ends inside a command
// until it is flushed. A client takes an end between two commands for success,
// and this process may be killed at any time.
type Pipe struct {
	w       io.Writer
	size    int
	held    []byte
	started bool
}

// NewPipe writes the "*" that opens any command. Later writes have up to size bytes.
func NewPipe(w io.Writer, size int) (*Pipe, error) {
	_, err := io.WriteString(w, "*")
	return &Pipe{w: w, size: size}, err
}

func (p *Pipe) Write(b []byte) (int, error) {
	if p.held = append(p.held, b...); !p.started && len(b) > 0 {
		p.held, p.started = p.held[1:], true
	}
	rest := p.held
	for len(rest) > p.size {
		piece := rest[:p.size]
		// The client's ECHO opens with a line break, which can stand in for a missing one.
		if whole := bytes.TrimSuffix(bytes.TrimSuffix(piece, []byte("\n")), []byte("\r")); bytes.HasSuffix(whole, []byte("end")) {
			piece = whole[:len(whole)-1]
		}
		if _, err := p.w.Write(piece); err != nil {
			return 0, err
		}
		rest = rest[len(piece):]
	}
	p.held = append(p.held[:0], rest...)
	return len(b), nil
}

// Flush writes the rest.
func (p *Pipe) Flush() error {
	_, err := p.w.Write(p.held)
	p.held = p.held[:0]
	return err
}
