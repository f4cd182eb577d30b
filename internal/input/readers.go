package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"sync/atomic"
)

// rawReader is the bottom layer: a file or pipe, with its bytes counted.
type rawReader struct {
	source io.Reader
	count  *atomic.Int64 // may be nil
}

func (r rawReader) Read(p []byte) (int, error) {
	n, err := r.source.Read(p)
	if r.count != nil {
		r.count.Add(int64(n))
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = &layerError{withoutPath(err)}
	}
	return n, err
}

// rawReaderAt is a rawReader for an archive that is read out of order.
type rawReaderAt struct {
	source io.ReaderAt
	count  *atomic.Int64 // may be nil
}

func (r *rawReaderAt) ReadAt(p []byte, offset int64) (int, error) {
	return rawReader{io.NewSectionReader(r.source, offset, int64(len(p))), r.count}.Read(p)
}

// A lockedReader shares a decoder with a caller who may read ahead on another
// goroutine. Closing it waits for a read under way, so that the decoder can be drained.
type lockedReader struct {
	mutex  sync.Mutex
	reader io.Reader
}

func (l *lockedReader) Read(p []byte) (int, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.reader.Read(p)
}

func (l *lockedReader) close() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.reader = failingReader{fs.ErrClosed}
}

// layerError is an error that already names its layer, so those above pass it on as it is.
type layerError struct{ error }

func (e *layerError) Unwrap() error { return e.error }

// layerFailure words an error of the layer called format. The result never wraps
// io.ErrUnexpectedEOF, which callers of io.ReadFull take for a clean end.
func layerFailure(format string, err error) error {
	if layerErr, ok := errors.AsType[*layerError](err); ok {
		return layerErr
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return &layerError{fmt.Errorf("%s data is %w", format, errCut)}
	}
	return &layerError{fmt.Errorf("%s data is corrupt (%w)", format, err)}
}

// layerReader reads a decoder, wording its first error and repeating it from then on.
type layerReader struct {
	format  string
	decoder io.Reader
	err     error
}

func (r *layerReader) Read(p []byte) (n int, _ error) {
	if r.err == nil {
		if n, r.err = r.decoder.Read(p); r.err != nil && r.err != io.EOF { //nolint:errorlint // only a bare EOF is a clean end
			r.err = layerFailure(r.format, r.err)
		}
	}
	return n, r.err
}

// peek reads the first headSize bytes of r, or all of them if there are fewer, and returns a reader that starts
// with them again. The error is what cut the head short, unless that was the end of the data.
func peek(r io.Reader) (head []byte, whole io.Reader, _ error) {
	head, err := io.ReadAll(io.LimitReader(r, headSize))
	if len(head) < headSize || err != nil {
		r = failingReader{cmp.Or(err, io.EOF)}
	}
	return head, io.MultiReader(bytes.NewReader(head), r), err
}

// failingReader stands for something that cannot be read.
type failingReader struct{ err error }

func (r failingReader) Read([]byte) (int, error) { return 0, r.err }

// expectZeros reads r to its end, and fails if it holds anything but padding.
func expectZeros(r io.Reader) error {
	_, err := io.Copy(zeroChecker{}, r)
	return err
}

type zeroChecker struct{}

func (zeroChecker) Write(p []byte) (int, error) {
	for _, b := range p {
		if b != 0 {
			return 0, errors.New("other data follows its end")
		}
	}
	return len(p), nil
}
