package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/redact"
	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/keyname"
)

// maxFilesAtOnce bounds memory on machines with many cores.
const maxFilesAtOnce = 8

// A reading says how to turn inputs into summaries. The zero value suits most commands.
type reading struct {
	// dump, if set, stands in for analyze.Summarize. It is called for several dumps at once.
	dump func(input.Stream, analyze.Options) (*analyze.Summary, error)
	// answerable lists the flags in which a saved report may differ from the command line.
	answerable []string
	// realNames leaves --redact to the caller, which must apply it to its result.
	realNames bool
	// admit, if set, may adjust or refuse the summary of a saved report. It is called for several at once.
	admit func(name string, summary *analyze.Summary) error
}

// summarize reads the arguments as the shards of one snapshot, and adds them up.
func (c *call) summarize(args []string, how reading) (*analyze.Summary, error) {
	files, err := c.findInputs(input.Dump, args)
	if err != nil {
		return nil, err
	}
	merger := analyze.Merger{AllowDuplicates: c.allowDuplicates}
	err = c.eachSummary(files, how, func(summary *analyze.Summary) error {
		if err := merger.Add(summary); err != nil {
			return usagef("%w", err)
		}
		return nil
	})
	summary := merger.Summary()
	if c.redact && !how.realNames && err == nil {
		redact.Summary(summary)
	}
	return summary, err
}

// An outcome is the summary of one stream, or an error that ends the command.
type outcome struct {
	summary *analyze.Summary
	fatal   error
}

// eachSummary reads several files at once, and visits the summary of each dump
// or saved report in the order of the files. A damaged input gives an
// incomplete summary, and is recorded as damage.
func (c *call) eachSummary(files []input.File, how reading, visit func(*analyze.Summary) error) error {
	workers := min(c.threads, maxFilesAtOnce)
	queue, busy, done := make(chan chan outcome, workers), make(chan struct{}, workers), make(chan struct{})
	defer close(done)
	go func() {
		defer close(queue)
		for _, file := range files {
			outcomes := make(chan outcome, 1)
			if !send(queue, outcomes, done) || !send(busy, struct{}{}, done) {
				return
			}
			go func() {
				c.summarizeFile(file, how, func(o outcome) bool { return send(outcomes, o, done) })
				close(outcomes)
				<-busy
			}()
		}
	}()
	for outcomes := range queue {
		for o := range outcomes {
			if o.fatal != nil {
				return o.fatal
			}
			if c.redact {
				redact.SourceErrors(o.summary)
			}
			for _, source := range o.summary.Sources {
				if source.Error != "" {
					c.damaged(source.Name, errors.New(source.Error))
				}
			}
			if err := visit(o.summary); err != nil {
				return err
			}
		}
	}
	return nil
}

func send[T any](to chan<- T, value T, done <-chan struct{}) bool {
	select {
	case to <- value:
		return true
	case <-done:
		return false
	}
}

var errAbandoned = errors.New("the command has ended")

func (c *call) summarizeFile(file input.File, how reading, emit func(outcome) bool) {
	// The last summary waits, since the archive around its dump may yet prove damaged.
	var last outcome
	lastName, damaged := "", map[string]bool{}
	err := file.Each(c.inputOptions(), func(stream input.Stream) error {
		if last.summary != nil && !emit(last) {
			return errAbandoned
		}
		last, lastName = c.summarizeStream(stream, how), stream.Name
		damaged[lastName] = last.summary != nil && !last.summary.Complete()
		return last.fatal
	})
	if err != nil && last.fatal == nil {
		switch name, cause := splitInputError(err, file.Name); {
		case last.summary == nil:
			last.summary = analyze.Unreadable(name, cause, c.settings)
		case damaged[name]: // its own summary says so
		case name == lastName:
			last.summary.Fail(cause)
		default:
			last.summary.Fail(fmt.Errorf("the archive around it is damaged: %w", cause))
		}
	}
	if last != (outcome{}) {
		emit(last)
	}
}

func (c *call) summarizeStream(stream input.Stream, how reading) outcome {
	if stream.Kind == input.Report {
		return c.readSaved(stream, how)
	}
	if how.dump == nil {
		how.dump = func(stream input.Stream, options analyze.Options) (*analyze.Summary, error) {
			return analyze.Summarize(stream, c.settings, options)
		}
	}
	summary, err := how.dump(stream, analyze.Options{Name: stream.Name, Keep: c.top, Parallel: c.threads > 1})
	if summary == nil {
		return outcome{fatal: usagef("%s: %w", keyname.Display(stream.Name), err)}
	}
	summary.Sources[0].AOF = summary.Sources[0].AOF || stream.AOFBase
	return outcome{summary: summary}
}

func (c *call) readSaved(stream input.Stream, how reading) outcome {
	summary, err := analyze.ReadSaved(stream)
	if err != nil {
		return outcome{summary: analyze.Unreadable(stream.Name, err, c.settings)}
	}
	// A report keeps its own settings, unless the command line asks for others.
	flags := slices.DeleteFunc(summary.Settings.Differences(&c.settings), func(flag string) bool {
		return !c.flags.Changed(flag) || slices.Contains(how.answerable, flag)
	})
	if len(flags) > 0 {
		return outcome{fatal: usagef("%s was saved with a different --%s, and cannot answer for another; give the dump instead",
			keyname.Display(stream.Name), strings.Join(flags, ", --"))}
	}
	if how.admit != nil {
		if err := how.admit(stream.Name, summary); err != nil {
			return outcome{fatal: usagef("%s: %w", keyname.Display(stream.Name), err)}
		}
	}
	return outcome{summary: summary}
}
