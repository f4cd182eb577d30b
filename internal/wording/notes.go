package wording

import (
	"fmt"
	"strings"

	"github.com/rdblens/rdblens/internal/units"
)

// Notes are sentences that limit or explain the figures of a result.
type Notes []string

// Add adds a note, unless it is empty.
func (n *Notes) Add(note string) {
	if note != "" {
		*n = append(*n, note)
	}
}

// AddIf formats and adds a note, if it applies.
func (n *Notes) AddIf(applies bool, format string, args ...any) {
	if applies {
		n.Add(fmt.Sprintf(format, args...))
	}
}

// UnreadableLines says how many lines of a capture could not be read, and where the first are.
func UnreadableLines(count int64, first []int64) string {
	var numbers []string
	for _, line := range first {
		numbers = append(numbers, fmt.Sprint(line))
	}
	if count > int64(len(first)) {
		numbers = append(numbers, "…")
	}
	return fmt.Sprintf("%s could not be read (line %s)", units.Of(count, "line"), strings.Join(numbers, ", "))
}
