package rules

import (
	"testing"

	"github.com/rdblens/rdblens/analyze/summary"
)

// AddFigure gives families a figure for the length of a test.
func AddFigure(t *testing.T, name string, of func(*summary.Key) int64) {
	before := figures
	t.Cleanup(func() { figures = before })
	figures = append(figures, figure{name, of})
}
