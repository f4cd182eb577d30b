package cli

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strconv"

	"github.com/rdblens/rdblens/analyze/traffic"
	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/output"
)

func trafficCommand() *command {
	return &command{
		name: "traffic", args: "CAPTURE [DUMP...]", minArgs: 1, formats: output.FormatsOf[*traffic.Result](),
		summary: "hot keys from a MONITOR capture, joined with their sizes",
		details: "Counts the commands, clients, keys and key families in saved MONITOR output. With dumps, it adds\n" +
			"sizes and ranks whole-value commands by the bytes that they touch. No argument but key names is printed.",
		examples: []string{
			"timeout 10 redis-cli MONITOR > capture.txt; rdblens traffic capture.txt",
			"rdblens traffic capture.txt.gz dump.rdb --max-rate 500",
		},
		setup: func(c *call) func() error {
			options := traffic.Options{MaxRate: 1000}
			c.flags.Var(rateValue(&options.MaxRate), "max-rate", "a key over N hits in a second is hot; 0 for no limit")
			c.flags.BoolVar(&options.NameUnknown, "name-unknown", false, "name unknown commands, though one may be a secret alias")
			c.addTopFlag()
			c.addFilterFlags()
			c.addSizingFlags()
			return func() error { return c.traffic(options) }
		},
	}
}

func rateValue(target *float64) flagValue {
	return flagValue{"N", fmt.Sprint(*target), func(text string) (err error) {
		if *target, err = strconv.ParseFloat(text, 64); err != nil || !(*target >= 0) {
			return errors.New("want a number from 0 up")
		}
		return nil
	}}
}

func (c *call) traffic(options traffic.Options) error {
	name, dumpArgs := c.args[0], c.args[1:]
	if info, err := os.Stat(name); err == nil && info.IsDir() && name != input.Stdin {
		return usagef("%s is a directory; name a capture first, and then any dumps", keyname.Display(name))
	}
	byValue := c.settings.Filter.BeyondName().String()
	if byValue != "" && len(dumpArgs) == 0 {
		return usagef("a capture cannot tell which keys pass %s; name a dump after it", byValue)
	}
	if len(c.settings.Filter.Families) > 0 && len(dumpArgs) == 0 {
		return usagef("a capture cannot tell which keys are in a --family; name a dump after it, or use --match")
	} else if err := c.learnFamilies(dumpArgs); err != nil {
		return err
	}
	files, err := c.findInputs(input.Dump, c.args)
	if err != nil {
		return err
	}
	options.Name, options.Top, options.Patterns = name, c.top, c.settings.PatternOptions()
	options.Select, options.WithDumps, options.DumpFilter = scan.ByName(&c.settings), len(dumpArgs) > 0, byValue
	// The tables hold no pointers, so collecting often is cheap, and it halves the peak while they grow.
	defer debug.SetGCPercent(debug.SetGCPercent(15))
	counter := traffic.NewCounter(options)
	if err := files[0].Each(c.inputOptions(), func(stream input.Stream) error { return counter.Read(stream) }); err != nil {
		name, cause := splitInputError(err, name)
		if errors.Is(cause, traffic.ErrNoCommands) && len(dumpArgs) > 0 {
			cause = fmt.Errorf("%w, and is named before the dumps", cause)
		}
		if c.damaged(name, counter.Fail(cause)); counter.Empty() {
			return nil // the error says all there is to say
		}
	}
	sources, err := c.eachDump(files[1:], func(d dump) error { return counter.Join(d.Scanner) })
	if err != nil {
		return err
	}
	result := counter.Result(sources)
	if result.Lines.Unreadable > 0 && (c.format != "text" || c.outputPath != "") {
		c.remark("%s: %s", keyname.Display(name), result.Lines.DescribeUnreadable())
	}
	return write(c, result, c.style())
}
