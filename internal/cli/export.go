package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/export"
	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/internal/resp"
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
			"rdblens export monday.rdb --missing-from tuesday.rdb -f resp | redis-cli --pipe",
			"rdblens export damaged.rdb --salvage -o rescued.rdb",
		},
		setup: func(c *call) func() error {
			c.addFilterFlags()
			options := c.addLoadFlags()
			c.flags.Var(listValue("DUMP", &c.otherSnapshot), "missing-from", "only the keys that this later snapshot lacks, and that had not expired by then; repeatable for its shards")
			c.addSizingFlags()
			return func() error { return c.export(options) }
		},
	}
}

func (c *call) addLoadFlags() *export.Options {
	options := &export.Options{Deadlines: export.Keep}
	c.flags.BoolVar(&options.Load.Replace, "replace", false, "have resp overwrite keys that exist")
	c.flags.BoolVar(&options.Load.SkipExisting, "skip-existing", false, "have resp pass over keys that exist, with no error")
	c.flags.BoolVar(&options.Load.SkipExpired, "skip-expired", false, "have resp pass over what has expired since the save, with no error")
	addChoice(c, "deadlines", "MODE", &options.Deadlines, []string{"keep", "shift", "drop"}, "keep them, drop them, or shift each to the time that it had left at the save")
	c.flags.Var(flagValue{placeholder: "N", set: func(text string) error {
		options.ToDB = new(int)
		if countValue(options.ToDB, 0).Set(text) != nil || *options.ToDB > parser.MaxDB {
			return fmt.Errorf("want a whole number from 0 to %d", parser.MaxDB)
		}
		return nil
	}}, "to-db", "put all keys in this database")
	c.flags.BoolVar(&options.Salvage, "salvage", false, "rescue the whole keys before any damage, as FILE.partial with exit 3")
	return options
}

func (c *call) export(options *export.Options) error {
	switch format := export.Format(c.format); {
	case options.Load != resp.Options{} && format != export.RESP:
		return usagef("--replace, --skip-existing and --skip-expired apply only to --format resp")
	case c.settings.Filter.TTL == summary.TTLExpired && format == export.RESP && options.Deadlines != export.Drop:
		return usagef("a server would drop expired keys at once; use --deadlines drop to load them, or --format jsonl to read them")
	}
	return c.runExport(c.args, options, func(files []input.File, w io.Writer) error {
		prepare := export.Prepare
		if len(c.otherSnapshot) > 0 {
			prepare = c.prepareMissing
		}
		plan, err := prepare(files, *options)
		if err != nil {
			return err
		}
		defer plan.Close()
		if err := c.writePlan(plan, plan.Write, w); err != nil {
			return err
		}
		if plan.Functions && options.Format != export.RDB {
			c.remark("function libraries are not keys, and are left out; --format rdb keeps them")
		}
		if c.remark("exported %s", units.Of(plan.Keys, "key")); plan.Expired > 0 {
			c.say("skipped %s that had expired when the dump was saved", units.Of(plan.Expired, "key"))
		}
		return nil
	})
}

// runExport is what export and split do around their own work.
func (c *call) runExport(args []string, options *export.Options, produce func([]input.File, io.Writer) error) error {
	if options.Load.Replace && options.Load.SkipExisting {
		return usagef("choose one of --replace and --skip-existing")
	}
	if err := c.refuseTerminal(); err != nil && c.format != string(export.JSONL) {
		return err
	}
	if err := c.openPipe(); err != nil {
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
	options.Now = clock()
	err = c.emit(privateFile, func(w io.Writer) error { return produce(files, w) })
	if pipe, ok := c.stdout.(*resp.Pipe); ok && err == nil {
		err = pipe.Flush()
	}
	for _, mistake := range []error{
		export.ErrReport, export.ErrIncompatible, export.ErrAmbiguous, export.ErrCannotSplit, export.ErrTarget,
		export.ErrNoSaveTime, scan.ErrCannotFilter,
	} {
		if errors.Is(err, mistake) {
			return usage(err)
		}
	}
	if errors.Is(err, export.ErrNoKey) {
		return negativef("%w", err)
	}
	if damage, ok := errors.AsType[*parser.Error](err); ok && damage.LastKey != nil && !options.Salvage {
		return fmt.Errorf("%w\nno key was written; --salvage rescues the whole keys before the damage", err)
	}
	return err
}

// openPipe sees to it that a client of the standard output gets an error if this run is killed.
func (c *call) openPipe() (err error) {
	if c.format != string(export.RESP) || c.outputPath != "" {
		return nil
	}
	size := 256 << 10
	if file, ok := c.stdout.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0 {
			size = resp.AtomicWrite
		}
	}
	c.stdout, err = resp.NewPipe(c.stdout, size)
	return err
}

// sendFailure passes any failure on to the client, which takes an empty input for success.
func (c *call) sendFailure(failure error) error {
	if failure == nil || !slices.Contains(c.command.formats, string(export.RESP)) || isTerminal(c.stdout) {
		return failure
	}
	if asked := c.reparsed(); asked.outputPath == "" && asked.settleFormat() == nil && asked.format == string(export.RESP) {
		_, _ = c.stdout.Write(resp.Failure("rdblens " + c.command.name + " failed; see its message")) // the run has failed already
		if pipe, ok := c.stdout.(*resp.Pipe); ok {
			_ = pipe.Flush()
		}
	}
	return failure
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
		c.say("%s: %s", keyname.Display(name), aggregate.AOFNote())
	}
	if len(plan.Damage) > 0 {
		c.say("no checksum vouches for the salvaged keys: any of them may hold damaged bytes")
	}
	if plan.Repeated {
		c.warn("some names occur more than once, each on its own line; are the dumps copies of one server?")
	}
	if plan.NoChecksum {
		c.warn("a dump has no checksum, so damage inside its values would not show")
	}
	const remedy = "--deadlines shift gives each the time that it had left, and --deadlines drop makes them permanent"
	if plan.Overdue > 0 {
		c.warn("%s will not load, being past the deadline by now; %s", units.Of(plan.Overdue, "key"), remedy)
	}
	if plan.OverdueFields > 0 {
		c.warn("%s will not load, being past the deadline by now; %s", units.Of(plan.OverdueFields, "hash field"), remedy)
	}
	if c.format != string(export.RESP) {
		return nil
	}
	for _, need := range plan.Features.Needs(c.settings.Sizing.Target) {
		c.remark("%s", need)
	}
	if types := plan.Features.Modules; len(types) > 0 {
		c.remark("values of type %s go through RESTORE, and load only into a server that has their module, in a release as new", strings.Join(types, ", "))
	}
	for _, omission := range plan.Omissions() {
		c.warn("%s", omission)
	}
	if plan.Features.Consumers {
		c.remark("no command sets a stream consumer's idle time, so it restarts at the load; --format rdb keeps it")
	}
	if plan.Features.Databases {
		c.remark("some keys are not in database 0, and load into the database that they came from; --to-db names another")
	}
	return nil
}
