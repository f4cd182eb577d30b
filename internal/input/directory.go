package input

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

var errProbed = errors.New("seen enough")

// addDirectory adds the files below root.
func (s *Set) addDirectory(root string, prefer Kind) {
	scan := directoryScan{root: root}
	scan.readFolder(".")
	scan.skipAliases()
	choose(scan.entries, prefer)
	for _, e := range scan.entries {
		if name := scan.nameOf(e.path); e.chosen() {
			s.Files = append(s.Files, File{Name: name, Size: e.size, Kind: e.kind, aofBase: e.aofBase, err: e.err})
		} else {
			s.Skipped = append(s.Skipped, Skip{Name: name, Reason: e.skip})
		}
	}
	if countChosen(scan.entries) == 0 {
		s.Files = append(s.Files, File{Name: root, err: nothingFound(scan.entries)})
	}
}

type directoryScan struct {
	root    string
	entries []*entry
	links   []*entry // those that are symbolic links
}

// nameOf does not clean the root, which would change the meaning of "link/..".
func (d *directoryScan) nameOf(relative string) string {
	switch {
	case relative == ".":
		return d.root
	case os.IsPathSeparator(d.root[len(d.root)-1]):
		return d.root + filepath.FromSlash(relative)
	}
	return d.root + filepath.FromSlash("/"+relative)
}

func (d *directoryScan) readFolder(folder string) {
	children, err := os.ReadDir(d.nameOf(folder))
	if err != nil {
		// It may hide a shard.
		e := &entry{path: folder, kind: Dump, err: withoutPath(err)}
		if path.Base(folder) == "lost+found" {
			e.skip = e.err.Error()
		}
		d.entries = append(d.entries, e)
	}
	for _, child := range children {
		e := &entry{path: path.Join(folder, child.Name())}
		if child.IsDir() {
			d.readFolder(e.path)
			continue
		}
		d.examine(e)
		d.entries = append(d.entries, e)
		if child.Type()&fs.ModeSymlink != 0 {
			d.links = append(d.links, e)
		}
	}
}

func (d *directoryScan) examine(e *entry) {
	name := d.nameOf(e.path)
	if e.skip = reasonToIgnore(e.path); e.skip != "" {
		return
	}
	info, err := os.Stat(name)
	e.size = sizeOf(info)
	switch {
	case err == nil && info.IsDir():
		e.skip = "a link to a directory"
	case err == nil && !info.Mode().IsRegular() && namedLikeDump(e.path):
		e.settle(errors.New("not a regular file; name it on the command line to read it"))
	case err == nil && !info.Mode().IsRegular():
		e.skip = "not a regular file"
	case namedLikeDump(e.path):
		// It is read whatever it holds, so there is no need to look.
		e.kind, e.aofBase = Dump, namedLikeAOFBase(e.path)
	default:
		d.probe(e, name)
	}
}

// probe reads a file as far as its first dump or report.
func (d *directoryScan) probe(e *entry, name string) {
	wanted := promisesData(e.path)
	file, err := os.Open(name)
	if err != nil {
		if e.settle(withoutPath(err)); !wanted {
			e.skip = e.err.Error()
		}
		return
	}
	defer file.Close()
	if namedLikeManifest(e.path) {
		if e.manifest = readManifest(file); e.manifest == nil {
			e.settle(errForeign)
		}
		return
	}
	w := &walker{opts: Options{SingleThreaded: true}, visit: func(s Stream) error {
		e.kind = s.Kind
		return errProbed
	}}
	if err := w.unwrap(item{name: name, wanted: wanted}, rawReader{source: file}, w.emit); w.stopped == nil {
		e.settle(err)
	}
}

// skipAliases skips links, such as "latest.rdb", to files that are read anyway.
func (d *directoryScan) skipAliases() {
	if len(d.links) == 0 {
		return
	}
	isLink := map[*entry]bool{}
	for _, e := range d.links {
		isLink[e] = true
	}
	readAs := map[string]string{}
	for _, links := range []bool{false, true} {
		for _, e := range d.entries {
			if isLink[e] != links || !e.chosen() {
				continue
			}
			target, err := realPath(d.nameOf(e.path))
			if first, seen := readAs[target]; err == nil && seen {
				e.skip = "the same file as " + first
			} else {
				readAs[target] = e.path
			}
		}
	}
}

func realPath(name string) (string, error) {
	name, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(name)
}
