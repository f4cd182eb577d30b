package collect

import (
	"slices"

	"github.com/rdblens/rdblens/analyze/memory"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/parser"
)

// oldestCompared is the first release in a comparison. Nobody moves to an older one.
const oldestCompared = "redis-6.2"

// A comparer sizes a Scanner's keys for every release, in the Scanner's own pass.
type comparer struct {
	scanner  *scan.Scanner
	releases []*comparedRelease
	visitors []parser.Visitor
}

type comparedRelease struct {
	summary.ReleaseRow
	options  memory.Options
	model    *memory.Model
	sizer    *memory.Sizer
	keyspace *memory.Keyspace
}

func newComparer(scanner *scan.Scanner) *comparer {
	c := &comparer{scanner: scanner}
	scanner.Watch, scanner.Passed = c.watch, c.add
	return c
}

// start makes the models, once the fields ahead of the first key are known.
func (c *comparer) start() {
	if c.releases != nil {
		return
	}
	targets := memory.Targets()
	for _, target := range targets[slices.Index(targets, oldestCompared):] {
		r := &comparedRelease{options: c.scanner.Settings.Sizing}
		r.Target, r.options.Target = target, target
		r.model, _ = memory.NewModel(c.scanner.Info(), r.options) // the Scanner's own model has taken the other options
		r.sizer, r.keyspace = memory.NewSizer(r.model), r.model.NewKeyspace()
		c.releases = append(c.releases, r)
	}
}

func (c *comparer) watch(e *parser.Entry) parser.Visitor {
	if c.start(); e.Type == parser.TypeString {
		return nil
	}
	c.visitors = c.visitors[:0]
	for _, r := range c.releases {
		c.visitors = append(c.visitors, r.sizer.Begin(e))
	}
	return parser.Tee(e, c.visitors...)
}

func (c *comparer) add(k *summary.Key) {
	var size memory.Size
	resident := memory.Resident{DB: int(k.DB), Slot: k.Slot(), NameLen: len(k.Name), HasTTL: k.HasExpiry, Packing: &size.Packing}
	stays := !k.ExpiredAt(c.scanner.Now())
	for _, r := range c.releases {
		r.sizer.Finish(c.scanner.Entry(), &size)
		if r.Memory += size.Memory; stays {
			resident.Allocated, resident.FieldTTLs = size.Allocated, size.FieldTTLs
			r.keyspace.Add(&resident, 1)
		}
	}
}

func (c *comparer) finish() (rows []summary.ReleaseRow) {
	c.start()
	info := c.scanner.Info()
	for _, r := range c.releases {
		if r.RestoreBytes = r.keyspace.Restore().Bytes; c.scanner.Settings.Filter.IsZero() {
			r.RestoreBytes += r.model.Scripts(info).Bytes
		}
		r.Loads, r.Reason = memory.Verdict(info, r.options)
		rows = append(rows, r.ReleaseRow)
	}
	return rows
}
