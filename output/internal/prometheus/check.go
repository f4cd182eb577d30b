package prometheus

import (
	"io"

	"github.com/rdblens/rdblens/analyze/check"
	"github.com/rdblens/rdblens/output/internal/view"
)

// checkLabel keeps the completeness of a check apart from that of a report, since
// node_exporter refuses a series that two files hold.
var checkLabel = Label{"command", "check"}

// Check writes how often each limit was breached.
func Check(w io.Writer, check *check.Check, style view.Style) error {
	return writeMetrics(w, style, check.Complete, []Label{checkLabel}, func(e *exposition) {
		e.snapshotTime(check.SavedAt, checkLabel)
		e.skippedFiles(check.Sources, checkLabel)
		e.gauge("check_breaches", "Breaches of each limit that the check applied.")
		for _, limit := range check.Limits {
			e.sample(limit.Breaches, Label{"limit", limit.Limit})
		}
	})
}
