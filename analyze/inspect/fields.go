package inspect

import (
	"cmp"

	"github.com/rdblens/rdblens/internal/pattern"
	"github.com/rdblens/rdblens/internal/shortlist"
	"github.com/rdblens/rdblens/keyname"
)

// fieldPatterns groups a sample of count field names as key names are grouped.
func fieldPatterns(names [][]byte, count int64, top int) *Fields {
	namer, sampled := pattern.FromNames(names, pattern.Options{}).Namer(), map[string]int64{}
	for _, name := range names {
		sampled[string(namer.Family(name))]++
	}
	commonest := shortlist.New(top, func(a, b FieldPattern) int {
		return cmp.Or(cmp.Compare(b.Fields, a.Fields), cmp.Compare(a.Pattern, b.Pattern))
	})
	for name, fields := range sampled {
		commonest.Add(FieldPattern{keyname.Text(name), fields})
	}
	f := &Fields{Count: count, Sampled: int64(len(names)), Patterns: commonest.Sorted(), Others: count}
	// Scaling the running total makes the rounded rows add up.
	var listed int64
	for i := range f.Patterns {
		listed += f.Patterns[i].Fields
		rest := count - count*listed/f.Sampled
		f.Patterns[i].Fields, f.Others = f.Others-rest, rest
	}
	return f
}
