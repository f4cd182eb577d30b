package trend

import (
	"cmp"

	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/filters"
	"github.com/rdblens/rdblens/internal/redact"
	"github.com/rdblens/rdblens/keyname"
)

// Redact does to a trend what [analyze.Redact] does to a summary.
func (t *Trend) Redact() {
	if t.Redacted {
		return
	}
	var patterns []redact.Weighted
	for _, row := range t.Patterns {
		patterns = append(patterns, redact.Weighted{Pattern: string(row.Pattern), Keys: row.Keys})
	}
	r := redact.New(aggregate.SeparatorsOf(&t.settings), patterns, nil)
	for i, row := range t.Patterns {
		t.Patterns[i].Pattern = keyname.Text(r.Family(string(row.Pattern)))
	}
	for i, row := range t.Owners {
		if row.FromNames {
			t.Owners[i].Owner = keyname.Text(redact.Owner(i))
		}
	}
	for i, input := range t.LeftOut {
		t.LeftOut[i].Reason = cmp.Or(t.redacted[input.Reason], input.Reason)
	}
	t.Redacted, t.Filter = true, filters.Describe(new(redact.Filter(t.settings.Filter)))
	t.Notes = append(t.Notes, aggregate.RedactionNote())
}
