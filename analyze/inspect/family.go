package inspect

import (
	"cmp"
	"io"
	"maps"
	"slices"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/collect"
	"github.com/rdblens/rdblens/internal/filters"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/pattern"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/internal/shortlist"
	"github.com/rdblens/rdblens/keyname"
)

// A Family describes the keys that pass a filter by family. Formats and fields
// come from a sample, and all else is exact.
type Family struct {
	Families []keyname.Text   `json:"families"`
	Complete bool             `json:"complete"`
	Sources  []summary.Source `json:"sources"`
	Filter   string           `json:"filter"`
	Notes    []string         `json:"notes"` // doubts about the sources
	summary.Contents
	Totals    summary.Totals        `json:"totals"`
	Encodings []summary.EncodingRow `json:"encodings"` // largest first

	Sampled       int64         `json:"sampled"` // keys
	Formats       []FormatShare `json:"formats"`
	SampledHashes int64         `json:"sampled_hashes"`
	Fields        []CommonField `json:"fields"`

	Distributions summary.Distributions `json:"distributions"`
	Largest       []summary.Key         `json:"largest"`
}

// A FormatShare tallies the sampled keys of one format.
type FormatShare struct {
	Format string `json:"format"`
	summary.Tally
}

// A CommonField is a field, or a pattern of them, that several of the sampled hashes have.
type CommonField struct {
	Field         keyname.Text `json:"field"`
	Hashes        int64        `json:"hashes"`
	AverageLength int64        `json:"average_length"` // of its values, in bytes

	values, bytes int64
}

// A FamilySearch gathers a [Family] from the shards of one snapshot, one at a time.
type FamilySearch struct {
	settings summary.Settings
	sample   *shortlist.List[sampledKey]
}

// NewFamilySearch takes settings with a filter by family.
func NewFamilySearch(settings summary.Settings) *FamilySearch {
	return &FamilySearch{settings, shortlist.New(sampledKeys, func(a, b sampledKey) int { return cmp.Compare(a.order, b.order) })}
}

// Summarize reads one dump, and samples its keys on the way.
func (s *FamilySearch) Summarize(src io.Reader, options summary.Options) (*analyze.Summary, error) {
	return collect.Summarize(src, s.settings, options, func(*scan.Scanner) collect.Collector { return keySampler{s.sample} })
}

// Result takes the sum of the summaries. Some keys are known only by those
// beside them, so it also takes the families of the whole snapshot.
func (s *FamilySearch) Result(sum *analyze.Summary, whole *analyze.Families, top int) *Family {
	f := &Family{
		Families: lists.Convert[keyname.Text](s.settings.Filter.Families), Sources: aggregate.SourcesOf(sum),
		Complete: sum.Complete(), Filter: filters.Describe(&s.settings.Filter), Notes: append([]string{}, sum.SourceNotes()...), Totals: sum.Totals,
		Encodings: slices.Clone(sum.Encodings), Distributions: sum.Distributions, Largest: sum.Biggest(top),
	}
	slices.SortStableFunc(f.Encodings, func(a, b summary.EncodingRow) int { return cmp.Compare(b.Memory, a.Memory) })

	var stats aggregate.FamilyStats
	sum.EachFamily(stats.Merge)
	describer := sum.Describer()
	for i := range whole.Rows {
		describer.Learn(whole.Rows[i].Stats.Sample)
	}
	sample := s.sample.Sorted()
	f.Contents, f.Sampled, f.Formats = describer.Of(&stats).Contents(), int64(len(sample)), formatShares(sample)
	f.SampledHashes, f.Fields = commonFields(sample)
	f.Fields = lists.Head(f.Fields, max(top, 2*scan.PreviewElements))
	return f
}

func formatShares(sample []sampledKey) []FormatShare {
	shares := []FormatShare{}
	for _, k := range sample {
		if k.format != "" {
			shares = append(shares, FormatShare{string(k.format), summary.Tally{Keys: 1, Memory: k.memory}})
		}
	}
	shares = lists.Merge(shares, nil, func(s *FormatShare) string { return s.Format }, func(to, from *FormatShare) { to.Add(from.Tally) })
	slices.SortStableFunc(shares, func(a, b FormatShare) int { return cmp.Compare(b.Keys, a.Keys) })
	return shares
}

// commonFields groups field names as key names are grouped, and leaves out those that few hashes have.
func commonFields(sample []sampledKey) (hashes int64, common []CommonField) {
	patterns := map[string]string{} // by field name
	var names [][]byte
	for _, k := range sample {
		for _, field := range k.fields {
			if _, seen := patterns[field.name]; !seen {
				patterns[field.name], names = "", append(names, []byte(field.name))
			}
		}
	}
	namer, rows := pattern.FromNames(names, pattern.Options{}).Namer(), map[string]CommonField{}
	for _, name := range names {
		patterns[string(name)] = string(namer.Family(name))
	}
	for _, k := range sample {
		seen := map[string]bool{}
		for _, field := range k.fields {
			name := patterns[field.name]
			row := rows[name]
			if !seen[name] {
				row.Hashes++
			}
			row.Field, row.values, row.bytes = keyname.Text(name), row.values+1, row.bytes+field.length
			row.AverageLength = row.bytes / row.values
			rows[name], seen[name] = row, true
		}
		if len(seen) > 0 {
			hashes++
		}
	}
	common = slices.AppendSeq([]CommonField{}, maps.Values(rows))
	common = slices.DeleteFunc(common, func(f CommonField) bool { return f.Hashes < max(min(hashes, 2), hashes/50) })
	slices.SortFunc(common, func(a, b CommonField) int {
		return cmp.Or(cmp.Compare(b.Hashes, a.Hashes), cmp.Compare(b.bytes, a.bytes), cmp.Compare(a.Field, b.Field))
	})
	return hashes, common
}
