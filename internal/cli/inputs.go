package cli

import (
	"errors"
	"io"
	"io/fs"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// findInputs expands arguments into files, lists what it skips, and adds the
// files to the progress bar. A directory with both kinds stands for the preferred one.
func (c *call) findInputs(prefer input.Kind, args []string) ([]input.File, error) {
	set, err := input.FindPreferring(prefer, args, c.stdin)
	if errors.Is(err, input.ErrStdinTwice) {
		return nil, usagef("%w", err)
	}
	if set != nil {
		for _, skip := range set.Skipped {
			c.skipped(skip)
		}
	}
	if err != nil {
		return nil, err
	}
	for _, file := range set.Files {
		if file.Name == input.Stdin && isTerminal(c.stdin) {
			return nil, usagef("standard input is a terminal; pipe a dump into it, or name a file")
		}
		if err := c.refuseOverwriting(file.Name); err != nil {
			return nil, err
		}
	}
	c.startProgress(set.Files)
	return set.Files, nil
}

func (c *call) skipped(skip input.Skip) {
	c.remark("skipped %s: %s", keyname.Display(skip.Name), skip.Reason)
}

func (c *call) inputOptions() input.Options {
	return input.Options{BytesRead: c.progress.counter(), SingleThreaded: c.threads == 1, OnSkip: c.skipped}
}

// splitInputError returns the name and the cause in an error of package input.
func splitInputError(err error, name string) (string, error) {
	if failure := new(input.Error); errors.As(err, &failure) {
		name, err = failure.Name, failure.Err
	}
	if path, ok := err.(*fs.PathError); ok { //nolint:errorlint // Only an outermost one repeats the name.
		err = path.Err
	}
	return name, err
}

// A dump is one dump being read, for a command that needs its keys.
type dump struct {
	*analyze.Scanner
	name      string
	oneOfMany bool
}

// eachDump calls visit with a Scanner for each dump in the files, one after
// another, and returns what each turned out to be. If visit returns the
// Scanner's own error, that is recorded as damage and the next dump is read.
// Any other error ends the loop.
func (c *call) eachDump(files []input.File, visit func(dump) error) (sources []summary.Source, fatal error) {
	for _, file := range files {
		damaged := false
		err := file.Each(c.inputOptions(), func(stream input.Stream) error {
			source, damage, err := c.scan(stream, len(files) > 1 || stream.Name != file.Name, visit)
			if fatal = err; err == nil {
				sources = append(sources, source)
			}
			if damage != nil {
				c.damaged(stream.Name, damage)
				damaged = true
			}
			return fatal
		})
		if fatal != nil {
			return sources, fatal
		}
		if err != nil && !damaged {
			name, cause := splitInputError(err, file.Name)
			c.damaged(name, cause)
			if last := len(sources) - 1; last >= 0 && sources[last].Name == name {
				sources[last].Error = cause.Error()
			} else {
				sources = append(sources, analyze.Unreadable(name, cause, c.settings).Sources[0].Source)
			}
		}
	}
	return sources, nil
}

func (c *call) scan(stream input.Stream, oneOfMany bool, visit func(dump) error) (source summary.Source, damage, fatal error) {
	if stream.Kind == input.Report {
		return source, nil, usagef("%s is JSON, such as a saved report; %s needs the dump", keyname.Display(stream.Name), c.command.name)
	}
	scanner, err := analyze.NewScanner(stream, c.settings, parser.Options{ReadAhead: c.threads > 1})
	if err != nil {
		return source, nil, err
	}
	defer scanner.Close()
	switch err = visit(dump{scanner, stream.Name, oneOfMany}); {
	case errors.As(err, new(*parser.Error)):
		damage = err
	case errors.Is(err, scan.ErrNoSaveTime):
		return source, nil, usagef("%s: %w", keyname.Display(stream.Name), err)
	case err != nil && !errors.Is(err, io.EOF):
		return source, nil, err
	}
	source = scanner.Describe(stream.Name, damage)
	if source.AOF = source.AOF || stream.AOFBase; source.AOF {
		c.say("%s: %s", keyname.Display(stream.Name), summary.AOFNote)
	}
	return source, damage, nil
}
