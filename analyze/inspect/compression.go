package inspect

import (
	"math"

	"github.com/klauspost/compress/zstd"

	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/parser"
)

// Compression estimates what an application would save by compressing each
// value on its own, and storing it as it is where that saves nothing.
type Compression struct {
	Codec      string `json:"codec"`
	Bytes      int64  `json:"bytes"` // of all values, without field names
	Compressed int64  `json:"compressed_bytes"`
	Saving     int64  `json:"saving_bytes"`
	// Sampled is how many bytes were really compressed. Values shorter than ShortestCompressed never are.
	Sampled int64 `json:"sampled_bytes"`
	// Reach is set if the sample of a string comes from only its first Reach bytes.
	Reach int64 `json:"sampled_from_first_bytes,omitempty"`
}

// ShortestCompressed is the length from which a value is worth a compressor's header.
const ShortestCompressed = 64

const (
	samplePieces = 16       // a long value is sampled in this many places
	valueSample  = 64 << 10 // bytes, of one element
	classSample  = 1 << 20  // bytes, of one size class or of a string
	classValues  = 128
	stringReach  = 16 << 20 // a string in LZF has to be expanded from its start
)

// A valueSampler samples each size class apart, so that a few huge values among many small ones are not missed.
type valueSampler [64]valueClass

type valueClass struct {
	bytes   int64
	skipped int64 // how many more values go by before one is sampled
	sample  *sample
}

func newValueSampler() (v valueSampler) {
	for class := range classOf(ShortestCompressed) {
		v[class].skipped = math.MaxInt64
	}
	return v
}

// skip counts a value unless its bytes are needed, and reports whether it did.
func (c *valueClass) skip(size int64) bool {
	if c.skipped == 0 {
		return false
	}
	c.skipped--
	c.bytes += size
	return true
}

func (v *valueSampler) add(value []byte) {
	size := int64(len(value))
	class := &v[classOf(size)]
	if class.skip(size) {
		return
	}
	if class.sample == nil {
		class.sample = newSample(min(classValues, classSample/min(valueSample, 1<<min(classOf(size), 30))))
	}
	pieces := newPieceSampler(size, valueSample)
	_, _ = pieces.Write(value) // it only ever says that it has had enough
	taken := class.sample.next
	class.sample.take(pieces.taken)
	class.bytes, class.skipped = class.bytes+size, class.sample.next-taken-1
}

func (v *valueSampler) estimate() *Compression {
	c := newEstimate()
	for _, class := range v {
		if class.sample != nil {
			c.add(class.bytes, class.sample.items...)
		} else {
			c.addShort(class.bytes)
		}
	}
	return &c.Compression
}

// A pieceSampler takes evenly spaced pieces of the bytes written to it.
type pieceSampler struct {
	size, piece, written int64
	taken                []byte
}

func newPieceSampler(size, budget int64) *pieceSampler {
	if size <= budget {
		return &pieceSampler{size: size, piece: size}
	}
	return &pieceSampler{size: size, piece: budget / samplePieces}
}

func (s *pieceSampler) Write(p []byte) (int, error) {
	end := s.written + int64(len(p))
	for s.piece > 0 {
		taken := int64(len(s.taken))
		from := taken/s.piece*(s.size-s.piece)/(samplePieces-1) + taken%s.piece
		if taken == min(s.size, samplePieces*s.piece) {
			return len(p), parser.SkipRest
		}
		if from >= end {
			break
		}
		s.taken = append(s.taken, p[from-s.written:min(end, from+s.piece-taken%s.piece)-s.written]...)
	}
	s.written = end
	return len(p), nil
}

func estimateString(size int64, pieces *pieceSampler) *Compression {
	c := newEstimate()
	if size < ShortestCompressed {
		c.addShort(size)
	} else {
		c.add(size, pieces.taken)
	}
	if pieces.size < size {
		c.Reach = pieces.size
	}
	return &c.Compression
}

type estimate struct {
	Compression
	encoder *zstd.Encoder
	frame   []byte
}

func newEstimate() *estimate { return &estimate{Compression: Compression{Codec: "zstd"}} }

// addShort counts bytes of values that are too short to compress.
func (e *estimate) addShort(size int64) { e.Bytes, e.Compressed = e.Bytes+size, e.Compressed+size }

// add counts size bytes that compress as well as the samples do.
func (e *estimate) add(size int64, samples ...[]byte) {
	if e.encoder == nil {
		// These options are valid, which leaves no error.
		e.encoder, _ = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false), zstd.WithWindowSize(classSample),
			zstd.WithAllLitEntropyCompression(true)) // as libzstd does, which halves hex text that has no repeats
	}
	var plain, packed int
	for _, sample := range samples {
		e.frame = e.encoder.EncodeAll(sample, e.frame[:0])
		plain += len(sample)
		packed += min(len(sample), len(e.frame))
	}
	e.Sampled += int64(plain)
	e.Bytes += size
	e.Compressed += arith.Round(float64(size) * float64(packed) / float64(plain))
	e.Saving = e.Bytes - e.Compressed
}
