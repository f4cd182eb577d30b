package cli

import (
	"io"

	"github.com/rdblens/rdblens/internal/export"
	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/keyname"
)

func splitCommand() *command {
	return &command{
		name: "split", args: "DUMP KEY --shards N", minArgs: 2, maxArgs: 2, formats: []string{string(export.RESP)},
		summary: "commands that rebuild one big key as several small ones",
		details: "Writes commands for redis-cli --pipe that build KEY:shard:0 and on, and never touch KEY itself.\n" +
			"Members of a set, hash or sorted set go to shard crc32(member) % N; a list or string is cut into chunks.\n" +
			"The predicted memory and the steps to cut over go to standard error.",
		examples: []string{
			"rdblens split dump.rdb user:1:fans --shards 16 -o shards.resp",
			"rdblens split dump.rdb leaderboard:global --shards 8 | redis-cli --pipe",
		},
		setup: func(c *call) func() error {
			var shards int
			c.flags.Var(countValue(&shards, 1), "shards", "how many keys to make")
			c.addFilterFlags()
			options := c.addLoadFlags()
			c.addSizingFlags()
			return func() error { return c.split(shards, options) }
		},
	}
}

func (c *call) split(shards int, options *export.Options) error {
	if shards == 0 || shards > export.MostShards {
		return usagef("split needs --shards N, from 1 to %d", export.MostShards)
	}
	return c.runExport(c.args[:1], options, func(files []input.File, w io.Writer) error {
		split, err := export.PrepareSplit(files, keyname.Candidates(c.args[1]), shards, *options)
		if err != nil {
			return err
		}
		defer split.Close()
		if err := c.writePlan(split.Plan, split.Write, w); err != nil {
			return err
		}
		if !c.quiet {
			_, _ = io.WriteString(c.stderr, splitAdvice{split}.explain(clock())) // there is nowhere else to say so
		}
		for _, warning := range (splitAdvice{split}).warnings() {
			c.warn("%s", warning)
		}
		return nil
	})
}
