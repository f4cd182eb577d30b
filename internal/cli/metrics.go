package cli

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/output"
)

func (c *call) writesMetrics() bool {
	return c.command != nil && slices.Contains(c.command.formats, output.Prometheus)
}

func (c *call) addLabelFlag() {
	c.flags.Var(flagValue{kind: "NAME=VALUE", set: func(text string) error {
		label, err := output.ParseLabel(text, c.labels)
		if err == nil {
			c.labels = append(c.labels, label)
		}
		return err
	}}, "label", "in prometheus, put this label on every series; repeatable")
}

// withdrawMetrics answers any failure of a run that was to write Prometheus
// metrics with a completeness gauge of 0, so that monitoring never shows
// yesterday's figures as today's. It returns the run's error, with any of its own.
func (c *call) withdrawMetrics(args []string, failure error) error {
	known := statusError{status: exitFailed}
	errors.As(failure, &known)
	if !c.writesMetrics() || len(c.damage) == 0 && (failure == nil || known.status == exitNegative) {
		return failure
	}
	// A wrong flag may have stopped the parser short of those that say where the metrics go.
	c.flags.ParseErrorsAllowlist.UnknownFlags, c.labels = true, nil
	_ = c.flags.ParseAll(args, func(flag *pflag.Flag, value string) error {
		_ = flag.Value.Set(value)
		return nil
	})
	if c.outputPath == "-" {
		c.outputPath = ""
	}
	if c.settleFormat() != nil || c.format != output.Prometheus || c.refuseOverwriting(c.possibleInputs(args)...) != nil {
		return failure
	}
	// In "-f prometheus -o dump.rdb" a word is missing, and the dump must survive that.
	if known.status == exitUsage && c.outputPath != "" && !mayHoldMetrics(c.outputPath) {
		return failure
	}
	err := c.deliver(publicFile, func(w io.Writer) error { return output.FailurePrometheus(w, c.command.name, c.style()) })
	if err == nil || failure != nil && err.Error() == failure.Error() {
		return failure
	}
	return errors.Join(failure, err)
}

func mayHoldMetrics(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 || filepath.Ext(path) == ".prom" {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 64)) // what cannot be read is left alone
	return bytes.Contains(start, []byte("rdblens_complete"))
}

// possibleInputs returns every file that the arguments might name for reading,
// since a run can fail before it has found its inputs.
func (c *call) possibleInputs(args []string) (names []string) {
	var words []string
	for _, arg := range args {
		if _, value, found := strings.Cut(arg, "="); found && strings.HasPrefix(arg, "-") {
			arg = value
		}
		words = append(words, arg)
	}
	if at := slices.Index(words, c.outputPath); at >= 0 {
		words = slices.Delete(words, at, at+1)
	}
	for _, word := range append(words, c.args...) {
		if set, _ := input.Find([]string{word}, c.stdin); set != nil {
			for _, file := range set.Files {
				names = append(names, file.Name)
			}
		}
	}
	return names
}
