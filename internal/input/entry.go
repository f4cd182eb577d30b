package input

import (
	"errors"
	"io"
	"time"
)

var errSeenEnough = errors.New("seen enough")

// An entry is a file or folder in a directory or archive, while it is decided
// whether to read it.
type entry struct {
	path     string // slash-separated, from the top of the directory or archive
	isFolder bool
	size     int64
	modified time.Time

	content     Content
	savedAt     int64 // by a dump's own header
	manifest    *manifest
	laterWrites LaterWrites
	noData      error // what it holds in place of a dump or report

	skip string // the reason not to read it
	err  error  // why it counts as a damaged dump
}

func (e *entry) chosen() bool { return e.skip == "" && !e.isFolder }

// fail makes the entry a damaged dump.
func (e *entry) fail(cause error) { e.content, e.skip, e.isFolder, e.err = Dump, "", false, cause }

// examine finds out what the entry holds, and passes each dump or report in it
// to take. It returns only an error that came after one of those.
func (e *entry) examine(w *walker, it item, r io.Reader, take func(Stream) error) error {
	if namedLikeManifest(e.path) {
		if e.manifest, _ = readManifest(r); e.manifest == nil {
			e.reject(errForeign)
		}
		return nil
	}
	it.wanted = promisesData(e.path)
	err := w.unwrap(it, r, func(s Stream) error {
		if e.content, e.savedAt = s.Content, s.savedAt; namedLikeDump(e.path) {
			e.content = Dump
		}
		return take(s)
	})
	if e.content != Unknown {
		return err
	}
	e.reject(err)
	return nil
}

// probe examines the entry as far as its first dump or report.
func (e *entry) probe(it item, open func() (io.ReadCloser, error)) {
	r, err := open()
	if err != nil {
		e.reject(possibleDamage{withoutPath(err)})
		return
	}
	defer r.Close()
	w := &walker{opts: Options{SingleThreaded: true}}
	_ = e.examine(w, it, r, func(Stream) error { // only errSeenEnough
		w.stopped = errSeenEnough
		return w.stopped
	})
}

// reject records why the entry gave no dump or report, and decides by its name
// whether that is damage. Its neighbours may yet show that it is.
func (e *entry) reject(cause error) {
	var harmless bool
	switch {
	case errors.Is(cause, errForeign), errors.Is(cause, ErrNoDump):
		harmless = true
	case errors.Is(cause, errOnlyCommands):
		if harmless = !namedLikeAOF(e.path); harmless {
			cause = errForeign
		}
	case errors.Is(cause, errEmpty) && !namedLikeWrapper(e.path):
		harmless = true
	case errors.As(cause, new(possibleDamage)):
		harmless = !promisesData(e.path) && namedLikeOther(e.path)
	}
	switch e.noData = cause; {
	case !harmless:
		e.fail(cause)
	case errors.Is(cause, ErrNoDump):
		e.skip = "an archive without dumps"
	default:
		e.skip = cause.Error()
	}
}
