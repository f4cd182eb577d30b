package analyze

import (
	"io"
	"strings"

	"github.com/rdblens/rdblens/internal/collect"
	"github.com/rdblens/rdblens/internal/scan"
)

// A Collector lets two questions share one reading of a dump: pass that of a
// savings.Planner to check.Checker.Summarize. Only this module can make one.
type Collector = func(*scan.Scanner) collect.Collector

// Summarize reads an uncompressed dump in one pass. If the dump is damaged, it returns the
// error together with a Summary of what was read, which is marked incomplete.
// The Summary is nil only if the settings cannot be applied.
func Summarize(src io.Reader, settings Settings, options Options) (*Summary, error) {
	return collect.Summarize(src, settings, options)
}

// Unreadable returns the empty, incomplete Summary of an input that could not
// be opened. The settings must be valid.
func Unreadable(name string, cause error, settings Settings) *Summary {
	s, _ := Summarize(strings.NewReader(""), settings, Options{Name: name})
	s.Sources[0].Error = ""
	s.Fail(cause)
	return s
}
