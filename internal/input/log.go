package input

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/parser"
)

// ErrNoLog is the error for a directory or archive with no append-only file.
var ErrNoLog = errors.New("no append-only file in it")

// A Part is one file of an append-only file, or whatever else was named in place of one.
type Part struct {
	parser.LogPart
	// IsLog is set if its name or its first bytes are those of an append-only file.
	IsLog bool
	// Lone is set if it is named like one of several parts, and no manifest lists it.
	Lone bool
}

// A logFile is a file that may belong to an append-only file.
type logFile struct {
	name     string
	size     int64
	open     func() (io.ReadCloser, error)
	manifest string // the manifest that lists it, if any
	base     bool
}

// logFiles are those of a directory or archive, by their slash-separated paths in it.
type logFiles map[string]logFile

// FindLog returns the one append-only file that an argument stands for: a file,
// or a directory or archive that holds one. A manifest, or any part that a
// manifest beside it lists, stands for all the parts. Errors wait for EachPart.
func FindLog(arg string, stdin io.Reader) File {
	if info, err := os.Stat(arg); arg != Stdin && err == nil && info.IsDir() {
		file := File{Name: arg}
		files, err := logFilesIn(arg, true)
		if file.err = err; err == nil {
			file.parts, file.err = files.parts()
		}
		return file.sized()
	}
	named, _ := Find([]string{arg}, stdin) // which cannot fail for one file
	file, self := named[0], filepath.Base(arg)
	if file.Size < 0 || !namedLikeLogPart(self) && !namedLikeLogManifest(self) {
		return file
	}
	files, _ := logFilesIn(filepath.Dir(arg), false) // without them, it is read alone
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if prefix := strings.TrimSuffix(bareName(name), "manifest"); name == self && namedLikeLogManifest(name) {
			file.parts, file.err = files.listedIn(name)
			return file.sized()
		} else if namedLikeLogManifest(name) && strings.HasPrefix(bareName(self), prefix) {
			parts, err := files.listedIn(name)
			if err != nil || slices.ContainsFunc(parts, func(p logFile) bool { return p.name == files[self].name }) {
				file.parts, file.err = parts, err
				return file.sized()
			}
		}
	}
	return file
}

func (f File) sized() File {
	f.Size = 0
	for _, part := range f.parts {
		f.Size += part.size
	}
	return f
}

// Names returns the files that make up the log, some more than once.
func (f File) Names() []string {
	names := []string{f.Name}
	for _, part := range f.parts {
		names = append(names, part.name, cmp.Or(part.manifest, part.name))
	}
	return names
}

func logFilesIn(root string, deep bool) (logFiles, error) {
	d, files := directory{root: root}, logFiles{}
	err := fs.WalkDir(os.DirFS(root), ".", func(relative string, child fs.DirEntry, err error) error {
		switch name := d.nameOf(relative); {
		case err != nil && (relative == "." || strings.Contains(relative, "appendonly")):
			return withoutPath(err)
		case child.IsDir() && !deep && relative != ".":
			return fs.SkipDir
		case !child.IsDir():
			if info, _ := os.Stat(name); sizeOf(info) >= 0 && reasonToIgnore(relative) == "" {
				files[relative] = logFile{name: name, size: info.Size(), open: func() (io.ReadCloser, error) { return os.Open(name) }}
			}
		}
		return nil
	})
	return files, err
}

// parts returns the one append-only file among the files, in the order of loading.
func (files logFiles) parts() ([]logFile, error) {
	var manifests, singles, lone []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		switch {
		case namedLikeLogManifest(name):
			manifests = append(manifests, name)
		case namedLikeLogPart(name):
			lone = append(lone, name)
		case namedLikeAOF(name):
			singles = append(singles, name)
		}
	}
	// A server that finds a manifest ignores the single file of an older release, or has made that its base.
	singles = slices.DeleteFunc(singles, func(single string) bool {
		return slices.ContainsFunc(manifests, func(m string) bool {
			return bareName(m) == bareName(single)+".manifest" && slices.Contains([]string{path.Dir(m), path.Dir(path.Dir(m))}, path.Dir(single))
		})
	})
	switch found := slices.Concat(manifests, singles); {
	case len(found) > 1:
		return nil, fmt.Errorf("it holds %d append-only files, such as %q and %q; name one", len(found), found[0], found[1])
	case len(manifests) == 1:
		return files.listedIn(manifests[0])
	case len(singles) == 1:
		return []logFile{files[singles[0]]}, nil
	case len(lone) > 0:
		return nil, fmt.Errorf("the manifest that lists %q is missing", lone[0])
	}
	return nil, ErrNoLog
}

// listedIn returns the parts that a manifest lists.
func (files logFiles) listedIn(manifestPath string) (parts []logFile, _ error) {
	var m *manifest
	var invalid error
	w := &walker{visit: func(s Stream) error {
		m, invalid = readManifest(s)
		return nil
	}}
	if err := cmp.Or(w.readFile(files[manifestPath], 0), invalid); err != nil {
		return nil, fmt.Errorf("the manifest %q is damaged: %w", path.Base(manifestPath), err)
	}
	beside := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool { return path.Dir(name) != path.Dir(manifestPath) })
	if at := slices.IndexFunc(beside, namedLikeIncrement); at >= 0 && m.logs == nil {
		return nil, fmt.Errorf("the manifest lists no later writes, though %q is there, so it may be cut short", path.Base(beside[at]))
	}
	for i, listed := range append([]string{m.base}, m.logs...) {
		if listed == "" {
			continue
		}
		at := slices.IndexFunc(beside, func(name string) bool { return isPart(path.Base(name), listed) })
		if at < 0 {
			return nil, fmt.Errorf("the file %q that the manifest lists is missing", listed)
		}
		part := files[beside[at]]
		part.manifest, part.base = files[manifestPath].name, i == 0
		parts = append(parts, part)
	}
	return parts, nil
}
