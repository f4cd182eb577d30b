package module

import (
	"fmt"

	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/parser"
)

// SeriesType is what TYPE says of a time series.
const SeriesType = "TSDB-TYPE"

// A Series is a value of RedisTimeSeries. Numbers in brackets are the versions that added an item:
//
//	key, retention, chunk size, options, last time, last value, samples, [3] duplicate policy,
//	whether there is a source, its key, [8] two limits on ignored samples
//	labels, each a name and a value
//	rules, each a destination, bucket, [6] alignment, aggregation, open bucket, [9] a flag, and its state
//	chunks
type Series struct {
	Samples     int64 `json:"samples"` // within the retention
	FirstMs     int64 `json:"first_ms"`
	LastMs      int64 `json:"last_ms"`
	RetentionMs int64 `json:"retention_ms"` // or 0 to keep all
	Compressed  bool  `json:"compressed"`
	ChunkSize   int64 `json:"chunk_size"`
	Chunks      int64 `json:"chunks"`
	ChunkBytes  int64 `json:"chunk_bytes"` // allocated
	UsedBytes   int64 `json:"used_bytes"`  // of those, by samples
	Labels      int64 `json:"labels"`
	Rules       int64 `json:"rules"`
	HasSource   bool  `json:"has_source"` // a rule of another series fills it

	labels     []byte
	compressor compressor
}

// A seriesVisitor is told the parts of a series that take memory or hold data.
type seriesVisitor interface {
	// reference gets the name of a key, which is the open string.
	reference(length int64, compressed bool)
	// label gets a name or a value, which is the open string.
	label(length int64, compressed bool)
	// rule follows the reference to its destination.
	rule(rule)
	// chunk returns whether it wants the samples.
	chunk(firstMs uint64, size int64) bool
	sample(ms uint64, value float64)
}

// A rule compacts a series into another.
type rule struct {
	bucketMs, alignmentMs, aggregation uint64
	stateSize                          int64
}

func (s *Series) walk(in *parser.ModuleData, v seriesVisitor) {
	const uncompressed = 1
	since := func(version int) int64 { return int64(min(in.Version/version, 1)) }
	*s = Series{labels: s.labels[:0]}
	v.reference(in.OpenString())
	s.RetentionMs, s.ChunkSize, s.Compressed, s.LastMs = int64(in.Unsigned()), readCount(in), in.Unsigned()&uncompressed == 0, int64(in.Unsigned())
	in.Skip(1)
	s.Samples = readTotal(in)
	in.Skip(since(3))
	if s.HasSource = in.Unsigned() != 0; s.HasSource {
		v.reference(in.OpenString())
	}
	in.Skip(2 * since(8))
	s.Labels = readCount(in)
	for i := int64(0); i < 2*s.Labels && in.OK(); i++ {
		v.label(in.OpenString())
	}
	s.Rules = readCount(in)
	for i := int64(0); i < s.Rules && in.OK(); i++ {
		v.reference(in.OpenString())
		r := rule{bucketMs: in.Unsigned()}
		if in.Version >= 6 {
			r.alignmentMs = in.Unsigned()
		}
		r.aggregation = in.Unsigned()
		items, size := aggregationState(r.aggregation, in.Version)
		if in.Skip(1 + since(9) + items); size == 0 {
			in.Reject()
		}
		r.stateSize = size
		v.rule(r)
	}
	s.Chunks, s.FirstMs = readCount(in), -1
	for i := int64(0); i < s.Chunks && in.OK(); i++ {
		s.walkChunk(in, v)
	}
	s.Samples, s.FirstMs = max(s.Samples, 0), max(s.FirstMs, 0)
}

// aggregationState returns the items and the bytes of a rule's state, or zeros for an unknown aggregation.
func aggregationState(aggregation uint64, version int) (items, size int64) {
	ifOld := func(isOld bool, then, otherwise int64) int64 {
		if isOld {
			return then
		}
		return otherwise
	}
	switch aggregation {
	case 1, 2, 8: // min, max, range
		return ifOld(version < 6, 3, 2), 16
	case 3, 5, 7, 14, 15: // sum, last and the counts
		return ifOld(3 <= version && version <= 6, 2, 1), 8
	case 4: // average
		return ifOld(version < 4, 2, 3), 24
	case 6: // first
		return ifOld(version < 3, 1, 2), 16
	case 9, 10, 11, 12: // deviation, variance
		return 3, 24
	case 13: // time-weighted average
		return 10, 80
	}
	return 0, 0
}

// walkChunk leaves out samples that are past the retention, as commands do.
// The server drops them only a whole chunk at a time.
func (s *Series) walkChunk(in *parser.ModuleData, v seriesVisitor) {
	var oldest uint64
	if 0 < s.RetentionMs && s.RetentionMs < s.LastMs {
		oldest = uint64(s.LastMs - s.RetentionMs)
	}
	c := openChunk(in, s.Compressed)
	s.UsedBytes += c.used
	wanted := v.chunk(c.ms, c.size)
	for (wanted || s.FirstMs < 0) && c.next() {
		if c.ms < oldest {
			s.Samples--
			continue
		}
		if s.FirstMs < 0 {
			s.FirstMs = int64(c.ms)
		}
		if wanted {
			v.sample(c.ms, c.value())
		}
	}
}

// Facts implements [Value].
func (s *Series) Facts() []Fact {
	retention, encoding := "for ever", "uncompressed"
	if s.RetentionMs > 0 {
		retention = span(s.RetentionMs)
	}
	if s.Compressed {
		encoding = "compressed"
	}
	var facts []Fact
	if s.Samples > 0 {
		at := func(ms int64) string { return units.Time(ms / 1000) }
		perSample := func(bytes int64) float64 { return float64(bytes) / float64(s.Samples) }
		facts = append(facts, Fact{"span", fmt.Sprintf("%s, from %s to %s", span(s.LastMs-s.FirstMs), at(s.FirstMs), at(s.LastMs))},
			Fact{"a sample", fmt.Sprintf("%.1f B, or %.1f B with the unused room in chunks", perSample(s.UsedBytes), perSample(s.ChunkBytes))})
	}
	return append(facts, Fact{"retention", retention},
		Fact{"chunks", fmt.Sprintf("%s of %s, %s", units.Count(s.Chunks), units.Size(s.ChunkSize), encoding)},
		Fact{"labels", units.Count(s.Labels)}, Fact{"rules", units.Count(s.Rules)})
}

func span(ms int64) string {
	if ms < 1000 {
		return fmt.Sprintf("%d ms", ms)
	}
	return units.Span(ms / 1000)
}
