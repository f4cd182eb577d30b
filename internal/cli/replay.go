package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/internal/replay"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

func replayCommand() *command {
	return &command{
		name: "replay", args: "AOF -o DUMP", minArgs: 1, maxArgs: 1, formats: []string{"rdb"},
		summary: "make the dump of any moment in an append-only file",
		details: "Has your own redis-server or valkey-server load a copy of the file up to that moment, in a private folder\n" +
			"and with no port. The input is only read. rdblens traffic lists the flushes and mass deletes in it.",
		examples: []string{
			"rdblens replay appendonlydir -o now.rdb",
			"rdblens replay appendonlydir --before-flush -o before.rdb",
			"rdblens replay appendonlydir --until '2027-01-03 02:26:50 UTC' -o then.rdb",
		},
		setup: func(c *call) func() error {
			var options replay.Options
			c.flags.Var(parsedValue("TIME", &options.Time, parseMoment), "until", "stop after this second: Unix seconds, or a date and time with its zone")
			c.flags.Var(flagValue{placeholder: "N", set: func(text string) error {
				options.Position = new(int64)
				return countValue(options.Position, 0).Set(text)
			}}, "until-position", "stop just before the command at this position, as traffic gives it")
			c.flags.BoolVar(&options.BeforeFlush, "before-flush", false, "stop just before the last FLUSHALL or FLUSHDB")
			c.flags.Var(textValue("BINARY", &options.Server), "server", "the server to use; by default one on the PATH")
			c.flags.Var(listValue("FILE", &options.Modules), "load-module", "have the server load this module; repeatable")
			c.flags.BoolVar(&options.AllowScripts, "allow-scripts", false, "run the Lua scripts that an old server logged; only for a log you trust")
			return func() error { return c.replay(options) }
		},
	}
}

// parseMoment refuses a time without a zone: a wrong guess would replay the very hours that were to be undone.
func parseMoment(text string) (int64, error) {
	const year5000 = 95617584000
	if seconds, err := strconv.ParseInt(strings.TrimPrefix(text, "@"), 10, 64); err == nil && seconds > 0 && seconds < year5000 {
		return seconds, nil
	}
	text = strings.NewReplacer(" UTC", "Z", "UTC", "Z", " +", "+", " -", "-", " ", "T").Replace(strings.ToUpper(strings.TrimSpace(text)))
	for _, clock := range []string{"15:04:05", "15:04"} {
		for _, zone := range []string{"Z07:00", "Z0700", "Z07"} {
			if moment, err := time.Parse(time.DateOnly+"T"+clock+zone, text); err == nil && moment.Unix() > 0 {
				return moment.Unix(), nil
			}
		}
	}
	return 0, errors.New("want Unix seconds, or a time with its zone, such as '2027-01-03 02:26:50 UTC' or 2027-01-03T03:26:50+01:00")
}

func (c *call) replay(options replay.Options) error {
	name := c.args[0]
	if byTime, byPosition := options.Time != 0, options.Position != nil; byTime && byPosition || options.BeforeFlush && (byTime || byPosition) {
		return usagef("give only one of --until, --until-position and --before-flush")
	}
	if err := c.refuseTerminal(); err != nil {
		return err
	}
	log, err := c.findLog(name)
	if err != nil {
		return err
	}
	run, err := replay.New(options)
	if err != nil {
		return adviseReplay(err)
	}
	defer run.Close()
	defer onSignal(run.Close)()
	err = log.EachPart(c.inputOptions(), func(part input.Part) error {
		if part.Lone {
			return errors.New("only one part of an append-only file, and no manifest beside it lists it; " +
				"if that is lost, pipe in the base and then the logs: cat BASE LOG... | rdblens replay -")
		}
		return run.Add(part.LogPart)
	})
	if c.stopProgress(); err != nil {
		name, cause := splitInputError(err, name)
		return fmt.Errorf("%s: %w", keyname.Display(name), adviseReplay(cause))
	}
	c.sayCut(name, run.Cut())
	dump, err := run.Run()
	if errors.Is(err, replay.ErrNoMoment) {
		return usagef("%s: %w", keyname.Display(name), err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", keyname.Display(name), adviseReplay(err))
	}
	if dump.Doubt != nil {
		c.damaged(name, dump.Doubt)
	}
	if err := c.emit(privateFile, dump.Copy); err != nil {
		return err
	}
	c.describeReplay(options, run, dump)
	return nil
}

func adviseReplay(err error) error {
	damage, isDamage := errors.AsType[*parser.LogError](err)
	switch {
	case errors.Is(err, replay.ErrNoServer):
		return fmt.Errorf("%w; install the release that wrote the log, or name it with --server", err)
	case errors.Is(err, replay.ErrServer):
		return fmt.Errorf("%w; see --server and --load-module", err)
	case errors.Is(err, replay.ErrScript):
		return fmt.Errorf("%w; if you trust this one, pass --allow-scripts", err)
	case errors.Is(err, replay.ErrRefused):
		return fmt.Errorf("%w; --until-position stops before it", err)
	case isDamage && damage.Position > 0:
		return fmt.Errorf("%w, and --until-position %d replays that much", err, damage.Position)
	}
	return err
}

func (c *call) describeReplay(options replay.Options, run *replay.Replay, dump *replay.Dump) {
	at := ""
	if dump.Time != 0 && (!dump.Untimed || options.Time != 0) {
		at = ", " + units.Time(dump.Time)
	}
	c.remark("%s at position %d%s, after %s replayed by %s", units.Of(dump.Keys, "key"), dump.Position, at, units.Of(dump.Commands, "write"), dump.Server)
	switch {
	case dump.Time == 0:
		c.remark("the log tells no time, so the dump has none")
	case dump.Untimed && options.Time != 0:
		c.say("the writes before the first timestamp are taken to be from the second of the last rewrite")
	case dump.Untimed:
		c.remark("the log has no timestamps up to there, so the dump has the time of its last rewrite, %s", units.Time(dump.Time))
	case !run.Stopped && run.LastTime() != 0 && run.LastTime() < options.Time:
		c.remark("the log ends before that, at %s", units.Time(run.LastTime()))
	}
	if options.BeforeFlush && run.Flushes > 1 {
		c.say("that is before the last of %d flushes; rdblens traffic gives the position of each, for --until-position", run.Flushes)
	}
	if old := run.Snapshot; old != nil && dump.Info.RDBVersion > old.RDBVersion {
		c.say("the dump is in a newer format than the server that wrote the log (%s) can load; use --server, or rdblens export -f resp", old.Version)
	}
}
