package analyze

import (
	"slices"

	"github.com/rdblens/rdblens/internal/keyname"
)

// Redact does to a comparison what [Summary.Redact] does to a summary. It comes
// last, since keys can be matched up only by their real names.
func (d *Diff) Redact() {
	if d.Redacted {
		return
	}
	var patterns []weighted
	for _, row := range d.Patterns {
		patterns = append(patterns, weighted{string(row.Pattern), row.mostKeys()})
	}
	r := newRedactor(string(d.after.Settings.Separator), patterns, d.after.families.OfName)
	for i, row := range d.Keys {
		d.Keys[i].setName(r.key([]byte(row.Key)))
	}
	for i, row := range d.Patterns {
		d.Patterns[i].Pattern = keyname.Text(r.family(string(row.Pattern)))
	}
	d.Prefixes = slices.DeleteFunc(d.Prefixes, func(row PrefixChange) bool { return row.mostKeys() < SharedBy || !r.survives(string(row.Prefix)) })
	redactErrors(d.Old.Sources, d.New.Sources)
	d.Redacted, d.Filter = true, new(d.after.Settings.Filter.redacted()).String()
	d.Findings, d.Notes = d.findings(), append(d.Notes, redactionNote())
}

func (c *Change) mostKeys() (most int64) {
	for _, keys := range []*int64{c.KeysBefore, c.KeysAfter} {
		if keys != nil {
			most = max(most, *keys)
		}
	}
	return most
}

// Redact does to a trend what [Summary.Redact] does to a summary.
func (t *Trend) Redact() {
	if t.Redacted {
		return
	}
	var patterns []weighted
	for _, row := range t.Patterns {
		patterns = append(patterns, weighted{string(row.Pattern), row.Keys})
	}
	r := newRedactor(string(t.settings.Separator), patterns, nil)
	for i, row := range t.Patterns {
		t.Patterns[i].Pattern = keyname.Text(r.family(string(row.Pattern)))
	}
	for i, input := range t.LeftOut {
		t.LeftOut[i].Reason = withoutKeys(input.Reason)
	}
	t.Redacted, t.Filter = true, new(t.settings.Filter.redacted()).String()
	t.Notes = append(t.Notes, redactionNote())
}
