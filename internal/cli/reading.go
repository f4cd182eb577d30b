package cli

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/internal/redact"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// A reading says how to turn inputs into summaries. The zero value suits most commands.
type reading struct {
	// dump, if set, stands in for analyze.Summarize. It is called for several dumps at once, unless streaming.
	dump func(input.Stream, analyze.Options) (*analyze.Summary, error)
	// streaming means that dump acts on the keys as they come. It gets one dump at a time, and no saved report will do.
	streaming bool
	// answerable lists the flags in which a saved report may differ from the command line.
	answerable []string
	// realNames leaves --redact to the caller, which must apply it to its result.
	realNames bool
	// inNotes means that the user will see the skipped files in the result, and need not be told twice.
	inNotes bool
	// admit, if set, may adjust or refuse the summary of a saved report. It is called for several at once.
	admit func(input.Stream, *analyze.Summary) error
}

// summarize reads the arguments as the shards of one snapshot, and adds them up.
func (c *call) summarize(args []string, how reading) (*analyze.Summary, error) {
	files, err := c.findInputs(input.Dump, args)
	if err != nil {
		return nil, err
	}
	how.inNotes = c.showsNotes()
	merger := analyze.Merger{AllowDuplicates: c.allowDuplicates}
	err = c.eachSummary(files, how, func(sum *analyze.Summary) error { return usage(merger.Add(sum)) })
	sum := merger.Summary()
	if c.redact && !how.realNames && err == nil {
		redact.Summary(sum)
	}
	return sum, err
}

// A dump is one dump being read, for a command that needs its keys.
type dump struct {
	*scan.Scanner
	name      string
	oneOfMany bool
}

// eachDump calls visit with a Scanner for each dump in the files, one after
// another, and returns what each turned out to be. If visit returns the
// Scanner's own error, that is recorded as damage and the next dump is read.
// Any other error ends the loop.
func (c *call) eachDump(files []input.File, visit func(dump) error) (sources []summary.Source, err error) {
	read := func(stream input.Stream, options analyze.Options) (*analyze.Summary, error) {
		scanner, err := scan.NewScanner(stream, c.settings, parser.Options{ReadAhead: c.threads > 1})
		if err != nil {
			return nil, err
		}
		defer scanner.Close()
		err = visit(dump{scanner, stream.Name, len(files) > 1 || stream.Name != files[0].Name})
		if err != nil && !errors.As(err, new(*parser.Error)) {
			if !errors.Is(err, io.EOF) {
				return nil, err
			}
			err = nil
		}
		return &analyze.Summary{Sources: []aggregate.SourceSummary{{Source: scanner.Describe(options.Name, err), Cause: aggregate.CauseOf(err)}}}, err
	}
	err = c.eachSummary(files, reading{dump: read, streaming: true}, func(sum *analyze.Summary) error {
		source := sum.Sources[0].Source
		if source.LacksWrites() && source.Error == "" {
			c.say("%s: %s", keyname.Display(source.Name), aggregate.AOFNote())
		}
		sources = append(sources, source)
		return nil
	})
	return sources, err
}

// readStream fails only if the command cannot go on. Damage is in the summary.
func (c *call) readStream(stream input.Stream, how reading) (*analyze.Summary, error) {
	if stream.Err != nil {
		return analyze.Unreadable(stream.Name, stream.Err, c.settings), nil //nolint:nilerr // Damage is in the summary.
	} else if stream.Content == input.Report {
		return c.readSaved(stream, how)
	}
	if how.dump == nil {
		how.dump = func(stream input.Stream, options analyze.Options) (*analyze.Summary, error) {
			return analyze.Summarize(stream, c.settings, options)
		}
	}
	sum, err := how.dump(stream, analyze.Options{Name: stream.Name, Keep: c.top, Parallel: c.threads > 1})
	switch {
	case errors.Is(err, scan.ErrCannotFilter):
		return nil, usagef("%s: %w", keyname.Display(stream.Name), err)
	case sum == nil:
		return nil, err
	}
	source := &sum.Sources[0]
	source.InFolder, source.Expired = stream.InFolder, sum.Totals.Expired
	source.LaterWrites = max(source.LaterWrites, string(stream.LaterWrites))
	if source.AOF = source.AOF || source.LaterWrites != ""; source.LacksWrites() && !c.snapshotOnly {
		sum.Fail(input.LaterWrites(source.LaterWrites).Err())
	}
	return sum, nil
}

func (c *call) readSaved(stream input.Stream, how reading) (*analyze.Summary, error) {
	name := keyname.Display(stream.Name)
	if how.streaming {
		return nil, usagef("%s is JSON, such as a saved report; %s needs the dump", name, c.command.name)
	}
	sum, err := analyze.ReadSaved(stream)
	if err != nil {
		return analyze.Unreadable(stream.Name, err, c.settings), nil
	}
	// A report keeps its own settings, unless the command line asks for others.
	var flags []string
	for _, field := range aggregate.Differences(&sum.Settings, &c.settings) {
		flags = append(flags, flagOf(field))
	}
	if !sum.KnowsOwners() || !slices.Equal(sum.Settings.Owners, c.settings.Owners) {
		flags = append(flags, ownersFlag)
	}
	flags = slices.DeleteFunc(flags, func(flag string) bool {
		return !c.flags.Changed(flag) || slices.Contains(how.answerable, flag)
	})
	if len(flags) > 0 {
		return nil, usagef("%s was saved with a different --%s, and cannot answer for another; give the dump instead", name, strings.Join(flags, ", --"))
	}
	if how.admit != nil {
		if err := how.admit(stream, sum); err != nil {
			return nil, usagef("%s: %w", name, err)
		}
	}
	return sum, nil
}
