package input

import (
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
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
const replayAdvice = "to include them, start a server on a copy of the files and SAVE there"

const laterWritesSkipped = "later writes, which are not read"

var (
	errOnlyCommands = errors.New("an append-only file with no RDB snapshot, only commands, which are not read; " + replayAdvice)
	errLaterWrites  = errors.New("are not read; " + replayAdvice + ", or pass --snapshot-only to do without")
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

// A manifest lists the parts of an append-only file, from Redis 7 on:
//
//	file appendonly.aof.2.base.rdb seq 2 type b
//	file appendonly.aof.2.incr.aof seq 2 type i
//
// The type is b for the base, i for a log of later writes and h for a part of an
// older rewrite. A name with spaces or odd bytes is in double quotes.
type manifest struct {
	base string // empty if there is none
	logs []string
}

// readManifest returns nil if r holds something else.
func readManifest(r io.Reader) *manifest {
	const maxSize = 1 << 20
	text, err := io.ReadAll(io.LimitReader(r, maxSize))
	m := &manifest{}
	for line := range strings.Lines(string(text)) {
		switch fields := manifestFields(line); {
		case fields["file"] == "" || fields["seq"] == "":
		case fields["type"] == "b":
			m.base = fields["file"]
		case fields["type"] == "i":
			m.logs = append(m.logs, fields["file"])
		}
	}
	if err != nil || m.base == "" && m.logs == nil {
		return nil
	}
	return m
}

// manifestFields splits a line into its pairs of name and value.
func manifestFields(line string) map[string]string {
	fields := map[string]string{}
	for line = strings.TrimSpace(line); line != "" && line[0] != '#'; {
		name, rest, _ := strings.Cut(line, " ")
		if quoted, err := strconv.QuotedPrefix(rest); err == nil {
			fields[name], _ = strconv.Unquote(quoted) // QuotedPrefix has checked it
			line = strings.TrimLeft(rest[len(quoted):], " ")
		} else {
			fields[name], line, _ = strings.Cut(rest, " ")
		}
	}
	return fields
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
		isPart := func(part string) bool {
			return name == part || namedLikeWrapper(name) && strings.TrimSuffix(name, path.Ext(name)) == part
		}
		switch {
		case isPart(m.base):
			base = e
		case slices.ContainsFunc(m.logs, isPart) && errors.Is(e.noData, errEmpty):
			e.skip = "an empty log of later writes"
			emptyLogs++
		case slices.ContainsFunc(m.logs, isPart):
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
	dumps := slices.DeleteFunc(chosen(folders[folder]), func(e *entry) bool { return e.kind != Dump || e.isAOF() })
	if len(dumps) != 1 || dumps[0].savedAt == 0 && aof.savedAt != 0 { // a damaged dump stays, to be reported
		return
	}
	// File times are coarse, and copying sets them a moment apart.
	const slack = 2 * time.Second
	switch dump, name := dumps[0], path.Base(dumps[0].path); {
	case aof.savedAt > dump.savedAt, aof.savedAt == dump.savedAt && aof.savedAt != 0 && aof.laterWrites == NoLaterWrites:
		dump.skip = "older than the same server's " + path.Base(aof.path) + ", which is read instead"
	case aof.savedAt == 0 && !errors.Is(aof.err, errOnlyCommands): // damage, and a server would load this and not the dump
	case aof.modified.Sub(dump.modified) > slack:
		aof.fail(fmt.Errorf("an append-only file that was written to after %s was saved, and these later writes %w", name, errLaterWrites))
	default:
		aof.skip = "no newer than the same server's " + name + ", which is read instead"
	}
}
