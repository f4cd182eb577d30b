package view

import (
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/analyze/trend"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/keyname"
)

// Checksum says what became of a dump's checksum.
func Checksum(s *summary.Source) string {
	if s.Error != "" && s.Checksum == "absent" {
		return "not reached"
	}
	return keyname.Printable(string(s.Checksum))
}

// Damage says what is wrong with each source that was not read whole.
func Damage(sources []summary.Source) (lines []string) {
	for _, s := range sources {
		if s.Error != "" {
			lines = append(lines, keyname.Display(s.Name)+": "+keyname.Printable(s.Error))
		}
	}
	return lines
}

// ModelTitles names each release that some dump was sized for, once.
func ModelTitles(sources []summary.Source) (titles []string) {
	for _, s := range sources {
		if title := keyname.Printable(memory.ModelTitle(s.Model)); s.Model.Name != "" && !slices.Contains(titles, title) {
			titles = append(titles, title)
		}
	}
	return titles
}

// LeftOut says why a trend does not use each of some inputs.
func LeftOut(inputs []trend.LeftOut) (lines []string) {
	for _, input := range inputs {
		lines = append(lines, keyname.Display(input.Name)+": "+keyname.Printable(input.Reason))
	}
	return lines
}
