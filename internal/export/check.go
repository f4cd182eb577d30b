package export

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime/debug"
	"sync"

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
	workers int
	expands bool // this worker decodes the present value; otherwise another does

	repeated map[uint64]bool     // hashes of names
	firstIn  map[fullName]origin // for the names with such a hash
	last     struct {            // the last chosen key, for the records that follow it
		name []byte
		db   int
		end  int64
	}
}

func (p *Plan) check() error {
	const suspects = 1000 // repeated hashes to look into; all but a rare collision are repeated names
	repeated, workers := p.names.Find(suspects), p.workers()
	if p.options.Salvage {
		workers = 1
	}
	err := p.checkWith(workers, repeated)
	if err != nil && workers > 1 { // the error to report is the first in the input
		p.subset, p.Features = subset{}, Features{}
		err = cmp.Or(p.checkWith(1, repeated), err)
	}
	if err == nil && p.subset.first != nil {
		err = p.subset.refuseTarget(p.options.Settings.Sizing)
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

// checkWith has the first worker check every key. The others share the work of expanding
// the values in which only damage can be found.
func (p *Plan) checkWith(workers int, repeated map[uint64]bool) error {
	c := &checker{plan: p, workers: workers, repeated: repeated, firstIn: map[fullName]origin{}}
	c.streamCheck = streamCheck{features: &p.Features, deleted: &p.deleted, wanted: p.options.Format == RESP}
	defer c.present.Close()
	errs := make([]error, workers)
	var running sync.WaitGroup
	for i := 1; i < workers; i++ {
		running.Go(func() {
			errs[i] = p.eachKey(false, func(_ *dump, r *parser.Reader, e *parser.Entry) error {
				if expandedBy(e, workers) == i {
					return r.ReadValue(expander{})
				}
				return r.ReadValue(nil)
			})
		})
	}
	errs[0] = cmp.Or(p.reread(true, c.checkDump), c.present.Err())
	running.Wait()
	return cmp.Or(errs...)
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
	err = p.dumpError(d, err)
	if err == nil && p.options.Format == RDB {
		err = p.subset.checkCompatible(d)
	}
	if err == nil {
		err = d.named(recordErr)
	}
	return err
}

func (c *checker) checkKey(r *parser.Reader, e *parser.Entry) error {
	p := c.plan
	c.entry, c.refusal, c.text = e, "", textCheck{}
	if c.expands = expandedBy(e, c.workers) == 0; e.Type == parser.TypeStream {
		c.present.Reset()
	}
	err := r.ReadValue(c)
	deleted := c.deleted.TakeRuns() // even of a damaged stream, lest they pass for the next one's
	if err != nil {
		return err
	}
	if err := c.refuseRepeat(e); err != nil {
		return err
	}
	p.Features.Arrays = p.Features.Arrays || e.Type == parser.TypeArray
	p.Features.Databases = p.Features.Databases || e.DB != 0 && p.options.ToDB == nil
	p.Features.StreamCounters = p.Features.StreamCounters || e.Type == parser.TypeStream && e.Layout != parser.LayoutStream1
	if target := p.options.Settings.Sizing.Target; target != "" && p.options.Format == RESP {
		if needs := p.Features.Needs(target); needs != nil {
			return &KeyError{string(e.Key), e.DB, needs[0] + "; " + exclude(), ErrTarget}
		}
	}
	if p.options.Deadlines == Shift && c.dump.info.SavedAt == 0 && (e.HasExpiry || e.Layout.HasFieldTTLs()) {
		return ErrNoSaveTime
	}
	if reason := c.reasonToRefuse(); reason != "" {
		return &KeyError{Key: string(e.Key), DB: e.DB, Reason: reason}
	}
	if !c.text.valid() {
		c.dump.notText = put(c.dump.notText, e.Offset, true)
	}
	if len(deleted) > 0 {
		c.dump.deleted = put(c.dump.deleted, e.Offset, deleted)
	}
	c.last.name, c.last.db, c.last.end = append(c.last.name[:0], e.Key...), e.DB, e.Offset+e.Disk
	p.Keys++
	if e.HasExpiry && p.hasPassed(e.ExpiresMs) {
		p.Overdue++
	}
	if p.options.Format == RDB {
		p.subset.count(e, p.options.db(e), p.options.Deadlines != Drop)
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

func (c *checker) reasonToRefuse() string {
	e := c.entry
	switch {
	case c.plan.options.Format == RDB && e.Layout.HasFieldTTLs() && !c.plan.options.keepsDeadlines():
		return "its fields have deadlines, which a smaller dump can only keep" + useOrExclude("resp")
	case c.plan.options.Format == RDB:
		return ""
	case e.Type == parser.TypeModule && e.Layout != parser.LayoutModule:
		return "only its module can read a value of type " + e.TypeName() + useOrExclude("rdb")
	case e.Metadata > 0:
		return "it has metadata that only a module can read" + useOrExclude("rdb")
	case c.plan.options.Format == RESP || e.Type == parser.TypeModule:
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
		return &KeyError{Key: string(c.last.name), DB: c.last.db, Reason: "it has KeyDB member TTLs" + useOrExclude("rdb")}
	case c.plan.options.Format == RDB:
		return c.plan.subset.keepIfNeeded(c.dump, record)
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

func (c *checker) Table(int64) parser.Detail {
	if !c.expands {
		return parser.NoElements
	}
	return parser.AllBytes
}

func (c *checker) Block(block *parser.Block) parser.Detail {
	if c.plan.largest = max(c.plan.largest, block.Size); !c.expands {
		return parser.NoElements
	}
	return expander{}.Block(block)
}

func (c *checker) Element(element *parser.Element) {
	switch {
	case element.ExpiresMs != 0 && (c.plan.options.Deadlines == Drop || c.dump.expiredAtSave(element.ExpiresMs)):
	case element.ExpiresMs != 0 && c.entry.Type == parser.TypeSet:
		c.refusal = "no common command gives a set's members TTLs" + useOrExclude("rdb")
	case element.ExpiresMs != 0:
		if c.plan.Features.FieldTTLs = true; c.plan.hasPassed(element.ExpiresMs) {
			c.plan.OverdueFields++
		}
	case math.IsNaN(element.Score):
		c.refusal = "it has a score that is not a number, which servers refuse" + useOrExclude("jsonl")
	}
}
