package cli

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/traffic"
	"github.com/rdblens/rdblens/internal/filters"
	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/output"
	"github.com/rdblens/rdblens/parser"
)

func trafficCommand() *command {
	return &command{
		name: "traffic", args: "CAPTURE [DUMP...]", minArgs: 1, formats: output.FormatsOf[*traffic.Result](),
		summary: "hot keys, flushes and mass deletes, from MONITOR or an append-only file",
		details: "Counts the commands, clients, keys and key families in saved MONITOR output, or the writes in an append-only\n" +
			"file, with its flushes and bursts of deletes. With dumps, it adds sizes and ranks whole-value commands\n" +
			"by the bytes that they touch. No argument but key names is printed.",
		examples: []string{
			"timeout 10 redis-cli MONITOR > capture.txt; rdblens traffic capture.txt",
			"rdblens traffic capture.txt.gz dump.rdb --max-rate 500",
			"rdblens traffic appendonlydir",
		},
		setup: func(c *call) func() error {
			options := traffic.Options{MaxRate: 1000}
			c.flags.Var(amountValue("N", &options.MaxRate, "", "a number from 0 up"), "max-rate", "a key over N hits in a second is hot; 0 for no limit")
			c.flags.BoolVar(&options.NameUnknown, "name-unknown", false, "name unknown commands, though one may be a secret alias")
			c.addTopFlag()
			c.addFilterFlags()
			c.addSizingFlags()
			return func() error { return c.traffic(options) }
		},
	}
}

// findLog is findInputs for an argument that stands for an append-only file, or a capture.
func (c *call) findLog(name string) (input.File, error) {
	if name == input.Stdin && isTerminal(c.stdin) {
		return input.File{}, usagef("standard input is a terminal; pipe a file into it, or name one")
	}
	file := input.FindLog(name, c.stdin)
	c.startProgress([]input.File{file})
	return file, c.refuseOverwriting(file.Names()...)
}

func (c *call) sayCut(name string, cut *parser.Cut) {
	if cut != nil {
		c.say("%s is cut short, as a crash leaves it: its last whole command or transaction ends at position %d, and %s follow",
			keyname.Display(name), cut.Position, units.Size(cut.Bytes))
	}
}

func (c *call) traffic(options traffic.Options) error {
	name, dumpArgs := c.args[0], c.args[1:]
	byValue := filters.Describe(filters.BeyondName(&c.settings.Filter))
	if byValue != "" && len(dumpArgs) == 0 {
		return usagef("a capture cannot tell which keys pass %s; name a dump after it", byValue)
	}
	if len(c.settings.Filter.Families) > 0 && len(dumpArgs) == 0 {
		return usagef("a capture cannot tell which keys are in a --family; name a dump after it, or use --match")
	} else if len(dumpArgs) > 0 {
		c.firstPass.inFull = true
		if err := c.learnNaming(dumpArgs); err != nil {
			return err
		}
	}
	capture, err := c.findLog(name)
	var dumps []input.File
	if err == nil && len(dumpArgs) > 0 {
		dumps, err = c.findInputs(input.Dump, dumpArgs)
	}
	if err != nil {
		return err
	}
	options.Name, options.Top, options.Patterns, options.Naming = name, c.top, c.settings.Patterns, c.settings.Naming
	options.Select, options.WithDumps, options.DumpFilter = scan.ByName(&c.settings), len(dumpArgs) > 0, byValue
	// The tables hold no pointers, so collecting often is cheap, and it halves the peak while they grow.
	defer debug.SetGCPercent(debug.SetGCPercent(15))
	counter := traffic.NewCounter(options)
	err = capture.EachPart(c.inputOptions(), func(part input.Part) error {
		if part.IsLog {
			return counter.ReadLog(part.LogPart)
		}
		return counter.Read(part)
	})
	if errors.Is(err, input.ErrNoLog) {
		return usagef("%w; name a capture or an append-only file first, and then any dumps", err)
	} else if err != nil {
		name, cause := splitInputError(err, name)
		if errors.Is(cause, traffic.ErrNoCommands) && len(dumpArgs) > 0 {
			cause = fmt.Errorf("%w, and is named before the dumps", cause)
		}
		if c.damaged(name, counter.Fail(cause)); counter.Empty() {
			return nil // the error says all there is to say
		}
	}
	sources, err := c.eachDump(dumps, func(d dump) error { return counter.Join((*analyze.Scanner)(d.Handle())) })
	if err != nil {
		return err
	}
	result := counter.Result(sources)
	result.Notes = append(result.Notes, c.firstPass.warnings...)
	if !c.showsNotes() {
		if result.Lines.Unreadable > 0 {
			c.remark("%s: %s", keyname.Display(name), wording.UnreadableLines(result.Lines.Unreadable, result.Lines.FirstUnreadable))
		}
		if result.Log != nil {
			c.sayCut(name, result.Log.Cut)
		}
	}
	return write(c, result, c.style())
}
