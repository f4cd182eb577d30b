package input

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/rdblens/rdblens/internal/spill"
)

// A tarScan reads one archive. Dumps are passed on as they come. Whether a
// saved report or an append-only file is wanted depends on members that may
// come later, so those wait in a spool until the end.
type tarScan struct {
	walker  *walker
	archive item
	emit    func(Stream) error
	entries []*entry
	emitted map[*entry]bool
	waiting map[*entry][]Stream
	links   map[*entry]string // to the path of the target
	spool   spill.File
}

func (w *walker) readTar(it item, in io.Reader, emit func(Stream) error) error {
	t := &tarScan{
		walker: w, archive: it, emit: emit,
		emitted: map[*entry]bool{}, waiting: map[*entry][]Stream{}, links: map[*entry]string{},
	}
	defer t.spool.Close()
	damage := t.readMembers(in)
	if w.stopped != nil {
		return w.stopped
	}
	t.checkLinks()
	choose(t.entries, Dump)
	if err := t.emitWaiting(); err != nil {
		return err
	}
	if damage == nil && len(t.emitted) == 0 {
		return nothingFound(t.entries)
	}
	return damage
}

// unending turns the end of the data into an error. A whole tar is closed by two
// blocks of zeros, but archive/tar accepts one that just stops between members.
type unending struct{ io.Reader }

func (r unending) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	if n > 0 {
		return n, nil
	}
	return 0, blame("tar", err)
}

func (t *tarScan) readMembers(in io.Reader) error {
	archive := tar.NewReader(unending{in})
	for t.walker.stopped == nil {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			// More than padding means a second archive, or a zeroed header, hiding members.
			if err := expectZeros(in); err != nil {
				return blame("tar", err)
			}
			return nil
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) { // names are never used as paths
			return blame("tar", err)
		}
		body := &layerReader{format: "tar", decoder: archive}
		t.readMember(header, body)
		if body.err != nil && !errors.Is(body.err, io.EOF) {
			return body.err
		}
	}
	return nil
}

func memberPath(name string) string { return strings.TrimPrefix(path.Clean("/"+name), "/") }

func (t *tarScan) nameOf(e *entry) string { return t.archive.name + ":" + e.path }

func (t *tarScan) readMember(header *tar.Header, body *layerReader) {
	if header.Typeflag == tar.TypeDir || header.Typeflag == tar.TypeXGlobalHeader {
		return
	}
	e := &entry{path: memberPath(header.Name)}
	t.entries = append(t.entries, e)
	switch e.skip = reasonToIgnore(e.path); {
	case e.skip != "":
	case header.Typeflag == tar.TypeLink:
		e.skip, t.links[e] = "a link", memberPath(header.Linkname)
	case header.Typeflag == tar.TypeSymlink:
		e.skip, t.links[e] = "a link", path.Join(path.Dir(e.path), header.Linkname)
	case !header.FileInfo().Mode().IsRegular():
		e.skip = "not a regular file"
	case namedLikeManifest(e.path):
		if e.manifest = readManifest(body); e.manifest == nil {
			e.settle(errForeign)
		}
	default:
		t.unwrapMember(e, body)
	}
}

func (t *tarScan) unwrapMember(e *entry, body *layerReader) {
	e.aofBase = namedLikeAOFBase(e.path)
	it := item{name: t.nameOf(e), layers: t.archive.layers + 1, aofBase: e.aofBase, wanted: promisesData(e.path)}
	err := t.walker.unwrap(it, body, func(s Stream) error {
		if e.kind = s.Kind; s.Kind == Dump && !e.isAOF() {
			t.emitted[e] = true
			return t.emit(s)
		}
		s.Reader = hold(&t.spool, s.Reader)
		t.waiting[e] = append(t.waiting[e], s)
		return nil
	})
	switch {
	case err == nil:
	case !t.emitted[e]:
		e.settle(err)
	case !errors.Is(err, body.err): // the archive's own damage is reported once, for the archive
		t.walker.damage = append(t.walker.damage, &Error{Name: it.name, Err: err})
	}
}

// checkLinks finds dumps that were archived as a link, without their data.
func (t *tarScan) checkLinks() {
	held := map[string]bool{}
	for _, e := range t.entries {
		if _, isLink := t.links[e]; !isLink {
			held[path.Base(e.path)] = true
		}
	}
	for e, target := range t.links {
		// By the last element alone, since an absolute target has no exact counterpart.
		if namedLikeDump(e.path) && !held[path.Base(target)] {
			e.skip = ""
			e.settle(fmt.Errorf("only a link to %q, which is not in the archive; tar -h stores the data", path.Base(target)))
		}
	}
}

func (t *tarScan) emitWaiting() error {
	for _, e := range t.entries {
		if t.emitted[e] {
			continue
		}
		if !e.chosen() {
			t.walker.skip(Skip{Name: t.nameOf(e), Reason: e.skip})
			continue
		}
		streams := t.waiting[e]
		if e.err != nil {
			streams = []Stream{{Reader: failingReader{e.err}, Name: t.nameOf(e), Kind: Dump}}
		}
		t.emitted[e] = true
		for _, s := range streams {
			s.AOFBase = s.AOFBase || e.aofBase
			if err := t.emit(s); err != nil {
				return err
			}
		}
	}
	return nil
}
