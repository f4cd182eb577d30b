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
	case !d.isModern():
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

func (d *Decoder) isModern() bool { return d.server.since(redis74) || d.in.Version >= 8 }

func (z *seriesSizer) reference(length int64, compressed bool) { z.moduleString(length, compressed) }

func (z *seriesSizer) label(length int64, compressed bool) {
	z.size.Reported += z.moduleString(length, compressed)
	z.lengths += length
	if s := z.series; len(s.labels) < longestLabels {
		s.labels = append(appendStart(s.labels, z.in, longestLabels), 0)
	}
}

func (z *seriesSizer) rule(r rule) {
	ruleSize := int64(64)
	if z.isModern() {
		ruleSize = 80
	}
	z.size.Reported += z.allocate(ruleSize) + z.allocate(r.stateSize)
}

func (z *seriesSizer) chunk(firstMs uint64, size int64) bool {
	bytes := z.allocate(z.series.chunkHeader()) + z.allocate(size)
	z.size.Reported += bytes
	z.series.ChunkBytes += bytes
	z.buffers += size
	z.text = binary.BigEndian.AppendUint64(z.text[:0], firstMs)
	z.tree.Add(z.text)
	return z.Thorough && !z.series.Compressed
}

func (z *seriesSizer) sample(ms uint64, value float64) {
	z.series.compressor.add(ms, value, z.series.ChunkSize)
}
