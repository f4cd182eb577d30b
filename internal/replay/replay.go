// Package replay makes the dump of a moment in an append-only file, with the
// user's own server.
//
// It copies the snapshot and the data commands up to that moment into a private
// folder, and ends them with SAVE and SHUTDOWN. A server that is started there
// runs all of that as it loads. So nothing ever connects to it, and since a
// loading server expires nothing, today's date makes no difference.
package replay

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/parser"
)

// The causes that a caller may have advice for.
var (
	ErrNoMoment = errors.New("the log does not hold that moment")
	ErrNoServer = errors.New("no redis-server or valkey-server is on the PATH, and replay needs one to do the work")
	ErrServer   = errors.New("cannot replay it")
	ErrScript   = errors.New("runs a Lua script, and a log is not trusted to run code")
	ErrRefused  = errors.New("is not a known command that only changes data, so it may not reach the server")
)

// Options say where to stop, and with what. With no stop, it is the end of the log.
type Options struct {
	Time        int64  // stop after this Unix second
	Position    *int64 // stop after the last command that ends by this position
	BeforeFlush bool   // stop before the last FLUSHALL or FLUSHDB

	Server       string   // a program; by default one on the PATH
	Modules      []string // files for it to load
	AllowScripts bool
}

// A Moment is a point between two commands of a log, outside any transaction.
type Moment struct {
	Position int64
	Time     int64 // Unix seconds, or 0 if nothing tells it
	Untimed  bool  // the last command has no timestamp, so Time is only the snapshot's
	Commands int64 // before it, that change data

	size      int64 // of the copy
	libraries libraries
	refusal   error // of the first command before it that may not be run
}

// A Replay is one run. Give it the parts of the log, and then call [Replay.Run].
type Replay struct {
	options Options
	servers []server
	folder  *folder
	copy    *logCopy
	reader  parser.CommandReader

	Snapshot *parser.Snapshot // nil if the log has none
	Flushes  int              // that were read; those with no write between them are one
	// Stopped is set if the log goes on past the moment.
	Stopped bool

	now         Moment // after the last command, which may be inside a transaction
	lastWhole   Moment // after the last command that is not
	beforeFlush Moment
	justFlushed bool
	sawCommand  bool
}

// New finds a server and makes the private folder. The caller must Close the Replay.
func New(options Options) (*Replay, error) {
	servers, err := findServers(options.Server)
	if err != nil {
		return nil, err
	}
	for _, module := range options.Modules { // before a long log is copied in vain
		if _, err := os.Stat(module); err != nil {
			return nil, err
		}
	}
	r := &Replay{options: options, servers: servers}
	if r.folder, err = newFolder(); err != nil {
		return nil, err
	}
	if r.copy, err = newLogCopy(r.folder.file(logName)); err != nil {
		r.folder.remove()
		return nil, err
	}
	return r, nil
}

// Close ends the server and removes the folder. It may be called at any time, from any goroutine.
func (r *Replay) Close() {
	_ = r.copy.file.Close() // the content no longer matters
	r.folder.remove()
}

// Cut returns nil unless the log was read to its end, and is cut short.
func (r *Replay) Cut() *parser.Cut { return r.reader.Cut() }

// LastTime returns the last timestamp that was read, or 0.
func (r *Replay) LastTime() int64 { return r.reader.Time() }

// Add reads the next part of the log, as far as the moment.
func (r *Replay) Add(part parser.LogPart) error {
	if r.Stopped {
		return nil
	}
	err := r.open(part)
	for err == nil && !r.Stopped {
		err = r.addCommand(part.Base)
	}
	// Damage past the moment does not matter.
	if damage, ok := errors.AsType[*parser.LogError](err); ok && !part.Base {
		o := &r.options
		r.Stopped = o.Position != nil && *o.Position <= damage.Position || o.Time != 0 && o.Time < r.reader.Time()
	}
	switch {
	case r.copy.failure != nil:
		return r.copy.failure
	case !r.Stopped && !errors.Is(err, io.EOF):
		return err
	case r.Snapshot != nil && !r.Snapshot.AOF && !r.sawCommand && !part.Base && r.reader.Position() == r.Snapshot.Size:
		return fmt.Errorf("%w: it is a dump, with no commands after it", parser.ErrNotLog)
	}
	return nil
}

