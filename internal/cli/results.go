package cli

import (
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/term"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/internal/outfile"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/output"
)

// The permissions of output files, before the umask.
const (
	publicFile  fs.FileMode = 0o666
	privateFile fs.FileMode = 0o600 // for files that hold values
)

// emit has produce write the command's output, to stdout or to the output
// file. If any input was damaged by the time it returns, the file is kept
// under its partial name. If it fails, nothing is kept.
func (c *call) emit(perm fs.FileMode, produce func(io.Writer) error) error {
	if c.format == metricsFormat && len(c.damage) > 0 {
		return nil // withdrawMetrics writes what there is to say
	}
	return c.deliver(perm, produce)
}

func (c *call) deliver(perm fs.FileMode, produce func(io.Writer) error) error {
	if c.outputPath == "" {
		if isTerminal(c.stdout) {
			c.stopProgress()
		}
		return produce(c.stdout)
	}
	file, err := outfile.Create(c.outputPath, perm)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := produce(file); err != nil {
		return err
	}
	if len(c.damage) == 0 || c.format == metricsFormat {
		return file.Commit()
	}
	if err := file.CommitPartial(); err != nil || file.Direct() {
		return err
	}
	return fmt.Errorf("what could be read is in %s", keyname.Display(outfile.PartialName(c.outputPath)))
}

// write writes a finished result in the chosen format.
func write[Result any](c *call, result Result, style output.Style) error {
	c.stopProgress()
	return c.emit(publicFile, func(w io.Writer) error { return output.Write(w, c.format, result, style) })
}

// errorsSayAll reports whether no input could be read, so that text has nothing to add to the errors.
func (c *call) errorsSayAll(sum *analyze.Summary) bool { return sum.Unread() && c.format == "text" }

// answerNo ends a command whose result has said no. If that went to a file, it says where.
func (c *call) answerNo(what string) error {
	if c.outputPath == "" {
		return negativef("")
	}
	return negativef("%s; see %s", what, keyname.Display(c.outputPath))
}

// style returns the text style that the flags and the terminal call for.
func (c *call) style() (style output.Style) {
	style.Color = c.toTerminal() && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	style.Labels = c.labels
	if c.flags.Changed("top") {
		style.Rows = c.top
	}
	return style
}

// showsNotes reports whether the user will see the notes of the result, and so need not be told on stderr too.
func (c *call) showsNotes() bool { return c.format == "text" && c.outputPath == "" }

func (c *call) toTerminal() bool { return c.outputPath == "" && isTerminal(c.stdout) }

// refuseTerminal keeps binary output off the screen.
func (c *call) refuseTerminal() error {
	if c.toTerminal() {
		return usagef("%s is not for a terminal; use -o FILE or a pipe", c.format)
	}
	return nil
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
