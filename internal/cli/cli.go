// Package cli is the command line: it parses flags, opens inputs and outputs,
// and turns outcomes into exit statuses. Each command is a file and a row of
// the table in commands.go.
package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/internal/outfile"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/output"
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

func usagef(format string, args ...any) error {
	return statusError{fmt.Errorf(format, args...), exitUsage}
}

// negativef is the answer "no". An empty message prints nothing.
func negativef(format string, args ...any) error {
	return statusError{fmt.Errorf(format, args...), exitNegative}
}

// A call is one run of one command.
type call struct {
	stdin          io.Reader
	stdout, stderr io.Writer

	command *command
	flags   *pflag.FlagSet
	args    []string

	settings        analyze.Settings
	configPath      string
	format          string
	outputPath      string
	labels          []output.Label
	top             int
	threads         int
	quiet           bool
	allowDuplicates bool
	redact          bool

	mutex    sync.Mutex // guards what follows, and stderr
	damage   []error    // of inputs; any makes the output partial and the status exitFailed
	progress *progress
}

// Main runs the program in this process and returns its exit status.
func Main() int {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(40) // little is allocated, so collecting early costs nothing and lowers the peak
	}
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	go func() {
		number, _ := (<-signals).(syscall.Signal)
		outfile.DiscardAll()
		os.Exit(exitSignal + int(number))
	}()
	return run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr, func(threads int) { runtime.GOMAXPROCS(threads) })
}

// Run runs the program on the given streams and returns its exit status.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	return run(args, stdin, stdout, stderr, func(int) {})
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer, limitThreads func(int)) int {
	c := &call{stdin: stdin, stdout: stdout, stderr: stderr, settings: analyze.DefaultSettings()}
	action, err := c.parse(args)
	if err == nil {
		if c.threads > 0 && c.threads < runtime.GOMAXPROCS(0) {
			limitThreads(c.threads)
		}
		err = action()
	}
	return c.finish(c.withdrawMetrics(args, err))
}

func (c *call) finish(err error) int {
	c.stopProgress()
	if errors.Is(err, syscall.EPIPE) {
		return exitSignal + int(syscall.SIGPIPE)
	}
	for _, damage := range c.damage {
		c.complain(damage)
	}
	status := exitOK
	if err != nil {
		c.complain(err)
		known := statusError{status: exitFailed}
		errors.As(err, &known)
		status = known.status
	}
	if len(c.damage) > 0 {
		return exitFailed
	}
	return status
}

func (c *call) complain(err error) {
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
