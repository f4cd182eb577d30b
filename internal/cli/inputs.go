package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/internal/redact"
	"github.com/rdblens/rdblens/keyname"
)

// findInputs expands arguments into files, and adds them to the progress bar. A
// directory with both dumps and saved reports stands for the preferred of the two.
func (c *call) findInputs(prefer input.Content, args []string) ([]input.File, error) {
	files, err := input.Choice{Prefer: prefer, SnapshotOnly: c.snapshotOnly}.Find(args, c.stdin)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if file.Name == input.Stdin && isTerminal(c.stdin) {
			return nil, usagef("standard input is a terminal; pipe a dump into it, or name a file")
		}
		if err := c.refuseOverwriting(file.Name); err != nil {
			return nil, err
		}
	}
	c.startProgress(files)
	return c.afterFirstPass(files, args)
}

func (c *call) inputOptions() input.Options {
	return input.Options{
		BytesRead: c.progress.counter(), SingleThreaded: c.threads == 1,
		OnSkip: func(name, reason string) { c.remark("skipped %s: %s", keyname.Display(name), reason) },
	}
}

// splitInputError returns the name and the cause in an error of package input.
func splitInputError(err error, name string) (string, error) {
	if failure, ok := errors.AsType[*input.Error](err); ok {
		return failure.Name, failure.Err
	}
	return name, err
}

// An outcome is the summary of one dump or saved report, or an error that ends the command.
type outcome struct {
	name    string
	summary *analyze.Summary
	fatal   error
}

// eachSummary is the loop over inputs. It visits the summary of each dump or
// saved report in the order of the files. A damaged input gives an incomplete
// summary, and is recorded as damage.
func (c *call) eachSummary(files []input.File, how reading, visit func(*analyze.Summary) error) error {
	// One dump keeps several cores busy, and each that is open takes its own memory.
	const coresEach, mostAtOnce = 4, 8
	atOnce := min(max(c.threads/coresEach, 2), c.threads, mostAtOnce)
	if how.streaming || slices.ContainsFunc(files, input.File.HasLargeWindow) {
		atOnce = 1
	}
	queue, busy, done := make(chan chan outcome, atOnce), make(chan struct{}, atOnce), make(chan struct{})
	defer close(done)
	go func() {
		defer close(queue)
		for _, file := range files {
			outcomes := make(chan outcome, 1)
			if !send(queue, outcomes, done) || !send(busy, struct{}{}, done) {
				return
			}
			go func() {
				defer close(outcomes)
				if c.readFile(file, how, func(o outcome) bool { return send(outcomes, o, done) }) {
					<-busy
				}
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

// readFile emits an outcome for each dump or saved report in a file, at least
// one. It reports whether the command goes on.
func (c *call) readFile(file input.File, how reading, emit func(outcome) bool) bool {
	// The last few wait, since the rest of their archive may yet replace them or prove damaged.
	const mostWaiting = 16
	var waiting []outcome
	var skipped []summary.SkippedFile
	damaged, options := map[string]bool{}, c.inputOptions()
	remark := options.OnSkip
	options.OnSkip = func(name, reason string) {
		if !how.inNotes {
			remark(name, reason)
		}
		skipped = append(skipped, summary.SkippedFile{Name: keyname.UTF8(name), Reason: keyname.Printable(reason)})
	}
	options.Retract = func(name string) bool {
		at := slices.IndexFunc(waiting, func(o outcome) bool { return o.name == name })
		if at < 0 || how.streaming {
			return false
		}
		waiting = slices.Delete(waiting, at, at+1)
		return true
	}
	err := file.Each(options, func(stream input.Stream) error {
		sum, err := c.readStream(stream, how)
		if err != nil {
			waiting = append(waiting, outcome{fatal: err})
			return errAbandoned
		}
		waiting, damaged[stream.Name] = append(waiting, outcome{name: stream.Name, summary: sum}), !sum.Complete()
		if len(waiting) > mostWaiting {
			if !emit(waiting[0]) {
				return errAbandoned
			}
			waiting = slices.Delete(waiting, 0, 1)
		}
		return nil
	})
	if !errors.Is(err, errAbandoned) {
		if name, cause := splitInputError(err, file.Name); err != nil && !damaged[name] || len(waiting) == 0 {
			waiting = c.markDamaged(waiting, name, cmp.Or(cause, input.ErrNoDump))
		}
		waiting[len(waiting)-1].summary.AddSkipped(skipped)
	}
	return !slices.ContainsFunc(waiting, func(o outcome) bool { return !emit(o) || o.fatal != nil })
}

// markDamaged records damage that was found outside any dump, on the dump that it concerns most.
func (c *call) markDamaged(waiting []outcome, name string, cause error) []outcome {
	if len(waiting) == 0 {
		return []outcome{{summary: analyze.Unreadable(name, cause, c.settings)}}
	}
	at := slices.IndexFunc(waiting, func(o outcome) bool { return o.name == name })
	if at < 0 {
		at, cause = len(waiting)-1, fmt.Errorf("the archive around it is damaged: %w", cause)
	}
	waiting[at].summary.Fail(cause)
	return waiting
}
