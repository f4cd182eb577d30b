package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/export"
	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

func exportCommand() *command {
	return &command{
		name: "export", args: "DUMP...", minArgs: 1,
		formats: []string{string(export.JSONL), string(export.RESP), string(export.RDB)},
		summary: "chosen keys with their values",
		details: "Writes keys as JSON Lines, as commands for redis-cli --pipe, or as a smaller dump.\n" +
			"Every dump is verified to its end before a byte is written. Keys past their deadline are skipped.",
		examples: []string{
			"rdblens export dump.rdb --match 'config:*' | jq .value",
			"rdblens export dump.rdb --match 'cart:*' -f resp | redis-cli --pipe",
			"rdblens export damaged.rdb --salvage -o rescued.rdb",
		},
		setup: func(c *call) func() error {
			c.addFilterFlags()
			options := c.addLoadFlags()
			c.addSizingFlags()
			return func() error { return c.export(options) }
		},
	}
}

func (c *call) addLoadFlags() *export.Options {
	options := new(export.Options)
	c.flags.BoolVar(&options.Replace, "replace", false, "have resp overwrite keys that exist")
	c.flags.BoolVar(&options.Salvage, "salvage", false, "rescue the whole keys before any damage, as FILE.partial with exit 3")
	return options
}

func (c *call) export(options *export.Options) error {
	switch format := export.Format(c.format); {
	case options.Replace && format != export.RESP:
		return usagef("--replace applies only to --format resp")
	case c.settings.Filter.TTL == summary.TTLExpired && format == export.RESP:
		return usagef("a server would drop expired keys at once; use --format jsonl to read them")
	}
	return c.emitValues(c.args, options, func(files []input.File, w io.Writer) error {
		plan, err := export.Prepare(files, *options)
		if err != nil {
			return err
		}
		defer plan.Close()
		if err := c.writePlan(plan, plan.Write, w); err != nil {
			return err
		}
		if plan.LeavesOutFunctions() {
			c.remark("function libraries are not keys, and are left out; --format rdb keeps them")
		}
		if c.remark("exported %s", units.Of(plan.Keys, "key")); plan.Expired > 0 {
			c.say("skipped %s that had expired when the dump was saved", units.Of(plan.Expired, "key"))
		}
		return nil
	})
}

// emitValues is what export and split do around their own work.
func (c *call) emitValues(args []string, options *export.Options, produce func([]input.File, io.Writer) error) error {
	if err := c.refuseTerminal(); err != nil && c.format != string(export.JSONL) {
		return err
	}
	files, err := c.findInputs(input.Dump, args)
	if err != nil {
		return err
	}
	for range export.Passes - 1 {
		c.startProgress(files)
	}
	options.Format, options.Settings, options.Input = export.Format(c.format), c.settings, c.inputOptions()
	options.SnapshotOnly = c.snapshotOnly
	err = c.emit(privateFile, func(w io.Writer) error { return produce(files, w) })
	for _, mistake := range []error{
		export.ErrReport, export.ErrIncompatible, export.ErrAmbiguous, export.ErrCannotSplit, scan.ErrNoSaveTime,
	} {
		if errors.Is(err, mistake) {
			return usagef("%w", err)
		}
	}
	if errors.Is(err, export.ErrNoKey) {
		return negativef("%w", err)
	}
	if damage, ok := errors.AsType[*parser.Error](err); ok && damage.LastKey != nil && !options.Salvage {
		return fmt.Errorf("%w\nnothing was written; --salvage rescues the whole keys before the damage", err)
	}
	return err
}

func (c *call) writePlan(plan *export.Plan, write func(io.Writer) error, w io.Writer) error {
	for _, damage := range plan.Damage {
		c.damaged(splitInputError(damage, ""))
	}
	if err := write(w); err != nil {
		return err
	}
	c.stopProgress()
	for _, name := range plan.AOFBases {
		c.say("%s: %s", keyname.Display(name), summary.AOFNote)
	}
	if len(plan.Damage) > 0 {
		c.say("no checksum vouches for the salvaged keys: any of them may hold damaged bytes")
	}
	if c.format == string(export.RESP) {
		c.describeNeeds(plan.Features)
	}
	return nil
}

func (c *call) describeNeeds(has export.Features) {
	for _, need := range []struct {
		applies bool
		text    string
	}{
		{has.FieldTTLs, "hashes with field TTLs load only into Redis 7.4, Valkey 9.0 or later"},
		{has.Idempotency, "streams with idempotent producers load only into Redis 8.6.2 or later"},
		{has.Arrays || has.Nacks, "arrays, and streams with NACKed entries, load only into Redis 8.8 or later"},
		{has.Consumers, "no command sets a stream consumer's idle time, so it restarts at the load; --format rdb keeps it"},
		{has.Databases, "some keys are not in database 0, and load into the database that they came from"},
	} {
		if need.applies {
			c.remark("%s", need.text)
		}
	}
}
