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
	scanner *scan.Scanner
	rows    []summary.ReleaseRow
	tallies []*memory.Tally
	panel   *memory.Panel
}

func newComparer(scanner *scan.Scanner) *comparer {
	c := &comparer{scanner: scanner}
	scanner.Watch, scanner.Passed = c.watch, c.add
	return c
}

func (c *comparer) options(target string) memory.Options {
	return memory.Options{Target: target, Config: c.scanner.Settings.Sizing.Config}
}

// start makes the models, once the fields ahead of the first key are known.
func (c *comparer) start() {
	if c.panel != nil {
		return
	}
	var models []*memory.Model
	targets := memory.Targets()
	for _, target := range targets[slices.Index(targets, oldestCompared):] {
		model, _ := memory.NewModel(c.scanner.Info(), c.options(target)) // only an unknown target fails
		models, c.tallies, c.rows = append(models, model), append(c.tallies, model.NewTally()), append(c.rows, summary.ReleaseRow{Target: target})
	}
	c.panel = memory.NewPanel(models)
}

func (c *comparer) watch(e *parser.Entry) parser.Visitor {
	c.start()
	return c.panel.Watch(e)
}

func (c *comparer) add(k *summary.Key) {
	resident := memory.Resident{DB: int(k.DB), Slot: k.Slot(), NameLen: len(k.Name), HasTTL: k.HasExpiry}
	stays := !k.ExpiredAt(c.scanner.Now())
	for i, size := range c.panel.Sizes(c.scanner.Entry()) {
		if c.rows[i].Memory += size.Memory; stays {
			resident.Allocated, resident.FieldTTLs = size.Allocated, size.FieldTTLs
			c.tallies[i].Add(resident)
		}
	}
}

func (c *comparer) finish() []summary.ReleaseRow {
	c.start()
	for i := range c.rows {
		row := &c.rows[i]
		row.RestoreBytes = c.tallies[i].Restore().Bytes
		row.Loads, row.Reason = memory.Verdict(c.scanner.Info(), c.options(row.Target))
	}
	return c.rows
}
