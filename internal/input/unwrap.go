package input

import (
	"bufio"
	"errors"
	"fmt"
	"io"
)

// MaxLayers is how many compressions and archives may surround a dump. A
// gzipped tar of gzipped dumps has three.
const MaxLayers = 8

var (
	errTooDeep  = fmt.Errorf("more than %d layers of compression and archives", MaxLayers)
	errForeign  = errors.New("not a dump")
	errUnopened = errors.New("it may hold a dump")
	errOnlyLog  = errors.New("an append-only file of commands, with no RDB snapshot; " +
		"load it into a server and SAVE, or rewrite it with aof-use-rdb-preamble yes")
)

// An item is a file or a member of an archive, on its way through the layers.
type item struct {
	name    string
	layers  int
	aofBase bool
	// wanted is set if the user named it or its name promises a dump. Foreign
	// content is then damage to report, where otherwise it is errForeign.
	wanted bool
}

// A walker takes one File apart.
type walker struct {
	opts    Options
	visit   func(Stream) error
	wrapped bool    // the file has a layer of compression or tar
	stopped error   // what visit returned
	damage  []error // found in members of archives, after their visit
}

func (w *walker) run(it item, r io.Reader) error {
	err := w.unwrap(it, r, w.emit)
	if w.stopped != nil {
		return w.stopped
	}
	if err != nil {
		w.damage = append(w.damage, &Error{Name: it.name, Err: err})
	}
	return errors.Join(w.damage...)
}

func (w *walker) emit(s Stream) error {
	if w.wrapped { // a bare pipe is not drained, so there is no need to wait for it
		lent := &lease{reader: s.Reader}
		defer lent.end()
		s.Reader = lent
	}
	w.stopped = w.visit(s)
	return w.stopped
}

func (w *walker) skip(s Skip) {
	if w.opts.OnSkip != nil {
		w.opts.OnSkip(s)
	}
}

// unwrap removes layers from r until it finds dumps or reports to pass to emit.
func (w *walker) unwrap(it item, r io.Reader, emit func(Stream) error) error {
	if it.layers > MaxLayers {
		return errTooDeep
	}
	w.wrapped = w.wrapped || it.layers > 0
	in := peek(r)
	// A tar comes first, since it starts with a member's name, which could be any magic.
	if isTar(in.head) {
		return w.readTar(it, in, emit)
	}
	if codec, ok := codecFor(in.head); ok {
		return w.decompress(codec, it, in, emit)
	}

	stream := Stream{Reader: in, Name: it.name, Kind: Dump, AOFBase: it.aofBase}
	object, report := jsonOpening(in.head)
	switch {
	case isDump(in.head):
	case report, object && it.wanted:
		stream.Kind = Report
	case in.failure() != nil:
		return in.failure()
	case hasTarMagic(in.head):
		return w.readTar(it, in, emit)
	case !it.wanted && refusal(in.head) != nil:
		return fmt.Errorf("%w: %w", errUnopened, refusal(in.head))
	case !it.wanted:
		return errForeign
	case isCommandLog(in.head):
		return errOnlyLog
	case refusal(in.head) != nil:
		return refusal(in.head)
	}
	return emit(stream)
}

func (w *walker) decompress(c codec, it item, in io.Reader, emit func(Stream) error) error {
	decoder, err := c.open(bufio.NewReaderSize(in, compressedBufferSize), w.opts)
	if err != nil {
		return blame(c.name, err)
	}
	if closer, ok := decoder.(io.Closer); ok {
		defer closer.Close()
	}
	plain := &layerReader{format: c.name, decoder: decoder}
	it.layers++
	if err := w.unwrap(it, plain, emit); err != nil {
		return err
	}
	// The codec's own checksum comes last.
	_, err = io.Copy(io.Discard, plain)
	return err
}
