package input

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// filesIn returns the files below root, at least one.
func (c Choice) filesIn(root string) (files []File) {
	d := directory{root: root, walked: []string{realPath(root)}}
	d.readFolder(".")
	d.skipAliases()
	c.choose(d.entries)
	var skipped []*entry
	for _, e := range d.entries {
		if name := d.nameOf(e.path); e.chosen() {
			files = append(files, File{Name: name, Size: e.size, inFolder: true, choice: c, laterWrites: e.laterWrites, err: e.err})
		} else if !e.isFolder {
			skipped = append(skipped, &entry{path: name, skip: e.skip})
		}
	}
	if files == nil {
		return []File{{Name: root, err: nothingFound(d.entries)}}
	}
	files[0].skipped = skipped
	return files
}

// laterWritesBeside looks up the base of an append-only file in the manifest beside it.
func laterWritesBeside(base string) LaterWrites {
	d := directory{root: filepath.Dir(base)}
	children, _ := os.ReadDir(d.root) // without them, the answer is "not known"
	for _, child := range children {
		if !child.IsDir() && (namedLikeAOF(child.Name()) || namedLikeManifest(child.Name())) {
			d.add(child.Name(), child)
		}
	}
	Choice{}.choose(d.entries)
	if at := slices.IndexFunc(d.entries, func(e *entry) bool { return e.path == filepath.Base(base) }); at >= 0 {
		return d.entries[at].laterWrites
	}
	return ""
}

type directory struct {
	root    string
	entries []*entry
	links   []*entry // those that are symbolic links to files
	walked  []string // the real paths of the root and of each link to a folder that was followed
}

// nameOf does not clean the root, which would change the meaning of "link/..".
func (d *directory) nameOf(relative string) string {
	switch {
	case relative == ".":
		return d.root
	case os.IsPathSeparator(d.root[len(d.root)-1]):
		return d.root + filepath.FromSlash(relative)
	}
	return d.root + filepath.FromSlash("/"+relative)
}

func (d *directory) readFolder(folder string) {
	children, err := os.ReadDir(d.nameOf(folder))
	e := &entry{path: folder, isFolder: err == nil}
	if d.entries = append(d.entries, e); err != nil {
		e.reject(possibleDamage{withoutPath(err)})
	}
	for _, child := range children {
		d.add(path.Join(folder, child.Name()), child)
	}
}

func (d *directory) add(relative string, child fs.DirEntry) {
	name := d.nameOf(relative)
	info, err := os.Stat(name)
	if child.IsDir() || err == nil && info.IsDir() && d.follow(name) {
		d.readFolder(relative)
		return
	}
	e := &entry{path: relative, size: sizeOf(info), skip: reasonToIgnore(relative)}
	switch d.entries = append(d.entries, e); {
	case e.skip != "":
	case err != nil:
		e.reject(possibleDamage{withoutPath(err)})
	case info.IsDir():
		e.skip = "a link to a directory within or around one that is read"
	case !info.Mode().IsRegular() && namedLikeDump(relative):
		e.fail(errors.New("not a regular file; name it on the command line to read it"))
	case !info.Mode().IsRegular():
		e.skip = "not a regular file"
	default:
		e.modified = info.ModTime()
		e.probe(item{name: name}, func() (io.ReadCloser, error) { return os.Open(name) })
		if child.Type()&fs.ModeSymlink != 0 {
			d.links = append(d.links, e)
		}
	}
}

// follow reports whether a link leads to a folder that has nothing in common with those that are read.
func (d *directory) follow(link string) bool {
	target := realPath(link)
	within := func(inner, outer string) bool {
		relative, err := filepath.Rel(outer, inner)
		return err == nil && relative != ".." && !strings.HasPrefix(relative, ".."+string(filepath.Separator))
	}
	if slices.ContainsFunc(d.walked, func(folder string) bool { return within(target, folder) || within(folder, target) }) {
		return false
	}
	d.walked = append(d.walked, target)
	return true
}

// skipAliases skips links, such as "latest.rdb", to files that are read anyway.
func (d *directory) skipAliases() {
	if len(d.links) == 0 {
		return
	}
	readAs := map[string]*entry{}
	for _, e := range slices.Backward(chosen(d.entries)) {
		if target := realPath(d.nameOf(e.path)); readAs[target] == nil || slices.Contains(d.links, readAs[target]) {
			readAs[target] = e
		}
	}
	for _, link := range chosen(d.links) {
		if e := readAs[realPath(d.nameOf(link.path))]; e != link {
			link.skip = "the same file as " + e.path
		}
	}
}

// realPath resolves as much of a name as it can.
func realPath(name string) string {
	if absolute, err := filepath.Abs(name); err == nil {
		name = absolute
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	return name
}
