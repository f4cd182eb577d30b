package diff

import (
	"slices"

	"github.com/rdblens/rdblens/analyze/redact"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/keyname"
)

// Redact does to a comparison what [redact.Summary] does to a summary. It comes
// last, since keys can be matched up only by their real names.
func (d *Diff) Redact() {
	if d.Redacted {
		return
	}
	var patterns []redact.Weighted
	for _, row := range d.Patterns {
		patterns = append(patterns, redact.Weighted{Pattern: string(row.Pattern), Keys: row.mostKeys()})
	}
	r := redact.New(d.after.Settings.Separator, patterns, d.after.families.OfName)
	for i, row := range d.Keys {
		d.Keys[i].setName(r.KeyName([]byte(row.Key)))
	}
	for i, row := range d.Patterns {
		d.Patterns[i].Pattern = keyname.Text(r.Family(string(row.Pattern)))
	}
	d.Prefixes = slices.DeleteFunc(d.Prefixes, func(row PrefixChange) bool {
		return row.mostKeys() < summary.SharedBy || !r.Survives(string(row.Prefix))
	})
	redact.Errors(d.Old.Sources, d.New.Sources)
	d.Redacted, d.Filter = true, new(redact.Filter(d.after.Settings.Filter)).String()
	d.Findings, d.Notes = d.findings(), append(d.Notes, summary.RedactionNote())
}

func (c *Change) mostKeys() (most int64) {
	for _, keys := range []*int64{c.KeysBefore, c.KeysAfter} {
		if keys != nil {
			most = max(most, *keys)
		}
	}
	return most
}
