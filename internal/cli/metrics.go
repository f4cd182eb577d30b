package cli

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/check"
	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/output"
)

const metricsFormat = "prometheus"

func (c *call) writesMetrics() bool {
	return slices.Contains(c.command.formats, metricsFormat)
}

func (c *call) addLabelFlag() {
	c.flags.Var(flagValue{placeholder: "NAME=VALUE", set: func(text string) error {
		err := output.Write(io.Discard, metricsFormat, &analyze.Report{}, output.Style{Labels: append(c.labels, text)}) // tries the labels
		if err == nil {
			c.labels = append(c.labels, text)
		}
		return err
	}}, "label", "in prometheus, put this label on every series; repeatable")
}

// withdrawMetrics answers the failure of a run that was to write Prometheus
// metrics with a completeness gauge of 0, so that monitoring never shows
// yesterday's figures as today's.
func (c *call) withdrawMetrics(wrongUsage bool) error {
	if !c.writesMetrics() {
		return nil
	}
	switch c = c.reparsed(); {
	case c.settleFormat() != nil || c.format != metricsFormat:
		return nil //nolint:nilerr // the run has said so
	case c.outputPath == "" || holdsMetrics(c.outputPath):
	case c.refuseOverwriting(c.possibleInputs()...) != nil:
		return nil //nolint:nilerr // likewise
	case wrongUsage && !mayHoldMetrics(c.outputPath):
		return nil // in "-f prometheus -o dump.rdb" a word is missing, and the dump must survive that
	}
	return c.deliver(publicFile, c.writeFailureMetrics)
}

// writeFailureMetrics writes those of an empty result, which is incomplete.
func (c *call) writeFailureMetrics(w io.Writer) error {
	if c.command.name == "check" { // whose gauge has a label of its own
		return output.Write(w, metricsFormat, &check.Check{}, c.style())
	}
	return output.Write(w, metricsFormat, &analyze.Report{}, c.style())
}

// reparsed returns a new call with every flag that can be read. A wrong flag may have stopped the parser
// short of those that say where results go, and after a signal the run is still using its own call.
func (c *call) reparsed() *call {
	c = c.newCall(c.command)
	c.flags.ParseErrorsAllowlist.UnknownFlags = true
	_ = c.flags.ParseAll(c.arguments, func(flag *pflag.Flag, value string) error {
		_ = flag.Value.Set(value)
		return nil
	})
	if c.args = c.flags.Args(); c.outputPath == "-" {
		c.outputPath = ""
	}
	return c
}

func mayHoldMetrics(path string) bool {
	info, err := os.Stat(path)
	return err != nil || !info.Mode().IsRegular() || info.Size() == 0 || filepath.Ext(path) == ".prom"
}

func holdsMetrics(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 64)) // what cannot be read is left alone
	return bytes.HasPrefix(start, []byte("# HELP rdblens_"))
}

// possibleInputs returns every file that the arguments might name for reading,
// since a run can fail before it has found its inputs.
func (c *call) possibleInputs() (names []string) {
	var words []string
	for _, arg := range c.arguments {
		if _, value, found := strings.Cut(arg, "="); found && strings.HasPrefix(arg, "-") {
			arg = value
		}
		words = append(words, arg)
	}
	if at := slices.Index(words, c.outputPath); at >= 0 {
		words = slices.Delete(words, at, at+1)
	}
	for _, word := range append(words, c.args...) {
		files, _ := input.Find([]string{word}, c.stdin)
		for _, file := range files {
			names = append(names, file.Name)
		}
	}
	return names
}
