package output

import (
	"io"

	"github.com/rdblens/rdblens/output/internal/html"
)

// UnfinishedNightPage writes what stands for the page of a nightly run that has no result.
func UnfinishedNightPage(w io.Writer) error { return html.UnfinishedNight(w) }
