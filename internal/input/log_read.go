package input

import (
	"cmp"
	"errors"
	"io"
	"path"
	"path/filepath"

	"github.com/rdblens/rdblens/parser"
)

// EachPart calls visit for each part of a File that [FindLog] returned, in order,
// without its compression. It stops at the first error, which is an *Error.
func (f File) EachPart(opts Options, visit func(Part) error) error {
	w := &walker{opts: opts, forLog: true}
	w.visit = func(s Stream) error {
		head, in, _ := peek(s) // in repeats the error
		name, listed := path.Base(filepath.ToSlash(s.Name)), w.part.manifest != ""
		part := Part{LogPart: parser.LogPart{Reader: in, Base: w.part.base}, Lone: !listed && namedLikeLogPart(name)}
		part.IsLog = listed || namedLikeAOF(name) || isCommandLog(head) || headerOf(head).AOF
		if err := visit(part); err != nil {
			return &Error{Name: s.Name, Err: err}
		}
		return nil
	}
	var err error
	if f.parts != nil {
		err = w.readParts(f.parts, 0)
	} else {
		err = f.walk(w)
	}
	if err = cmp.Or(w.stopped, err); err != nil && !errors.As(err, new(*Error)) {
		return &Error{Name: f.Name, Err: err}
	}
	return err
}

func (w *walker) readParts(parts []logFile, layers int) error {
	for _, w.part = range parts {
		if err := w.readFile(w.part, layers); err != nil {
			return &Error{Name: w.part.name, Err: err}
		}
	}
	return nil
}

func (w *walker) readFile(file logFile, layers int) error {
	r, err := file.open()
	if err != nil {
		return withoutPath(err)
	}
	defer r.Close()
	return w.unwrap(item{name: file.name, layers: layers, wanted: true}, r, w.emit)
}

// keepForLog spools a member that cannot be returned to, since a manifest may list it later and in another order.
func (a *archive) keepForLog(m *member, body io.Reader) {
	if namedLikeAOF(m.path) || namedLikeLogPart(m.path) || namedLikeLogManifest(m.path) {
		held := hold(&a.spool, body)
		m.open = func() (io.ReadCloser, error) { return io.NopCloser(held), nil }
	}
}

func (a *archive) readLog() error {
	files := logFiles{}
	for _, m := range a.members {
		if m.open != nil && !m.isFolder && m.link == "" && reasonToIgnore(m.path) == "" {
			files[m.path] = logFile{name: a.itemOf(m).name, open: m.open}
		}
	}
	parts, err := files.parts()
	if err != nil {
		return err
	}
	return a.walker.readParts(parts, a.item.layers+1)
}
