package input

import (
	"errors"
	"fmt"
	"path"
	"strings"
)

// An entry is a file of a directory or a member of a tar, while it is decided
// whether to read it.
type entry struct {
	path     string // slash-separated, from the top of the directory or tar
	kind     Kind
	skip     string // the reason not to read it
	err      error  // why it counts as a damaged dump
	manifest *manifest
	aofBase  bool
	size     int64
}

func (e *entry) chosen() bool { return e.skip == "" }

// choose settles what depends on an entry's neighbours, so that no server's
// data counts twice.
func choose(entries []*entry, prefer Kind) {
	folders := map[string][]*entry{}
	for _, e := range entries {
		folders[path.Dir(e.path)] = append(folders[path.Dir(e.path)], e)
	}
	for _, e := range entries {
		if e.manifest != nil {
			e.manifest.apply(e, folders[path.Dir(e.path)])
		}
	}
	for _, e := range entries {
		if e.chosen() && e.isAOF() {
			yieldToDump(e, folders)
		}
	}
	keepOneKind(entries, prefer)
}

func (e *entry) isAOF() bool { return e.aofBase || namedLikeAOF(e.path) || e.manifest != nil }

// yieldToDump skips an append-only file that lies in a server's data folder
// beside that server's one dump. Both are snapshots of the same keys, and the
// dump is the one that is meant to stand alone.
func yieldToDump(aof *entry, folders map[string][]*entry) {
	folder, name := path.Dir(aof.path), path.Base(aof.path)
	if path.Base(folder) == "appendonlydir" {
		if countChosen(folders[folder]) > 1 {
			return
		}
		folder = path.Dir(folder)
	} else if bareName(name) != defaultAOFName {
		return
	}
	var dumps []*entry
	for _, e := range folders[folder] {
		if e.chosen() && e.kind == Dump && !e.isAOF() {
			dumps = append(dumps, e)
		}
	}
	if len(dumps) == 1 {
		aof.skip = "the same server's " + path.Base(dumps[0].path) + " is read instead"
	}
}

func countChosen(entries []*entry) (n int) {
	for _, e := range entries {
		if e.chosen() {
			n++
		}
	}
	return n
}

// keepOneKind skips the other kind if there is any of the preferred one: the
// reports in a folder of dumps are most likely about those dumps.
func keepOneKind(entries []*entry, prefer Kind) {
	reason := "a saved report, beside dumps"
	if prefer == Report {
		reason = "a dump, beside saved reports"
	}
	present := false
	for _, e := range entries {
		present = present || e.chosen() && e.kind == prefer
	}
	for _, e := range entries {
		if present && e.chosen() && e.kind != prefer {
			e.skip = reason
		}
	}
}

// settle records the outcome of looking into an entry, if that was a failure.
func (e *entry) settle(err error) {
	switch {
	case errors.Is(err, errForeign):
		e.skip = errForeign.Error()
	case errors.Is(err, errUnopened):
		e.skip = err.Error()
	case errors.Is(err, ErrNoDump):
		e.skip = "an archive without dumps"
	case err != nil:
		e.kind, e.err = Dump, err
	}
}

// nothingFound is the error for a directory or archive whose entries were all skipped.
func nothingFound(entries []*entry) error {
	const shown = 3
	if len(entries) == 0 {
		return fmt.Errorf("%w: it holds no files", ErrNoDump)
	}
	var examples []string
	for _, e := range entries[:min(shown, len(entries))] {
		examples = append(examples, fmt.Sprintf("%q (%s)", e.path, e.skip))
	}
	if len(entries) > shown {
		examples = append(examples, fmt.Sprint(len(entries)-shown, " more"))
	}
	return fmt.Errorf("%w; skipped %s", ErrNoDump, strings.Join(examples, ", "))
}
