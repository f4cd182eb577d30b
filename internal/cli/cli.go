// Package cli is the command line: it parses flags, opens inputs and outputs,
// and turns outcomes into exit statuses. Each command is a file and a row of
// the table in commands.go.
package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/keyname"
)

// The exit statuses.
const (
	exitOK       = 0
	exitNegative = 1 // a limit was breached, or a key is missing
	exitUsage    = 2
	exitFailed   = 3
	exitSignal   = 128 // plus the signal's number
)

// A statusError is an error with an exit status other than exitFailed.
type statusError struct {
	error
	status int
}

func usagef(format string, args ...any) error { return usage(fmt.Errorf(format, args...)) }

// usage makes an error, if there is one, a case of wrong usage.
func usage(err error) error {
	if err == nil {
		return nil
	}
	return statusError{err, exitUsage}
}

// negativef is the answer "no". An empty message prints nothing.
func negativef(format string, args ...any) error {
	return statusError{fmt.Errorf(format, args...), exitNegative}
}

// A process is what the program is given to work with.
type process struct {
	arguments      []string
	stdin          io.Reader
	stdout, stderr io.Writer
	limitThreads   func(int)
	commandImplied bool // the arguments do not start with a command, so it is report
}

// A call is one run of one command.
type call struct {
	*process

	command       *command
	cobra         *cobra.Command
	flags         *pflag.FlagSet
	args          []string
	otherSnapshot []string // the inputs of --baseline or --missing-from

	settings        analyze.Settings
	configPath      string
	ownersPath      string
	statePath       string
	format          string
	outputPath      string
	labels          []string
	top             int
	threads         int
	quiet           bool
	allowDuplicates bool
	snapshotOnly    bool
	redact          bool
	firstPass       firstPass
	stateOpened     bool

	mutex    sync.Mutex // guards what follows, and stderr
	damage   []error    // of inputs; any makes the output partial and the status exitFailed
	progress *progress
}

// Main runs the program in this process and returns its exit status.
func Main() int {
	if os.Getenv("GOGC") == "" {
		paceGC()
	}
	handleSignals()
	defer exiting.Lock() // a signal that is being handled decides the status
	return (&process{arguments: os.Args[1:], stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, limitThreads: func(threads int) {
		if threads < runtime.GOMAXPROCS(0) {
			runtime.GOMAXPROCS(threads)
		}
	}}).run()
}

// paceGC lets the heap grow to 24 MB while the buffers and tables are made, by when a small dump is done. From
// then on little is allocated, so collecting early costs little and lowers the peak. It switches after a
// fixed time, since on one core a runtime cleanup would report the first collection only at the second.
func paceGC() {
	const first, later, start = 600, 40, 25 * time.Millisecond
	debug.SetGCPercent(first)
	time.AfterFunc(start, func() {
		if was := debug.SetGCPercent(later); was != first { // a command has made its own choice
			debug.SetGCPercent(was)
		}
	})
}

// limitHeap sets a soft limit on memory, unless there is a lower one, until restore is called.
func limitHeap(bytes int64) (restore func()) {
	was := debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(bytes, was))
	return func() { debug.SetMemoryLimit(was) }
}

// Run runs the program on the given streams and returns its exit status.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	return (&process{arguments: args, stdin: stdin, stdout: stdout, stderr: stderr, limitThreads: func(int) {}}).run()
}

func (p *process) run() int {
	c, err := p.dispatch()
	yieldToSignal()
	if status := c.status(err); status != exitOK && status != exitNegative {
		c.withdrawNight()
		if failure := c.withdrawMetrics(status == exitUsage); failure != nil && (err == nil || err.Error() != failure.Error()) {
			err = errors.Join(err, failure)
		}
	}
	return c.finish(c.sendFailure(err))
}

func (c *call) status(err error) int {
	if known, ok := errors.AsType[statusError](err); ok && len(c.damage) == 0 {
		return known.status
	} else if err != nil || len(c.damage) > 0 {
		return exitFailed
	}
	return exitOK
}

func (c *call) finish(err error) int {
	c.stopProgress()
	c.firstPass.spool.Close()
	if errors.Is(err, syscall.EPIPE) {
		return exitSignal + int(syscall.SIGPIPE)
	}
	for _, damage := range c.damage {
		c.sayError(damage)
	}
	if err != nil {
		c.sayError(err)
	}
	return c.status(err)
}

func (c *call) sayError(err error) {
	for line := range strings.Lines(err.Error()) {
		c.say("%s", strings.TrimSuffix(line, "\n"))
	}
}

// say writes a line to stderr.
func (c *call) say(format string, args ...any) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.progress.clear()
	_, _ = fmt.Fprintf(c.stderr, "rdblens: %s\n", keyname.Printable(fmt.Sprintf(format, args...))) // there is nowhere else to say so
}

func (c *call) warn(format string, args ...any) { c.say("warning: "+format, args...) }

// remark is say, unless --quiet.
func (c *call) remark(format string, args ...any) {
	if !c.quiet {
		c.say(format, args...)
	}
}

// damaged records that an input was not read to a verified end.
func (c *call) damaged(name string, cause error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.damage = append(c.damage, fmt.Errorf("%s: %w", keyname.Display(name), cause))
}
