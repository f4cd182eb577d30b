package analyze

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// ReadSaved returns the Summary inside a report that was saved as JSON.
func ReadSaved(src io.Reader) (*Summary, error) {
	var saved struct {
		Format  int
		Summary *Summary
	}
	if err := json.NewDecoder(src).Decode(&saved); err != nil {
		return nil, fmt.Errorf("not a saved report: %w", err)
	}
	switch s := saved.Summary; {
	case saved.Format > ReportFormat:
		return nil, fmt.Errorf("the report has format %d, and this release reads up to %d: upgrade rdblens", saved.Format, ReportFormat)
	case s == nil || len(s.Sources) == 0 || len(s.Prefixes) != s.Settings.Depth:
		return nil, errors.New("JSON, but not a whole saved report")
	}
	return saved.Summary, nil
}
