package export

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime/debug"

	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// A KeyError says that the format cannot carry a key.
type KeyError struct {
	Key    string
	DB     int
	Reason string
	cause  error
}

func (e *KeyError) Unwrap() error { return e.cause }

func (e *KeyError) Error() string {
	return fmt.Sprintf("cannot export %s in database %d: %s", keyname.Display(e.Key), e.DB, e.Reason)
}

// A checker expands the chosen keys without writing them.
type checker struct {
	streamCheck
	plan    *Plan
	dump    *dump
	entry   *parser.Entry
	refusal string
	text    textCheck
	lane    lane
	expands bool // this key, which is otherwise left to another lane

	repeated map[uint64]bool    // hashes of names
	firstIn  map[fullName]*dump // for the names with such a hash
	last     struct {           // the last chosen key, for the records that follow it
		name []byte
		db   int
		end  int64
	}
}

type fullName struct {
	db   int
	name string
}

func (p *Plan) check() error {
	const suspects = 1000 // of which all but a rare collision are real
	repeated, lanes := p.names.Find(suspects), p.lanes()
	if p.options.Salvage {
		lanes = 1
	}
	err := p.checkInLanes(lanes, repeated)
	if err != nil && lanes > 1 { // the error to report is the first in the input
		p.subset = subset{}
		err = cmp.Or(p.checkInLanes(1, repeated), err)
	}
	if err = cmp.Or(p.spillErr(), err); err == nil && p.Keys == 0 {
		return errors.Join(p.Damage...) // nothing was rescued
	}
	const worthReturning = 8 << 20
	if p.largest > worthReturning {
		debug.FreeOSMemory()
	}
	return err
}

func (c *checker) checkDump(d *dump, src io.Reader) error {
	p := c.plan
	c.dump, c.last.end = d, -1
	var recordErr error
	r := parser.NewReaderOptions(src, p.parserOptions(func(record *parser.Record) {
		if recordErr == nil {
			recordErr = c.checkRecord(record)
		}
	}))
	defer r.Close()
	err := p.eachChosen(d, r, func(e *parser.Entry) error {
		err := c.checkKey(r, e)
		if err != nil && p.options.Salvage {
			d.cut = e.Offset
		}
		return err
	})
	// Records that belong with the last key follow it, and a smaller dump needs those after all keys.
	for more := err == nil; more; {
		_, rest := r.NextKey()
		if more = rest == nil && p.options.Format == RDB; !d.broken && !errors.Is(rest, io.EOF) {
			err = rest
		}
	}
	err = p.failed(d, err)
	if err == nil && p.options.Format == RDB {
		err = p.subset.admit(d)
	}
	if err == nil {
		err = d.blame(recordErr)
	}
	return err
}

func (c *checker) checkKey(r *parser.Reader, e *parser.Entry) error {
	p := c.plan
	c.entry, c.refusal, c.text = e, "", textCheck{}
	if c.expands = c.lane.owns(c.dump, e) || !isPlain(e); e.Type == parser.TypeStream {
		c.beginStream()
	}
	if err := r.ReadValue(c); err != nil {
		return err
	}
	if err := c.refuseRepeat(e); err != nil {
		return err
	}
	if reason := c.reasonToRefuse(); reason != "" {
		return &KeyError{Key: string(e.Key), DB: e.DB, Reason: reason}
	}
	if !c.text.valid() {
		c.dump.binary = put(c.dump.binary, e.Offset, true)
	}
	if e.Type == parser.TypeStream && len(c.runs) > 0 {
		c.dump.ghosts = put(c.dump.ghosts, e.Offset, c.runs)
	}
	c.last.name, c.last.db, c.last.end = append(c.last.name[:0], e.Key...), e.DB, e.Offset+e.Disk
	p.Keys++
	p.scripted = p.scripted || e.Type != parser.TypeString || e.Elements > longestHeldString
	p.Features.Arrays = p.Features.Arrays || e.Type == parser.TypeArray
	p.Features.Databases = p.Features.Databases || e.DB != 0
	if p.options.Format == RDB {
		p.subset.count(e)
	}
	return nil
}

func put[K comparable, V any](m map[K]V, key K, value V) map[K]V {
	if m == nil {
		m = map[K]V{}
	}
	m[key] = value
	return m
}

const useRDB = "; use --format rdb, or --exclude the key"

func (c *checker) refuseRepeat(e *parser.Entry) error {
	if len(c.repeated) == 0 || !c.repeated[nameHash(e)] {
		return nil
	}
	name := fullName{e.DB, string(e.Key)}
	switch first := c.firstIn[name]; first {
	case nil:
		c.firstIn[name] = c.dump
		return nil
	case c.dump:
		return &KeyError{name.name, e.DB, "it occurs twice, and a server can hold only one; use --format jsonl, or --exclude the key", nil}
	default:
		reason := "it is also in " + keyname.Display(first.name) + ", and a server can hold only one; export the dumps one by one, or --exclude the key"
		return &KeyError{name.name, e.DB, reason, ErrIncompatible}
	}
}

func (c *checker) reasonToRefuse() string {
	e := c.entry
	switch {
	case c.plan.options.Format == RDB:
		return ""
	case e.Type == parser.TypeModule:
		return "only its module can read a value of type " + e.TypeName() + useRDB
	case e.Metadata > 0:
		return "it has metadata that only a module can read" + useRDB
	case c.plan.options.Format == RESP:
		return c.refusal
	}
	return ""
}

// checkRecord looks at a record that is not part of a key's own.
func (c *checker) checkRecord(record *parser.Record) error {
	memberTTL := record.Code == parser.OpAux && record.Offset == c.last.end &&
		(string(record.Name) == "keydb-subexpire-key" || string(record.Name) == "keydb-subexpire-when")
	switch {
	case memberTTL && c.plan.options.Format == RDB:
		c.last.end += record.Size
		c.dump.keep(record)
	case memberTTL:
		return &KeyError{Key: string(c.last.name), DB: c.last.db, Reason: "it has KeyDB member TTLs" + useRDB}
	case c.plan.options.Format == RDB:
		return c.plan.subset.consider(c.dump, record)
	}
	return nil
}

func (c *checker) String(size int64) io.Writer {
	switch {
	case size > longestHeldString && c.plan.options.Format == JSONL:
		return &c.text
	case c.expands:
		return io.Discard
	}
	return nil
}

func (c *checker) Table(count int64) parser.Detail {
	if !c.expands {
		return parser.NoElements
	}
	return expander{}.Table(count)
}

func (c *checker) Block(block *parser.Block) parser.Detail {
	if c.plan.largest = max(c.plan.largest, block.Size); !c.expands {
		return parser.NoElements
	}
	return expander{}.Block(block)
}

func (c *checker) Element(element *parser.Element) {
	switch {
	case element.ExpiresMs != 0 && c.entry.Type == parser.TypeSet:
		c.refusal = "no common command gives a set's members TTLs" + useRDB
	case element.ExpiresMs != 0:
		c.plan.Features.FieldTTLs = true
	case math.IsNaN(element.Score):
		c.refusal = "it has a score that is not a number, which servers refuse; use --format jsonl, or --exclude the key"
	}
}
