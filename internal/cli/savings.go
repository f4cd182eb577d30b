package cli

import (
	"sync"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/savings"
	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/output"
)

func savingsCommand() *command {
	return &command{
		name: "savings", args: "DUMP...", minArgs: 1, formats: output.FormatsOf[*savings.Plan](),
		summary: "how to get memory back: ranked steps, each with its price",
		details: "Lists the steps that would free memory, with how much each frees, the effort, what gets worse,\n" +
			"and the setting or command. Steps that delete data stand apart. It never runs a step.",
		examples: []string{
			"rdblens savings dump.rdb",
			"rdblens savings backups/ --config redis.conf -o plan.html",
			"rdblens savings dump.rdb --match 'cache:*' -f json",
		},
		setup: func(c *call) func() error {
			c.addSummaryFlags()
			c.hideFlags(shapingFlags...)
			c.flags.Lookup(ownersFlag).Hidden = false
			return c.savings
		},
	}
}

func (c *call) savings() error {
	// Keys that leave the sample are garbage, which may otherwise grow with the number of cores.
	defer limitHeap(100 << 20)()
	planner := savings.NewPlanner()
	var oneDump sync.Mutex // which keeps every core busy, and leaves the memory to the sample
	summary, err := c.summarize(c.args, reading{
		realNames: true,
		dump: func(stream input.Stream, how analyze.Options) (*analyze.Summary, error) {
			oneDump.Lock()
			defer oneDump.Unlock()
			return planner.Summarize(stream, c.settings, how)
		},
		admit: func(input.Stream, *analyze.Summary) error { return savings.ErrNotSampled },
	})
	if err != nil || c.errorsSayAll(summary) {
		return err
	}
	plan, err := planner.Plan(summary, savings.Options{Redact: c.redact})
	if err != nil {
		return usage(err)
	}
	return write(c, plan, c.style())
}
