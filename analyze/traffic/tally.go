package traffic

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/rdblens/rdblens/analyze/pattern"
	"github.com/rdblens/rdblens/internal/heavy"
)

// The number of distinct names up to which each list is exact.
const (
	ExactKeys        = 75_000
	ExactFamilies    = 10_000
	ExactClients     = 20_000
	ExactWholeValues = 400_000
	exactUnknown     = 1000
	linesListed      = 5
)

// ErrNoCommands is the error for input that holds no MONITOR line at all.
var ErrNoCommands = errors.New(`no MONITOR output in it; a capture has lines like 1700000000.123456 [0 127.0.0.1:50312] "GET" "key"`)

// Options adjust a [Tally].
type Options struct {
	Name     string  // of the capture
	Top      int     // the length of each list
	MaxRate  float64 // hits a second over which a key is hot; 0 for no limit
	Patterns pattern.Options
	// Select, if set, limits the lists of keys and families to the keys that it accepts.
	Select func(db int, name []byte) bool
	// WithDumps prepares for [Tally.Join].
	WithDumps bool
	// DumpFilter, if set, words a filter that the scanners of the dumps apply.
	// The lists of keys then hold only those that the scanners yield.
	DumpFilter string
}

// A Tally counts the commands of captures.
type Tally struct {
	options Options
	lines   Lines
	clock   clock
	micros  int64 // that the captures read so far cover
	peak    peakMeter
	failure error

	calls       []int64 // by command id
	unknown     *heavy.Table[struct{}]
	connections *heavy.Table[struct{}]
	hosts       *heavy.Table[struct{}]

	hits     int64
	keys     *heavy.Table[keyUsage] // by key id
	families *familyCounter
	// whole is by the hash of a key id. A huge key matters even if it is read
	// once, so these are kept apart from the hot keys, and without names.
	whole        map[uint64]wholeUse
	wholeDropped int64
	join         *join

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

// NewTally returns an empty Tally.
func NewTally(options Options) *Tally {
	return &Tally{
		options:     options,
		lines:       Lines{FirstUnreadable: []int64{}},
		calls:       make([]int64, len(knownCommands().all)),
		unknown:     heavy.New[struct{}](exactUnknown),
		connections: heavy.New[struct{}](ExactClients),
		hosts:       heavy.New[struct{}](ExactClients),
		keys:        heavy.New[keyUsage](ExactKeys),
		families:    newFamilyCounter(options.Patterns),
		whole:       map[uint64]wholeUse{},
	}
}

// Read counts a capture, or several one after another. Lines that cannot be
// read are counted as such, and are no error unless there are no others.
func (t *Tally) Read(src io.Reader) error {
	r, before := newCaptureReader(src), t.lines.Commands
	for t.clock.interrupt(); r.has(1); {
		switch r.next() {
		case commandLine:
			t.count(&r.call)
		case cutLine:
			t.lines.Cut++
			t.clock.interrupt()
		case openingLine:
			t.clock.interrupt()
		case unreadableLine:
			if t.lines.Unreadable++; len(t.lines.FirstUnreadable) < linesListed {
				t.lines.FirstUnreadable = append(t.lines.FirstUnreadable, r.line)
			}
		case blankLine:
		}
	}
	t.micros = t.clock.covered()
	switch {
	case !errors.Is(r.err, io.EOF):
		return t.Fail(r.err)
	case t.lines.Commands == before:
		return t.Fail(ErrNoCommands)
	}
	return nil
}

// Empty reports whether no command has been counted.
func (t *Tally) Empty() bool { return t.lines.Commands == 0 }

// Fail marks the result as incomplete, and returns its argument.
func (t *Tally) Fail(err error) error {
	if t.failure == nil {
		t.failure = err
	}
	return err
}

func (t *Tally) count(c *call) {
	tick := c.micros / microsPerTick
	t.lines.Commands++
	t.clock.advance(c.micros)
	t.peak.hit(tick)
	t.connections.Add(c.client, 1)
	t.hosts.Add(hostOf(c.client), 1)
	if c.command == nil {
		t.lines.Unknown++
		t.unknown.Add(c.args.at(0), 1)
		return
	}
	t.calls[c.command.id]++
	t.uses = c.command.appendKeys(t.uses[:0], &c.args)
	for _, use := range t.uses {
		if name := c.args.at(int(use.at)); t.options.Select == nil || t.options.Select(c.db, name) {
			t.countKey(c, use, name, tick)
		}
	}
}

func (t *Tally) countKey(c *call, use keyUse, name []byte, tick int64) {
	t.hits++
	t.families.count(name, tick, use.read)
	t.id = appendKeyID(t.id[:0], c.db, name)
	hash := heavy.Hash(t.id)
	key := t.keys.AddHashed(hash, t.id, 1)
	if key != nil {
		key.count(tick, use.read)
	}
	rule := c.command.wholeValue
	if !t.options.WithDumps || rule == nil || !rule.covers(&c.args, use) {
		return
	}
	if key != nil {
		key.whole = key.whole.with(rule)
	}
	if known, ok := t.whole[hash]; ok || len(t.whole) < ExactWholeValues {
		t.whole[hash] = known.with(rule)
	} else {
		t.wholeDropped++
	}
}

// hostOf drops a client's port, which changes with every connection.
func hostOf(client []byte) []byte {
	if colon := bytes.LastIndexByte(client, ':'); colon > 0 && !bytes.HasPrefix(client, []byte("unix:")) {
		return client[:colon]
	}
	return client
}
