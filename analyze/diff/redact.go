package diff

import (
	"slices"
	"strconv"

	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/filters"
	"github.com/rdblens/rdblens/internal/redact"
	"github.com/rdblens/rdblens/keyname"
)

func (d *Diff) redactor() *redact.Redactor {
	var patterns []redact.Weighted
	for _, row := range d.Patterns {
		patterns = append(patterns, redact.Weighted{Pattern: string(row.Pattern), Keys: row.mostKeys()})
	}
	return redact.New(aggregate.SeparatorsOf(&d.after.Settings), patterns, d.after.families.OfName)
}

// Redact does to a comparison what [analyze.Redact] does to a summary. It comes
// last, since keys can be matched up only by their real names.
func (d *Diff) Redact() {
	if d.Redacted {
		return
	}
	r := d.redactor()
	redactExamples := func(counts *Counts) {
		for i := range counts.Examples {
			e := &counts.Examples[i]
			e.rename(r.KeyName([]byte(e.Key)), r)
		}
	}
	for i, row := range d.Keys {
		name := keyname.Text(r.KeyName([]byte(row.Key)))
		d.Keys[i].Key, d.Keys[i].KeyHex = name, name.Hex()
	}
	if d.Compared != nil {
		redactExamples(&d.Compared.Counts)
	}
	for i, row := range d.Patterns {
		if d.Patterns[i].Pattern = keyname.Text(r.Family(string(row.Pattern))); row.Counts != nil {
			redactExamples(row.Counts)
		}
	}
	d.Prefixes = slices.DeleteFunc(d.Prefixes, func(row PrefixChange) bool {
		return row.mostKeys() < aggregate.SharedBy || !r.Survives(string(row.Prefix))
	})
	d.redactOwners()
	d.Old.Sources, d.New.Sources = redact.Sources(d.before.Summary), redact.Sources(d.after.Summary)
	d.Redacted, d.Filter = true, filters.Describe(new(redact.Filter(d.after.Settings.Filter)))
	d.Findings, d.Notes = d.findings(), append(d.Notes, aggregate.RedactionNote())
}

// Redacting returns a function for [Comparer.Compare] that gives each key a made-up name and passes it on.
func (d *Diff) Redacting(each func(*Difference) error) func(*Difference) error {
	r, serial := d.redactor(), 0
	return func(key *Difference) error {
		serial++ // the Redactor's own serials would keep every name in memory
		key.rename(r.Stem(string(key.Pattern))+aggregate.SerialMark+strconv.Itoa(serial), r)
		return each(key)
	}
}

func (d *Difference) rename(name string, r *redact.Redactor) {
	d.setKey(name)
	d.Pattern, d.KeyCut = keyname.Text(r.Family(string(d.Pattern))), false
}

func (c *Change) mostKeys() (most int64) {
	for _, keys := range []*int64{c.KeysBefore, c.KeysAfter} {
		if keys != nil {
			most = max(most, *keys)
		}
	}
	return most
}
