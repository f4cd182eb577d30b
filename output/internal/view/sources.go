package view

import (
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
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
func ModelTitles(models []summary.Model) (titles []string) {
	for _, model := range models {
		if title := keyname.Printable(memory.ModelTitle(model)); model.Name != "" && !slices.Contains(titles, title) {
			titles = append(titles, title)
		}
	}
	return titles
}

// ModelsOf returns the model of each source.
func ModelsOf(sources []summary.Source) (models []summary.Model) {
	for _, s := range sources {
		models = append(models, s.Model)
	}
	return models
}
