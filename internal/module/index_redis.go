package module

import (
	"math/bits"
	"strings"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// RediSearch saves only the definitions of its indexes, ahead of the keys, and builds them again on loading.

func readRedisIndexes(in *parser.ModuleData) (indexes []summary.Index) {
	for n := readCount(in); n > 0 && len(indexes) < MaxIndexes; n-- {
		index := readRedisIndex(in)
		if !in.OK() {
			break
		}
		indexes = append(indexes, index)
	}
	return indexes
}

// skipSince skips items that a version added.
func skipSince(in *parser.ModuleData, version int, items int64) {
	if in.Version >= version {
		in.Skip(items)
	}
}

func readRedisIndex(in *parser.ModuleData) summary.Index {
	const hasStopWords, hasSynonyms = 8, 256
	x := summary.Index{Name: readName(in), Prefixes: []keyname.Bytes{}, Fields: []summary.IndexField{}}
	flags := in.Unsigned()
	for range listLength(in) {
		x.Fields = append(x.Fields, readRedisField(in))
	}
	if x.On = strings.ToLower(string(readName(in))); x.On != "hash" && x.On != "json" {
		in.Reject()
	}
	for range listLength(in) {
		x.Prefixes = append(x.Prefixes, readName(in))
	}
	for i := range 4 { // the filter, and the fields that hold language, score and payload
		if in.Unsigned() != 0 {
			in.Skip(1)
			x.Filtered = x.Filtered || i == 0
		}
	}
	in.Skip(2) // default score and language
	skipSince(in, 24, 1)
	if flags&hasStopWords != 0 {
		in.Skip(readCount(in))
	}
	if flags&hasSynonyms != 0 {
		for n := readCount(in); n > 0 && in.OK(); n-- {
			in.Skip(1)
			in.Skip(readCount(in))
		}
	}
	in.Skip(1)             // timeout
	in.Skip(readCount(in)) // aliases
	return x
}

func readRedisField(in *parser.ModuleData) summary.IndexField {
	const text, tag, vector, shape, dynamic = 1, 8, 16, 32, 16
	f := summary.IndexField{Name: readName(in)}
	if in.Version >= 18 && in.Unsigned() != 0 {
		in.Skip(1) // its path
	}
	types, options := in.Unsigned(), in.Unsigned()
	f.Type = [...]string{"text", "numeric", "geo", "tag", "vector", "geoshape", "unknown"}[min(bits.TrailingZeros64(types), 6)]
	in.Skip(1)
	has := func(typ uint64) bool { return types&typ != 0 || options&dynamic != 0 }
	if has(text) {
		in.Skip(2)
	}
	if has(tag) {
		in.Skip(2)
	}
	if types&vector != 0 {
		readVector(&f, in)
	}
	if has(shape) {
		skipSince(in, 23, 1)
	}
	return f
}

// readVector sizes a vector as the module's own estimate does, which leaves out a graph's upper layers and incoming edges.
func readVector(f *summary.IndexField, in *parser.ModuleData) {
	const flat, hnsw, tiered, svs = 0, 1, 2, 3
	widths := [...]int64{4, 8, 2, 2, 1, 1}
	skipSince(in, 20, 1)
	algorithm := in.Unsigned()
	if algorithm == tiered {
		algorithm = in.Unsigned()
		in.Skip(1)
	}
	typ := in.Unsigned()
	if f.Dimension = readCount(in); typ >= uint64(len(widths)) || f.Dimension > largestDimension {
		in.Reject()
		return
	}
	in.Skip(1) // metric
	skipSince(in, 21, 1)
	var initialSizes int64
	if in.Version < 25 {
		initialSizes = 1
	}
	switch algorithm {
	case flat:
		in.Skip(2 * initialSizes)
		f.Algorithm, f.VectorSize = "flat", widths[typ]*f.Dimension+16
	case hnsw:
		in.Skip(initialSizes)
		f.Algorithm, f.VectorSize = "hnsw", widths[typ]*f.Dimension+8*min(readCount(in), largestDimension)+52
		in.Skip(2)
		skipSince(in, 25, 1)
		skipSince(in, 27, 1)
	case svs: // which may compress its vectors
		f.Algorithm = "svs"
		in.Skip(6)
	default:
		in.Reject()
	}
}

const largestDimension = 1 << 20
