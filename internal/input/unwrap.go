package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// maxLayers is how many compressions and archives may surround a dump. A
// gzipped tar of gzipped dumps has three.
const maxLayers = 8

// possibleDamage marks the errors of a file that may be a dump, or what is left of one.
type possibleDamage struct{ error }

func (d possibleDamage) Unwrap() error { return d.error }

var (
	errTooDeep = fmt.Errorf("more than %d layers of compression and archives", maxLayers)
	errForeign = errors.New("not a dump")
	errEmpty   = possibleDamage{errors.New("it is empty")}
	errZeros   = possibleDamage{errors.New("it starts with zeros, like a file that was never written")}
)

// An item is a file or a member of an archive, on its way through the layers.
type item struct {
	name        string
	layers      int
	inFolder    bool
	laterWrites LaterWrites
	// wanted is set if the user named it or its name promises a dump. Whatever
	// it holds then goes to the parser, which says best what is wrong with it.
	wanted bool
}

// A walker takes one File apart.
type walker struct {
	opts         Options
	snapshotOnly bool
	visit        func(Stream) error
	forLog       bool    // an append-only file is wanted, and not dumps
	part         logFile // the one being read
	wrapped      bool    // the file has a layer of compression or an archive
	stopped      error   // what visit returned
	damage       []error // each an *Error
}

func (w *walker) emit(s Stream) error {
	if w.wrapped { // a bare pipe is not drained, so there is no need to wait for it
		shared := &lockedReader{reader: s.Reader}
		defer shared.close()
		s.Reader = shared
	}
	w.stopped = w.visit(s)
	return w.stopped
}

func (w *walker) damaged(name string, cause error) {
	if cause != nil {
		w.damage = append(w.damage, &Error{Name: name, Err: cause})
	}
}

func (w *walker) skip(name, reason string) {
	if w.opts.OnSkip != nil {
		w.opts.OnSkip(name, reason)
	}
}

func (w *walker) counting(file io.ReaderAt) io.ReaderAt { return &rawReaderAt{file, w.opts.BytesRead} }

// unwrap removes layers from r until it finds dumps or reports to pass to emit.
func (w *walker) unwrap(it item, r io.Reader, emit func(Stream) error) error {
	if it.layers > maxLayers {
		return errTooDeep
	}
	w.wrapped = w.wrapped || it.layers > 0
	var file *io.SectionReader
	if it.layers == 0 {
		file, r = restOfFile(r), rawReader{r, w.opts.BytesRead}
	}
	head, in, headErr := peek(r)
	a := &archive{walker: w, item: it, emit: emit}
	defer a.spool.Close()
	stream := Stream{Reader: in, Name: it.name, Content: Dump, LaterWrites: it.laterWrites, InFolder: it.inFolder}
	object, report := jsonOpening(head)
	switch codec, compressed := codecFor(head); {
	case isTar(head): // first, since it starts with a member's name, which could be any magic
		return a.readTar(in, file)
	case compressed:
		return w.decompress(codec, it, in, emit)
	case isZip(head):
		return a.readZip(in, file)
	case isDump(head):
		stream.savedAt = headerOf(head).SavedAt
	case report, object && it.wanted:
		stream.Content = Report
	case headErr != nil:
		return headErr
	case hasTarMagic(head):
		return a.readTar(in, file)
	case isCommandLog(head) && !w.forLog:
		return errOnlyCommands
	case refusal(head) != nil:
		return possibleDamage{refusal(head)}
	case it.wanted:
	case len(head) == 0:
		return errEmpty
	case len(bytes.Trim(head, "\x00")) == 0:
		return errZeros
	default:
		return errForeign
	}
	return emit(stream)
}

func (w *walker) decompress(c codec, it item, in io.Reader, emit func(Stream) error) error {
	decoder, err := c.open(bufio.NewReaderSize(in, compressedBufferSize), w.opts)
	if err != nil {
		return layerFailure(c.name, err)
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

// restOfFile returns what is left to read of a regular file, and nil for any other reader.
func restOfFile(r io.Reader) *io.SectionReader {
	file, ok := r.(*os.File)
	if !ok {
		return nil
	}
	info, _ := file.Stat()
	offset, err := file.Seek(0, io.SeekCurrent)
	if size := sizeOf(info); err == nil && size >= offset {
		return io.NewSectionReader(file, offset, size-offset)
	}
	return nil
}

func sizeOf(info fs.FileInfo) int64 {
	if info == nil || !info.Mode().IsRegular() {
		return -1
	}
	return info.Size()
}
