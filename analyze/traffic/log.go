package traffic

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/internal/shortlist"
	"github.com/rdblens/rdblens/parser"
)

// An effect is what a logged command does, beyond writing its keys.
type effect uint8

const (
	otherWrite effect = iota
	deletes           // DEL
	unlinks
	dropsDeadline
	mayCarryDeadline // SET
	setsDeadline
	emptiesAll
	emptiesDB
	swapsDBs
)

// Servers log every way of setting a deadline as PEXPIREAT or SET with PXAT, and GETDEL as DEL.
var effects = map[string]effect{
	"DEL": deletes, "UNLINK": unlinks, "SET": mayCarryDeadline, "PEXPIREAT": setsDeadline,
	"PERSIST": dropsDeadline, "MSET": dropsDeadline, "GETSET": dropsDeadline, "RENAME": dropsDeadline,
	"FLUSHALL": emptiesAll, "FLUSHDB": emptiesDB, "SWAPDB": swapsDBs,
}

// A change is what a logged command does to each of its keys.
type change struct {
	position int64
	deadline uint32 // Unix seconds, for setsDeadline
	effect   effect
	cause    Cause // of a delete
}

// A logCounter holds what only an append-only file has.
type logCounter struct {
	Log
	reader  parser.CommandReader
	call    call
	recent  [256]*command
	bursts  *burstFinder
	flushes *shortlist.List[Event]
}

// ReadLog counts a part of an append-only file. Give it the parts in order. The
// commands of a base are a rewrite's, and are not counted. A log that is cut
// short is no error.
func (c *Counter) ReadLog(part parser.LogPart) error {
	if c.log == nil {
		c.log = &logCounter{
			bursts:  newBurstFinder(c.options.Top),
			flushes: shortlist.New(c.options.Top, func(a, b Event) int { return cmp.Compare(b.Position, a.Position) }),
		}
		c.families.bursts = c.log.bursts
		// A snapshot or base comes before any hit, so nothing else is using the deadlines.
		c.log.reader.OnKey = func(e *parser.Entry) {
			if e.HasExpiry {
				c.log.bursts.deadlines.set(keyHash(e.DB, e.Key), deadlineOf(e.ExpiresMs))
			}
		}
	}
	l := c.log
	_, err := l.reader.Open(part)
	for err == nil {
		switch err = l.readCall(); {
		case err != nil:
		case !part.Base:
			c.countLogged()
		case l.call.effect == setsDeadline:
			l.bursts.deadlines.set(keyHash(l.call.db, l.call.args.at(1)), l.call.deadline)
		}
	}
	if c.micros = c.clock.covered(); c.micros > 0 {
		c.micros += 1e6 // a timestamp opens a second
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return c.Fail(err)
}

func (l *logCounter) readCall() error {
	const longestNumber = 20
	logged, err := l.reader.Next()
	if err != nil {
		return err
	}
	c, args := &l.call, &l.call.args
	c.command = l.lookUp(logged.Name)
	c.micros, c.db, c.change = logged.Time*1e6, logged.DB, change{position: logged.Position}
	args.text, args.ends, args.count = append(args.text[:0], logged.Name...), append(args.ends[:0], int32(len(logged.Name))), 1
	for ; c.command != nil && l.reader.Err() == nil && args.count <= min(logged.Arguments, c.command.lastNeeded); args.count++ {
		keep := longestNumber
		if c.command.firstIsKey && args.count > 1 && c.command.effect == otherWrite {
			break
		} else if c.command.firstIsKey && args.count == 1 || !c.command.firstIsKey && c.command.mayBeKey(args) {
			keep = maxLineKeyBytes + 1 - len(args.text)
		}
		args.text = l.reader.AppendArgument(args.text, keep)
		if args.ends = append(args.ends, int32(len(args.text))); len(args.text) > maxLineKeyBytes || len(args.ends) > maxLineArguments {
			return cmp.Or(l.reader.Finish(), fmt.Errorf("%w: the keys of the command at position %d take over %d bytes or %d arguments",
				parser.ErrLimit, logged.Position, maxLineKeyBytes, maxLineArguments))
		}
		if args.count == 1 && c.command.subcommands != nil {
			c.command = c.command.subcommands[string(upperCase(args.at(1)))]
		}
	}
	if args.count = logged.Arguments + 1; c.command != nil {
		c.noteEffect(logged)
	}
	return l.reader.Finish()
}

// lookUp tries the last command with a like name first, which saves a log a twentieth of its time.
func (l *logCounter) lookUp(name []byte) *command {
	if len(name) == 0 {
		return nil
	}
	recent := &l.recent[byte(len(name))+11*name[0]+67*name[len(name)/2]]
	if *recent == nil || (*recent).name != string(name) {
		*recent = knownCommands().byName[string(name)]
	}
	return *recent
}

func (c *call) noteEffect(logged *parser.Command) {
	deadlineAt := 2
	switch c.effect = c.command.effect; c.effect {
	case deletes, unlinks:
		// A server's own deletes are in upper case, and of one key.
		if c.cause = ByEither; logged.LowerCase || logged.Arguments > 1 {
			c.cause = ByClient
		}
	case mayCarryDeadline:
		c.effect = dropsDeadline
		for i := 3; i < len(c.args.ends); i++ {
			if c.args.is(i, "PXAT") {
				c.effect, deadlineAt = setsDeadline, i+1
			} else if c.args.is(i, "KEEPTTL") {
				c.effect = otherWrite
			}
		}
	}
	if c.effect == setsDeadline {
		ms, _ := leadingNumber(c.args.at(deadlineAt), 18)
		c.deadline = deadlineOf(ms)
	}
}

func (c *Counter) countLogged() {
	l, cmd := c.log, &c.log.call
	if cmd.micros == 0 {
		l.Untimed++
	} else if cmd.micros != c.clock.whole.to {
		c.clock.advance(cmd.micros)
	}
	if c.count(cmd); cmd.command != nil && cmd.command.script {
		l.Scripts++
	}
	if cmd.effect < emptiesAll {
		return
	}
	event := Event{Command: cmd.command.name, Position: cmd.position, At: analyze.Time(cmd.micros / 1e6), Cause: ByClient}
	switch cmd.effect {
	case emptiesDB:
		event.DB = new(cmd.db)
	case swapsDBs:
		event.DB, event.OtherDB = new(cmd.args.number(1)), new(cmd.args.number(2))
	}
	l.Events++
	l.flushes.Add(event)
}

func (l *logCounter) result() (*Log, []Event) {
	l.bursts.closeAll()
	log := l.Log
	log.End, log.Cut, log.Expired = l.reader.Position(), l.reader.Cut(), l.bursts.expired
	log.Events += l.bursts.found
	events := append(l.flushes.Sorted(), l.bursts.largest.Sorted()...)
	slices.SortFunc(events, func(a, b Event) int { return cmp.Compare(a.Position, b.Position) })
	return &log, events
}
