package aggregate

import (
	"bytes"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/shape"
)

// Separators are the texts that end prefixes.
type Separators []string

// SeparatorsOf returns Separator and MoreSeparators.
func SeparatorsOf(s *summary.Settings) Separators {
	return slices.DeleteFunc(append(Separators{s.Separator}, s.MoreSeparators...), func(text string) bool { return text == "" })
}

// Next returns where the next prefix of a name ends, after one that ends at from, or -1.
// A separator at the very start ends none. Of two that start together, the longer counts.
func (s Separators) Next(name []byte, from int) int {
	start, end := len(name), -1
	for _, separator := range s {
		at := from + bytes.Index(name[from:], []byte(separator))
		if at >= from && (at < start || at == start && at+len(separator) > end) {
			start, end = at, at+len(separator)
		}
	}
	if start == 0 && end > 0 {
		return s.Next(name, end)
	}
	return end
}

// Prefixes returns the prefixes of a name, shortest first.
func (s Separators) Prefixes(name string) (prefixes []string) {
	text := []byte(name)
	for end := s.Next(text, 0); end >= 0; end = s.Next(text, end) {
		prefixes = append(prefixes, name[:end])
	}
	return prefixes
}

// InEveryVersion reports whether summaries of any version of the shapes count a prefix alike. Version 0 has a
// prefix for a leading separator and for each length in Java's header, and none for names with no separator.
func (s Separators) InEveryVersion(prefix string) bool {
	return s.Prefixes(prefix) != nil && !strings.Contains(prefix, shape.JavaMark) && !strings.Contains(prefix, shape.JavaHeader) &&
		!slices.ContainsFunc(s, func(separator string) bool { return strings.HasPrefix(prefix, separator) })
}

// dropUnsharedPrefixes folds the prefixes that another version would not add to.
func (s *Summary) dropUnsharedPrefixes() {
	separators := SeparatorsOf(&s.Settings)
	for i, level := range s.Prefixes {
		s.Prefixes[i] = level.Only(func(row summary.NamedRow) bool { return separators.InEveryVersion(string(row.Name)) })
	}
}
