package summary

import (
	"bytes"
	"slices"
)

// Separators are the texts that end prefixes.
type Separators []string

// AllSeparators returns Separator and MoreSeparators.
func (s *Settings) AllSeparators() Separators {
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
