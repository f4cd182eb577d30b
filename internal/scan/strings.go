package scan

import (
	"math"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/records"
	"github.com/rdblens/rdblens/parser"
)

// A stringSizer sizes the strings of a run without the parser, by what decoding has found of them.
type stringSizer struct {
	known  [1 << stringBits]sizedString
	unread [BatchKeys]uint16
	entry  parser.Entry
}

// A sizedString is the size of the strings that have one form: the same lengths,
// and alike in all else that the model asks of a key. Looking it up is quicker
// than the model's branches, which cannot be predicted.
type sizedString struct {
	form                       uint64
	memory, allocated, padding int32
	encoding                   summary.Encoding
}

const stringBits = 13

func formOf(k *records.Key, nameLen int) uint64 {
	hasUse := uint64(uint32(k.Idle&int32(k.Freq)) >> 31)
	return 1<<63 | uint64(nameLen)<<36 | uint64(k.Length)<<4 | uint64(k.Value)<<2 | hasUse<<1 | uint64(arith.OneIf(k.HasExpiry))
}

func (s *stringSizer) slot(form uint64) *sizedString {
	return &s.known[form*0x9e3779b97f4a7c15>>(64-stringBits)]
}

// fill fills in the strings, and returns the positions of all other keys.
func (s *stringSizer) fill(keys []summary.Key, run *records.Run, kr *keyReader) (unread []uint16) {
	unknown := s.fillKnown(keys, run, kr.hits)
	unread = unknown[:0]
	for _, i := range unknown {
		k, record, e, size := &keys[i], &run.Keys[i], &s.entry, &kr.size
		if record.Value == records.Unread {
			unread = append(unread, i)
			continue
		}
		e.Key, e.Elements, e.HasExpiry, e.Idle, e.Freq = k.Name, k.Elements, k.HasExpiry, int64(k.Idle), int(k.Freq)
		// Any integer of the same sign and length has the same size.
		if e.IsInt, e.Int = record.Value != records.Text, -1; record.Value == records.Integer {
			e.Int = int64(math.Pow10(int(record.Length) - 1))
		}
		kr.sizer.Finish(e, size)
		k.Memory, k.Allocated, k.Padding, k.Encoding = size.Memory, size.Allocated, int32(size.Padding), size.Encoding
		form := formOf(record, len(k.Name))
		known := s.slot(form)
		known.form, known.memory, known.allocated, known.padding, known.encoding = form, int32(k.Memory), int32(k.Allocated), k.Padding, k.Encoding
	}
	return unread
}

// fillKnown takes every key for a string of a known form, and returns the positions of those that are not.
func (s *stringSizer) fillKnown(keys []summary.Key, run *records.Run, hits *[256]int32) []uint16 {
	names, bounds, db, unknown := run.Names, run.Bounds[:len(keys)+1], int32(run.DB), s.unread[:len(keys)]
	if len(keys) > ManyKeys {
		lists.Prefetch(s.known[:])
	}
	for i := range run.Keys[:len(keys)] {
		k, record := &keys[i], &run.Keys[i]
		k.Name = names[bounds[i]:bounds[i+1]]
		k.DB, k.Type, k.Extra = db, parser.TypeString, nil
		k.Disk, k.Elements, k.Largest = int64(record.End-record.Start), int64(record.Length), summary.Absent
		k.HasExpiry, k.ExpiresMs = record.HasExpiry, record.ExpiresMs
		k.Idle, k.Freq, k.Hits = record.Idle, record.Freq, hits[uint8(max(record.Freq, 0))]
		form := formOf(record, len(k.Name))
		known := s.slot(form)
		k.Memory, k.Allocated, k.Padding = int64(known.memory), int64(known.allocated), known.padding
		k.Encoding, k.Rough, k.FieldTTLs = known.encoding, false, false
		unknown[i] = uint16(arith.OneIf(known.form != form))
	}
	return lists.Marked(unknown)
}
