package input

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/rdblens/rdblens/internal/wording"
)

// LaterWrites says whether an append-only file logs any after its snapshot. Of
// two answers about one file, the greater holds.
type LaterWrites string

// The answers. The empty one is "not known".
const (
	NoLaterWrites     LaterWrites = "none"
	UnreadLaterWrites LaterWrites = "unread"
)

// replayAdvice ends every message about logged commands. It never suggests a
// rewrite, which would erase what may be the only record of deleted data.
func replayAdvice() string { return wording.Say("a replay") + " makes a dump that includes them" }

const laterWritesSkipped = "later writes, which are not read"

var (
	errOnlyCommands = &wording.Error{Text: func() string {
		return "an append-only file with no RDB snapshot, only commands, which are not read; " + replayAdvice()
	}}
	errLaterWrites = &wording.Error{Text: func() string {
		return "are not read; " + replayAdvice() + ", or pass " + wording.Say("Limits.SnapshotOnly") + " to do without"
	}}
)

// Err returns why the snapshot of an append-only file is not all of its data, or nil if it is.
func (l LaterWrites) Err() error {
	switch l {
	case NoLaterWrites:
		return nil
	case UnreadLaterWrites:
		return fmt.Errorf("an append-only file with later writes, which %w", errLaterWrites)
	}
	return fmt.Errorf("only the base of an append-only file, so any later writes %w", errLaterWrites)
}

// apply leaves one entry of a folder to stand for the whole append-only file:
// its base or, if there is none, the manifest itself, as damage. That entry gets
// the time of the last write as its own.
func (m *manifest) apply(self *entry, folder []*entry) {
	prefix := strings.TrimSuffix(path.Base(self.path), ".manifest") + "."
	base, emptyLogs, unread := self, 0, false
	var lastWrite time.Time
	for _, e := range folder {
		name := path.Base(e.path)
		listedAs := func(part string) bool { return isPart(name, part) }
		switch {
		case listedAs(m.base):
			base = e
		case slices.ContainsFunc(m.logs, listedAs) && errors.Is(e.noData, errEmpty):
			e.skip = "an empty log of later writes"
			emptyLogs++
		case slices.ContainsFunc(m.logs, listedAs):
			if e.skip, unread = laterWritesSkipped, true; e.modified.After(lastWrite) {
				lastWrite = e.modified
			}
		case strings.HasPrefix(name, prefix) && namedLikeAOF(name):
			e.skip = "a part of an earlier rewrite"
		}
	}
	switch self.skip = "the manifest of an append-only file"; {
	case m.base == "":
		self.fail(errOnlyCommands)
	case base == self:
		self.fail(fmt.Errorf("the base file %q that it names is missing", m.base))
	case base.noData != nil:
		base.fail(base.noData)
	}
	if base.modified = lastWrite; unread {
		base.laterWrites = UnreadLaterWrites
	} else if emptyLogs > 0 && emptyLogs == len(m.logs) {
		base.laterWrites = NoLaterWrites
	}
}

func (e *entry) isAOF() bool { return namedLikeAOF(e.path) || e.manifest != nil }

// keepNewer chooses between an append-only file and the one dump in the same
// server's data folder, which hold the same keys at two moments.
func keepNewer(aof *entry, folders map[string][]*entry) {
	folder := path.Dir(aof.path)
	if path.Base(folder) == "appendonlydir" && len(chosen(folders[folder])) == 1 {
		folder = path.Dir(folder)
	} else if bareName(aof.path) != defaultAOFName {
		return
	}
	dumps := slices.DeleteFunc(chosen(folders[folder]), func(e *entry) bool { return e.content != Dump || e.isAOF() })
	if len(dumps) != 1 || dumps[0].savedAt == 0 && aof.savedAt != 0 { // a damaged dump stays, to be reported
		return
	}
	// A copy that did not keep the files' times may hold later writes too, so the dump's own time counts.
	const slack = 2 * time.Second // file times are coarse
	switch dump, name := dumps[0], path.Base(dumps[0].path); {
	case aof.savedAt > dump.savedAt, aof.savedAt == dump.savedAt && aof.savedAt != 0 && aof.laterWrites == NoLaterWrites:
		dump.skip = "older than the same server's " + path.Base(aof.path) + ", which is read instead"
	case aof.savedAt == 0 && !errors.Is(aof.err, errOnlyCommands): // it is damaged, and stays to be reported, since a server would load it and not the dump
	case aof.modified.Sub(dump.modified) > slack, dump.savedAt != 0 && aof.modified.Sub(time.Unix(dump.savedAt+1, 0)) > slack:
		aof.fail(fmt.Errorf("an append-only file that was written to or copied after %s was saved, and its later writes %w", name, errLaterWrites))
	default:
		aof.skip = "no newer than the same server's " + name + ", which is read instead"
	}
}
