package savings

import (
	"iter"
	"math"
	"math/bits"

	"github.com/klauspost/compress/zstd"

	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/parser"
)

// A codec is how payloads are compressed.
type codec uint8

const (
	uncompressed codec = iota
	zstdAlone
	zstdWithDictionary
)

const dictionaryBytes = 32 << 10

// payloads yields a string, or the value of each kept element, and whether it is long enough to compress.
func (k *key) payloads() iter.Seq2[*parser.Text, bool] {
	return func(yield func(*parser.Text, bool) bool) {
		if k.Type == parser.TypeString {
			yield(&parser.Text{Len: k.Elements, Bytes: k.data}, len(k.data) > 0)
		}
		for e := range k.elements() {
			if text := payloadOf(k.Type, e); !yield(text, len(text.Bytes) >= shortestElement) {
				return
			}
		}
	}
}

// trained is a dictionary, and how many of some keys it has not seen.
type trained struct {
	dictionary []byte
	unseen     int
}

// A lengthClass holds how far the payloads of about one length shrank. Once
// enough have been compressed, each further one shrinks as one of those did.
type lengthClass struct {
	ratios      []float64
	bytes, next int
}

// measureFrames sets the length that each payload of the keys has under a codec.
func measureFrames(keys []*key, c codec, with *trained) {
	mostValues, mostBytes := 2048, 2<<20
	options := []zstd.EOption{
		zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false), zstd.WithSingleSegment(true), zstd.WithWindowSize(2 * keptBytes),
		zstd.WithAllLitEntropyCompression(true), // as libzstd does, which halves hex text that has no repeats
	}
	if with != nil {
		mostValues, mostBytes, options = 256, 256<<10, append(options, zstd.WithEncoderDict(with.dictionary))
	}
	encoder, err := zstd.NewWriter(nil, options...)
	var classes [64]lengthClass
	var frame []byte
	for position, k := range keys {
		frames := make([]int32, 0, max(k.keptElements, 1))
		for text, long := range k.payloads() {
			length := float64(min(text.Len, math.MaxInt32))
			if with != nil {
				length = float64(k.frames[zstdAlone-1][len(frames)])
			}
			switch class := &classes[bits.Len64(uint64(text.Len))]; {
			case text.Len >= longElement && text.Bytes == nil: // too long to read, but zstd does no worse than the dump
				length = min(length, float64(k.Disk))
			case !long || err != nil:
			case len(class.ratios) < mostValues && class.bytes < mostBytes && (with == nil || position < with.unseen):
				frame = encoder.EncodeAll(text.Bytes, frame[:0])
				ratio := min(float64(len(frame))*float64(text.Len)/float64(len(text.Bytes))/length, 1)
				class.ratios, class.bytes, length = append(class.ratios, ratio), class.bytes+len(text.Bytes), length*ratio
			case len(class.ratios) > 0:
				length *= class.ratios[class.next%len(class.ratios)]
				class.next++
			}
			frames = append(frames, int32(arith.Round(length)))
		}
		k.frames[c-1] = frames
	}
}

// train makes a dictionary from some of the keys, or nil if there are too few to tell what one would give.
func train(keys []*key) (dictionary []byte, others, trainers []*key) {
	const fewestKeys, longestSample = 64, 4 << 10
	if len(keys) < fewestKeys {
		return nil, nil, nil
	}
	options := zstd.BuildDictOptions{ID: 1 << 15, Offsets: [3]int{1, 4, 8}, Level: zstd.SpeedDefault}
	contents := 0
	for i, k := range keys {
		if i%2 == 0 || contents >= dictionaryBytes {
			others = append(others, k)
			continue
		}
		trainers = append(trainers, k)
		for text, long := range k.payloads() {
			// One part in four is for the statistics of what the history does not hold.
			switch sample := lists.Head(text.Bytes, longestSample); {
			case !long:
			case len(options.History) < dictionaryBytes && len(trainers)%4 != 0:
				options.History = append(options.History, lists.Head(sample, dictionaryBytes-len(options.History))...)
			case contents < dictionaryBytes:
				options.Contents, contents = append(options.Contents, sample), contents+len(sample)
			}
		}
	}
	return buildDictionary(options), others, trainers
}

func buildDictionary(options zstd.BuildDictOptions) []byte {
	defer func() { _ = recover() }() // the builder panics on samples that leave it no literals
	dictionary, _ := zstd.BuildDict(options)
	return dictionary
}
