package input

import (
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/rdblens/rdblens/internal/spill"
)

// An archive is a tar or zip being read. Whether a member is wanted may depend
// on later ones, so where the archive can be read twice, all are listed first.
// Otherwise dumps are passed on as they come, and the rest wait in a spool.
type archive struct {
	walker  *walker
	item    item
	emit    func(Stream) error
	members []*member
	spool   spill.File
}

type member struct {
	entry
	link    string                        // the target, if it is a link
	open    func() (io.ReadCloser, error) // nil if the archive cannot be read twice
	visited []string                      // the streams that were passed on at once
	held    []Stream                      // and those in the spool
}

func (a *archive) add(name string) *member {
	m := &member{entry: entry{path: strings.TrimPrefix(path.Clean("/"+name), "/")}}
	m.skip = reasonToIgnore(m.path)
	a.members = append(a.members, m)
	return m
}

func (a *archive) itemOf(m *member) item {
	return item{name: a.item.name + ":" + m.path, layers: a.item.layers + 1, inFolder: true, laterWrites: m.laterWrites, wanted: true}
}

// readOnce takes in a member that cannot be returned to.
func (a *archive) readOnce(m *member, body *layerReader) {
	it := a.itemOf(m)
	err := m.examine(a.walker, it, body, func(s Stream) error {
		if m.content == Dump && !m.isAOF() {
			m.visited = append(m.visited, s.Name)
			return a.emit(s)
		}
		s.Reader = hold(&a.spool, s.Reader)
		m.held = append(m.held, s)
		return nil
	})
	if !errors.Is(err, body.err) { // the archive's own damage is reported once, for the archive
		a.walker.damaged(it.name, err)
	}
}

// hold reads r to its end into spool, and returns a reader that replays it, its error included.
func hold(spool *spill.File, r io.Reader) io.Reader {
	start := spool.Size()
	n, err := io.Copy(spool, r)
	held := io.NewSectionReader(spool, start, n)
	if damage, ok := errors.AsType[*layerError](err); ok {
		return io.MultiReader(held, failingReader{damage})
	}
	if err != nil {
		return failingReader{err}
	}
	return held
}

// finish chooses among the members and reads those that are left. The damage is
// what ended their list, if anything did.
func (a *archive) finish(damage error) error {
	if a.walker.forLog {
		if damage != nil {
			return damage
		}
		return a.readLog()
	}
	a.checkLinks()
	var entries []*entry
	for _, m := range a.members {
		entries = append(entries, &m.entry)
	}
	Choice{SnapshotOnly: a.walker.snapshotOnly}.choose(entries)
	for _, m := range a.members {
		if a.walker.stopped != nil {
			return a.walker.stopped
		}
		a.read(m)
	}
	if damage == nil && len(chosen(entries)) == 0 {
		return nothingFound(entries)
	}
	return errors.Join(damage, a.walker.stopped)
}

func (a *archive) read(m *member) {
	it, w := a.itemOf(m), a.walker
	switch {
	case m.isFolder:
	case !m.chosen():
		w.skip(it.name, m.skip)
		for _, name := range m.visited {
			if w.opts.Retract == nil || !w.opts.Retract(name) {
				w.damaged(name, fmt.Errorf("it was read before the archive showed it to be %s; unpack the archive first", m.skip))
			}
		}
	case m.err != nil:
		_ = a.emit(Stream{Reader: failingReader{m.err}, Name: it.name, Content: Dump, Err: m.err}) // the walker keeps the error
	case m.open != nil:
		body, err := m.open()
		if err == nil {
			defer body.Close()
			err = w.unwrap(it, body, a.emit)
		}
		w.damaged(it.name, err)
	default:
		for _, s := range m.held {
			if s.LaterWrites = max(s.LaterWrites, m.laterWrites); a.emit(s) != nil {
				return
			}
		}
	}
}

// checkLinks finds dumps that were archived as a link, without their data.
func (a *archive) checkLinks() {
	// By the last element alone, since an absolute target has no exact counterpart.
	held := map[string]bool{}
	for _, m := range a.members {
		if m.link == "" {
			held[path.Base(m.path)] = true
		}
	}
	for _, m := range a.members {
		if target := path.Base(m.link); m.link != "" && m.skip == "" {
			if m.skip = "a link"; held[target] {
				continue
			}
			m.noData = fmt.Errorf("only a link to %q, which is not in the archive; tar -h stores the data", target)
			if namedLikeDump(m.path) {
				m.fail(m.noData)
			}
		}
	}
}
