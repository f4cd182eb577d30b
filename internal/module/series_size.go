package module

import "encoding/binary"

// A seriesSizer counts what a series allocates, and reports it as modules do from 1.12.6.
type seriesSizer struct {
	*Decoder
	series           *Series
	lengths, buffers int64 // of labels and of chunks, without rounding
}

const compressedChunkSize, plainChunkSize, labelSize = 80, 32, 16

func (s *Series) chunkHeader() int64 {
	if s.Compressed {
		return compressedChunkSize
	}
	return plainChunkSize
}

func (s *Series) read(d *Decoder) {
	sizer := &d.series
	*sizer = seriesSizer{Decoder: d, series: s}
	s.walk(d.in, sizer)
	tree, nodes := d.tree.Finish()
	tree.add(d.server.dict())
	d.size.Allocated.add(tree)
	d.size.Elements = s.Samples
	d.shared.addSeries(d.key, s.labels)

	labels := d.allocate(max(labelSize*s.Labels, 1))
	switch {
	case !d.hasNewerSeriesLayout():
		const seriesSize, ruleSize = 128, 64
		d.allocate(seriesSize)
		d.size.Reported = pointerSize + (labelSize+2)*s.Labels + sizer.lengths + ruleSize*s.Rules + s.chunkHeader()*s.Chunks + sizer.buffers
	case d.server.since(redis88):
		d.size.Reported += d.allocate(160) + labels + tree.Bytes
	default:
		const dictGuess, nodeGuess = 40, 4 + 30*pointerSize
		header := int64(dictGuess)
		if !d.server.since(redis84) {
			header -= 8 // the rax did not yet count its bytes
		}
		d.size.Reported += d.allocate(160) + labels + header + nodeGuess*nodes
	}
}

func (d *Decoder) hasNewerSeriesLayout() bool { return d.server.since(redis74) || d.in.Version >= 8 }

func (s *seriesSizer) reference(length int64, compressed bool) { s.moduleString(length, compressed) }

func (s *seriesSizer) label(length int64, compressed bool) {
	s.size.Reported += s.moduleString(length, compressed)
	s.lengths += length
	if series := s.series; len(series.labels) < longestLabels {
		series.labels = append(appendStart(series.labels, s.in, longestLabels), 0)
	}
}

func (s *seriesSizer) rule(r rule) {
	ruleSize := int64(64)
	if s.hasNewerSeriesLayout() {
		ruleSize = 80
	}
	s.size.Reported += s.allocate(ruleSize) + s.allocate(r.stateSize)
}

func (s *seriesSizer) chunk(firstMs uint64, size int64) bool {
	bytes := s.allocate(s.series.chunkHeader()) + s.allocate(size)
	s.size.Reported += bytes
	s.series.ChunkBytes += bytes
	s.buffers += size
	s.text = binary.BigEndian.AppendUint64(s.text[:0], firstMs)
	s.tree.Add(s.text)
	return s.Thorough && !s.series.Compressed
}

func (s *seriesSizer) sample(ms uint64, value float64) {
	s.series.compressor.add(ms, value, s.series.ChunkSize)
}
