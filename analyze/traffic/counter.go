package traffic

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/internal/pattern"
)

// The number of distinct names up to which each list is exact.
const (
	exactKeys        = 75_000
	exactFamilies    = 10_000
	exactClients     = 20_000
	exactWholeValues = 400_000
	exactUnknown     = 1000
	linesListed      = 5
)

// ErrNoCommands is the error for input that holds no MONITOR line at all.
var ErrNoCommands = errors.New(`no MONITOR output in it; a capture has lines like 1700000000.123456 [0 127.0.0.1:50312] "GET" "key"`)

var unnamedCommand = []byte("(unknown)")

// Options adjust a [Counter].
type Options struct {
	Name     string   // of the capture
	Top      int      // the length of each list
	MaxRate  float64  // hits a second over which a key is hot; 0 for no limit
	Patterns []string // globs that name families
	// Naming, if set, is that of the dumps. Keys that are in one of their families go by its name.
	Naming *summary.Naming
	// Select, if set, limits the lists of keys and families to the keys that it accepts.
	Select func(db int, name []byte) bool
	// NameUnknown lists unknown commands by name. One may be the secret alias of a renamed command.
	NameUnknown bool
	// WithDumps prepares for [Counter.Join].
	WithDumps bool
	// DumpFilter, if set, describes a filter that the scanners of the dumps apply.
	// The lists of keys then hold only those that the scanners yield.
	DumpFilter string
}

// A Counter counts the commands of captures.
type Counter struct {
	options Options
	lines   Lines
	clock   clock
	micros  int64 // the time that the captures read so far cover
	peak    peakMeter
	failure error

	calls       []int64 // by command id
	unknown     *heavy.Table[struct{}]
	connections *heavy.Table[struct{}]
	hosts       *heavy.Table[struct{}]

	hits     int64
	keys     *heavy.Table[keyUsage] // by key id
	families *familyCounter
	// whole is by keyHash. A huge key matters even if it is read
	// once, so these are kept apart from the hot keys, and without names.
	whole        map[uint64]wholeUse
	wholeDropped int64
	join         *join
	log          *logCounter // nil for a capture

	uses []keyUse
	id   []byte
}

// usage is what is counted of a key or family, beside its hits.
type usage struct {
	reads int64
	peak  peakMeter
}

func (u *usage) count(tick int64, read bool) {
	if u.peak.hit(tick); read {
		u.reads++
	}
}

type keyUsage struct {
	usage
	whole wholeUse
}

// A key id is the database in four bytes and then the name.
const dbBytes = 4

func appendKeyID(dst []byte, db int, name []byte) []byte {
	return append(binary.BigEndian.AppendUint32(dst, uint32(db)), name...)
}

func keyHash(db int, name []byte) uint64 { return heavy.Mix(heavy.Hash(name), uint64(db)) }

// NewCounter returns an empty Counter.
func NewCounter(options Options) *Counter {
	return &Counter{
		options:     options,
		lines:       Lines{FirstUnreadable: []int64{}},
		calls:       make([]int64, len(knownCommands().all)),
		unknown:     heavy.New[struct{}](exactUnknown),
		connections: heavy.New[struct{}](exactClients),
		hosts:       heavy.New[struct{}](exactClients),
		keys:        heavy.New[keyUsage](exactKeys),
		families:    newFamilyCounter(pattern.Options{Globs: options.Patterns}, options.Naming),
		whole:       map[uint64]wholeUse{},
	}
}

// Read counts a capture, or several one after another. Lines that cannot be
// read are counted as such, and are no error unless there are no others.
func (c *Counter) Read(src io.Reader) error {
	r, before := newCaptureReader(src), c.lines.Commands
	for c.clock.interrupt(); r.has(1); {
		switch r.next() {
		case commandLine:
			c.clock.advance(r.call.micros)
			c.connections.Add(r.call.client, 1)
			c.hosts.Add(hostOf(r.call.client), 1)
			c.count(&r.call)
		case cutLine:
			c.lines.Cut++
			c.clock.interrupt()
		case openingLine:
			c.clock.interrupt()
		case unreadableLine:
			if c.lines.Unreadable++; len(c.lines.FirstUnreadable) < linesListed {
				c.lines.FirstUnreadable = append(c.lines.FirstUnreadable, r.line)
			}
		case blankLine:
		}
	}
	c.micros = c.clock.covered()
	switch {
	case !errors.Is(r.err, io.EOF):
		return c.Fail(r.err)
	case c.lines.Commands == before:
		return c.Fail(ErrNoCommands)
	}
	return nil
}

// Empty reports whether no command has been counted.
func (c *Counter) Empty() bool { return c.lines.Commands == 0 }

// Fail marks the result as incomplete, and returns its argument.
func (c *Counter) Fail(err error) error {
	if c.failure == nil {
		c.failure = err
	}
	return err
}

func (c *Counter) count(cmd *call) {
	tick := cmd.micros / microsPerTick
	c.lines.Commands++
	c.peak.hit(tick)
	if cmd.command == nil {
		c.lines.Unknown++
		name := unnamedCommand
		if c.options.NameUnknown {
			name = cmd.args.at(0)
		}
		c.unknown.Add(name, 1)
		return
	}
	if c.calls[cmd.command.id]++; cmd.command.script {
		return
	}
	c.uses = cmd.command.appendKeys(c.uses[:0], &cmd.args)
	for _, use := range c.uses {
		if use.read && c.log != nil { // such as a source of SUNIONSTORE
			continue
		}
		if name := cmd.args.at(int(use.at)); c.options.Select == nil || c.options.Select(cmd.db, name) {
			c.countKey(cmd, use, name, tick)
		}
	}
}

func (c *Counter) countKey(cmd *call, use keyUse, name []byte, tick int64) {
	c.hits++
	hash := keyHash(cmd.db, name)
	c.families.add(name, hit{tick: tick, read: use.read, key: hash, db: int32(cmd.db), change: cmd.change})
	c.id = appendKeyID(c.id[:0], cmd.db, name)
	key := c.keys.AddHashed(hash, c.id, 1) // nil if it has too few hits for a row
	if key != nil {
		key.count(tick, use.read)
	}
	rule := cmd.command.wholeValue
	if !c.options.WithDumps || rule == nil || !rule.covers(&cmd.args, use) {
		return
	}
	if known, ok := c.whole[hash]; ok || len(c.whole) < exactWholeValues {
		c.whole[hash] = known.with(rule.bit)
	} else {
		c.wholeDropped++
	}
	if key != nil {
		key.whole = key.whole.with(rule.bit)
	}
}

// hostOf drops a client's port, which changes with every connection.
func hostOf(client []byte) []byte {
	if colon := bytes.LastIndexByte(client, ':'); colon > 0 && !bytes.HasPrefix(client, []byte("unix:")) {
		return client[:colon]
	}
	return client
}
