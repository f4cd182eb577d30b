package cli

import (
	"cmp"
	"errors"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/capacity"
	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/output"
)

func capacityCommand() *command {
	return &command{
		name: "capacity", args: "INPUT...", minArgs: 1, formats: output.FormatsOf[*capacity.Capacity](),
		summary: "RAM to restore on a given server; how it spreads over N shards",
		details: "Shows the memory that a server needs to load the dump, whether it would load it at all,\n" +
			"and a maxmemory and machine size with their headroom itemised.",
		examples: []string{
			"rdblens capacity dump.rdb",
			"rdblens capacity dump.rdb --target valkey-9.1 --config valkey.conf",
			"rdblens capacity dump.rdb --allocator system-jemalloc",
			"rdblens capacity dump.rdb --compare",
			"rdblens capacity backups/ --shards 6",
		},
		setup: func(c *call) func() error {
			var options capacity.Options
			c.flags.BoolVar(&options.Compare, "compare", false, "add a table of what each release would need")
			c.flags.Var(countValue(&options.Shards, 1), "shards", "show how the keys would spread over a cluster of N primaries")
			c.addTopFlag()
			c.addSummaryFlags()
			c.hideFlags(shapingFlags...)
			return func() error { return c.capacity(options) }
		},
	}
}

func (c *call) capacity(options capacity.Options) error {
	if options.Shards > capacity.MaxShards {
		return usagef("--shards takes at most %d", capacity.MaxShards)
	}
	c.settings.Sizing.Cluster = options.Shards > 0
	summary, err := c.summarize(c.args, reading{dump: func(stream input.Stream, how analyze.Options) (*analyze.Summary, error) {
		how.Compare = options.Compare
		return analyze.Summarize(stream, c.settings, how)
	}})
	if err != nil || c.errorsSayAll(summary) {
		return err
	}
	options.Top = c.top
	// A saved report has the bundled allocator's sizes whether or not that was named.
	summary.Settings.Sizing.Allocator = cmp.Or(c.settings.Sizing.Allocator, summary.Settings.Sizing.Allocator)
	needed, err := capacity.New(summary, options)
	if errors.Is(err, capacity.ErrNoComparison) {
		return usagef("%w; --compare needs the dump", err)
	} else if err != nil {
		return usage(err)
	}
	return write(c, needed, c.style())
}