func (r *Replay) open(part parser.LogPart) error {
	var code []parser.Record
	r.reader.OnRecord = func(record *parser.Record) {
		if isLibrary := record.Code == parser.OpFunction; isLibrary {
			r.now.libraries = r.now.libraries.with(record.Value)
		} else if record.Code != parser.OpFunctionRC && (record.Code != parser.OpAux || string(record.Name) != "lua" || r.options.AllowScripts) {
			return
		}
		code = append(code, parser.Record{Offset: record.Offset, Size: record.Size})
	}
	start, source := r.copy.size, &tee{part.Reader, r.copy}
	part.Reader = source
	snapshot, err := r.reader.Open(part)
	if source.to = io.Discard; snapshot == nil {
		r.copy.truncate(start)
		return err
	}
	r.copy.endSnapshot(snapshot, code)
	r.Snapshot, r.now.size, r.now.Time, r.now.Position = snapshot, r.copy.size, snapshot.SavedAt, r.reader.Position()
	r.lastWhole = r.now
	return nil
}

type tee struct {
	from io.Reader
	to   io.Writer
}

func (t *tee) Read(p []byte) (int, error) { return io.TeeReader(t.from, t.to).Read(p) }

func (r *Replay) addCommand(inBase bool) error {
	command, err := r.reader.Next()
	if err != nil {
		return err
	}
	o := &r.options
	if !r.sawCommand {
		r.sawCommand = true
		r.showDueFields()
	}
	if r.Stopped = !inBase && o.Time != 0 && command.Time > o.Time; r.Stopped {
		return nil
	}
	if o.Position != nil && command.Position <= *o.Position {
		r.lastWhole.Time = max(r.lastWhole.Time, command.Time) // the data stood so until then
	}
	treatment := r.treat(command)
	if err := r.reader.Finish(); err != nil {
		return err
	}
	if r.Stopped = o.Position != nil && r.reader.Position() > *o.Position; r.Stopped {
		return nil
	}
	if treatment == flushes && !r.justFlushed && !inBase {
		r.beforeFlush = r.lastWhole
		r.beforeFlush.Time = max(r.lastWhole.Time, command.Time)
		r.Flushes++
	}
	if treatment != dropped {
		r.justFlushed = treatment == flushes
		r.now.Commands++
	}
	r.now.size, r.now.Position, r.now.Time = r.copy.size, r.reader.Position(), max(r.now.Time, command.Time)
	if r.now.Untimed = command.Time == 0 && !inBase; !command.Queued {
		r.lastWhole = r.now
	}
	return r.copy.failure
}

// moment returns where the options say to stop.
func (r *Replay) moment() (Moment, error) {
	o, m, last := &r.options, r.lastWhole, r.reader.Time()
	lacks := func(format string, args ...any) (Moment, error) {
		return m, fmt.Errorf("%w: %s", ErrNoMoment, fmt.Sprintf(format, args...))
	}
	switch {
	case o.BeforeFlush && r.Flushes == 0 && m.refusal != nil: // which may be a flush under another name
	case o.BeforeFlush && r.Flushes == 0:
		return lacks("it has no FLUSHALL or FLUSHDB, and a rewrite erases any that was before it")
	case o.BeforeFlush:
		m = r.beforeFlush
	case o.Position != nil && *o.Position < m.Position:
		return lacks("its commands start at position %d", m.Position)
	case o.Position != nil && *o.Position > r.reader.Position() && !r.Stopped:
		return lacks("it ends at position %d", r.reader.Position())
	case o.Time == 0:
	case last == 0 && (m.Untimed || m.Time == 0):
		return lacks("it has no timestamps, which aof-timestamp-enabled adds from Redis 7")
	case m.Time == 0:
		return lacks("its first timestamp is %s", units.Time(last))
	case m.Time > o.Time && (r.Stopped || m.Commands == 0):
		return lacks("it starts at %s, when it was last rewritten", units.Time(m.Time))
	default:
		m.Time = o.Time
	}
	return m, m.refusal
}

// Run has the server load the log up to the moment, and save.
func (r *Replay) Run() (*Dump, error) {
	if r.Snapshot == nil && !r.sawCommand { // as from a pipe whose source failed
		return nil, errors.New("it holds no snapshot and no command")
	}
	moment, err := r.moment()
	if err != nil {
		return nil, err
	}
	load := load{server: r.server(), folder: r.folder, snapshot: r.Snapshot}
	if err := r.copy.finish(moment.size, load.server); err != nil {
		return nil, err
	}
	if err := load.run(r.copy.highestDB+1, r.options.Modules); err != nil {
		return nil, err
	}
	dump := &Dump{Moment: moment, Server: load.server.String(), Doubt: load.doubt(), path: r.folder.file(dumpName)}
	dump.unverified = r.Snapshot != nil && r.Snapshot.Checksum != parser.ChecksumOK
	if err := dump.verify(); err != nil {
		return nil, fmt.Errorf("the dump that %s saved: %w", load.server, err)
	}
	if len(moment.libraries) > 0 && dump.Info.RDBVersion < versionWithFunctions {
		return nil, load.cannotReplay("it has no function libraries")
	}
	return dump, nil
}
