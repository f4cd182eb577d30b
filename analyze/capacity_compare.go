package analyze

import (
	"slices"

	"github.com/rdblens/rdblens/analyze/memory"
	"github.com/rdblens/rdblens/parser"
)

// oldestCompared is the first release in a comparison. Nobody moves to an older one.
const oldestCompared = "redis-6.2"

// A ReleaseRow sums a snapshot as one release would hold it after loading.
type ReleaseRow struct {
	Target       string `json:"target"`
	RestoreBytes int64  `json:"restore_bytes"`
	Memory       int64  `json:"memory"`
	loadVerdict
}

// A Comparison sets a release beside the one that a [Capacity] is for.
type Comparison struct {
	ReleaseRow
	Change  int64 `json:"change"`  // in restore bytes
	Checked bool  `json:"checked"` // its model, against a real server
}

func compareReleases(s *Summary) (rows []Comparison) {
	for _, row := range s.Releases {
		if !s.Complete() {
			row.loadVerdict = loadVerdict{Reason: "not every dump was read to a verified end"}
		}
		rows = append(rows, Comparison{row, row.RestoreBytes - s.Restore.Bytes, memory.IsChecked(row.Target)})
	}
	return rows
}

// addReleases adds up the rows of two summaries, unless one has keys that were not compared.
func addReleases(a, b *Summary) []ReleaseRow {
	switch {
	case a.Unread():
		return b.Releases
	case b.Unread():
		return a.Releases
	case len(a.Releases) != len(b.Releases):
		return nil
	}
	for i, row := range b.Releases {
		sum := &a.Releases[i]
		sum.RestoreBytes, sum.Memory = sum.RestoreBytes+row.RestoreBytes, sum.Memory+row.Memory
		sum.add(row.loadVerdict)
	}
	return a.Releases
}

// A comparer sizes a Scanner's keys for every release, in the Scanner's own pass.
type comparer struct {
	scanner *Scanner
	rows    []ReleaseRow
	tallies []*memory.Tally
	panel   *memory.Panel
}

func newComparer(scanner *Scanner) *comparer {
	c := &comparer{scanner: scanner}
	scanner.Watch, scanner.passed = c.watch, c.add
	return c
}

func (c *comparer) options(target string) memory.Options {
	return memory.Options{Target: target, Config: c.scanner.settings.Sizing.Config}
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
		models, c.tallies, c.rows = append(models, model), append(c.tallies, model.NewTally()), append(c.rows, ReleaseRow{Target: target})
	}
	c.panel = memory.NewPanel(models)
}

func (c *comparer) watch(e *parser.Entry) parser.Visitor {
	c.start()
	return c.panel.Watch(e)
}

func (c *comparer) add(k *Key) {
	resident := memory.Resident{DB: int(k.DB), Slot: k.Slot(), NameLen: len(k.Name), HasTTL: k.HasExpiry}
	stays := !k.ExpiredAt(c.scanner.Now())
	for i, size := range c.panel.Sizes(c.scanner.Entry()) {
		if c.rows[i].Memory += size.Memory; stays {
			resident.Allocated, resident.FieldTTLs = size.Allocated, size.FieldTTLs
			c.tallies[i].Add(resident)
		}
	}
}

func (c *comparer) finish() []ReleaseRow {
	c.start()
	for i := range c.rows {
		row := &c.rows[i]
		row.RestoreBytes = c.tallies[i].Restore().Bytes
		row.Loads, row.Reason = memory.Verdict(c.scanner.Info(), c.options(row.Target))
	}
	return c.rows
}
