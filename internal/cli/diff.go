package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/diff"
	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/internal/spill"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/output"
)

func diffCommand() *command {
	return &command{
		name: "diff", args: "OLD NEW", minArgs: 2, maxArgs: 2, formats: append(output.FormatsOf[*diff.Diff](), output.DifferenceFormats()...),
		summary: "which keys differ between two snapshots, and what grew",
		details: "Compares every key's type, value and deadline, whatever the server, encoding or sharding, and shows what grew.\n" +
			"Each side is a dump or a directory of shards. With a report saved as JSON, only sizes are compared.\n" +
			"The formats csv and jsonl list every key that differs.",
		examples: []string{
			"rdblens diff old-cluster/ new-cluster/ --exit-code",
			"rdblens diff before.rdb after.rdb -o differences.csv",
			"rdblens diff yesterday.json dump.rdb",
		},
		setup: func(c *call) func() error {
			d := &diffCall{call: c}
			d.comparer.TTLTolerance = diff.DefaultTTLTolerance
			c.flags.BoolVar(&d.exitCode, "exit-code", false, "exit 1 unless every key is the same or has expired")
			c.flags.Var(toleranceValue(&d.comparer.TTLTolerance), "ttl-tolerance", "how far a key's deadline may move, such as 500ms or 2m")
			c.flags.BoolVar(&d.sizesOnly, "sizes-only", false, "do not compare key by key, which takes time and temporary disk space")
			c.addTopFlag()
			c.addSummaryFlags()
			return d.run
		},
	}
}

type diffCall struct {
	*call
	comparer            diff.Comparer
	exitCode, sizesOnly bool
}

func (c *diffCall) run() error {
	defer c.comparer.Close()
	err := c.diff()
	if errors.Is(err, spill.ErrFailed) && !c.sizesOnly {
		return fmt.Errorf("%w\ncomparing key by key needs room there for up to the name of each key and 35 bytes more; --sizes-only needs none", err)
	}
	return err
}

func (c *diffCall) diff() error {
	if c.sizesOnly && c.needsKeys() != "" {
		return usagef("%s goes key by key, which --sizes-only turns off", c.needsKeys())
	}
	if slices.ContainsFunc(c.args, c.isSavedReport) {
		if err := c.compareSizesOnly(); err != nil {
			return err
		}
	}
	if err := c.learnFamilies(c.args[:1], c.args[1:]); err != nil {
		return err
	}
	var sides [2]*analyze.Summary
	for i := range sides {
		how := reading{realNames: true, answerable: []string{ownersFlag}}
		if !c.sizesOnly {
			how.dump = func(stream input.Stream, options analyze.Options) (*analyze.Summary, error) {
				return c.comparer.Summarize(i == 1, stream, c.settings, options)
			}
		}
		var err error
		if sides[i], err = c.summarize(c.args[i:i+1], how); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(sides[:], c.errorsSayAll) {
		return nil
	}
	result, err := diff.New(sides[0], sides[1], c.top)
	if err != nil {
		return usage(err)
	}
	result.Notes = append(result.Notes, c.withoutOwners(sides[0].Owners != nil || sides[1].Owners != nil)...)
	if c.comparer.Parallel = c.threads > 1; c.flags.Changed("top") {
		c.comparer.Examples = c.top
	}
	if c.listsKeys() {
		err = c.list(result)
	} else {
		err = c.describe(result)
	}
	switch {
	case err != nil || !c.exitCode || !result.Complete:
		return err
	case result.Compared.Identical:
		if result.Old.Totals.Keys+result.New.Totals.Keys == 0 {
			c.say("neither side has any keys, so they are the same; make sure that these are the dumps that you meant")
		}
		return nil
	case result.Compared.Differing() == 0:
		return usagef("no key on either side passes the filters, so --exit-code has nothing to vouch for")
	}
	return c.answerNo(units.Of(result.Compared.Differing(), "key") + " not the same")
}

func (c *diffCall) listsKeys() bool { return slices.Contains(output.DifferenceFormats(), c.format) }

// needsKeys returns a flag that sizes alone cannot answer, or "".
func (c *diffCall) needsKeys() string {
	switch {
	case c.exitCode:
		return "--exit-code"
	case c.listsKeys():
		return "--format " + c.format
	}
	return ""
}

func (c *diffCall) compareSizesOnly() error {
	if c.sizesOnly = true; c.needsKeys() != "" {
		return usagef("%s needs dumps on both sides, since a saved report holds no values", c.needsKeys())
	}
	return nil
}

// isSavedReport looks ahead at what an argument starts with, unless it is a pipe. Errors are for the real read to tell.
func (c *call) isSavedReport(arg string) (saved bool) {
	files, err := input.Choice{Prefer: input.Dump}.Find([]string{arg}, c.stdin)
	if err == nil && len(files) > 0 && arg != input.Stdin && files[0].Size >= 0 {
		_ = files[0].Each(input.Options{SingleThreaded: true}, func(stream input.Stream) error {
			saved = stream.Content == input.Report
			return errAbandoned
		})
	}
	return saved
}

func (c *diffCall) compare(result *diff.Diff, each func(*diff.Difference) error) error {
	if c.sizesOnly {
		return nil
	}
	err := c.comparer.Compare(result, each)
	if errors.Is(err, diff.ErrNoKeys) {
		return c.compareSizesOnly()
	}
	return err
}

func (c *diffCall) describe(result *diff.Diff) error {
	if err := c.compare(result, nil); err != nil {
		return err
	}
	if c.redact {
		result.Redact()
	}
	return write(c.call, result, c.style())
}

func (c *diffCall) list(result *diff.Diff) error {
	c.stopProgress()
	err := c.emit(publicFile, func(w io.Writer) error {
		rows, err := output.NewDifferenceWriter(w, c.format)
		if err != nil {
			return err
		}
		each := rows.Write
		if c.redact {
			each = result.Redacting(each)
		}
		if err := c.compare(result, each); err != nil {
			return err
		}
		return rows.Close()
	})
	if result.Compared != nil {
		for _, note := range result.KeyNotes() {
			c.say("%s", note)
		}
	}
	return err
}
