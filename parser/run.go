package parser

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"github.com/rdblens/rdblens/internal/records"
)

func init() {
	records.NewRunReader = func(dump any) any {
		run := &runReader{dump: dump.(*Reader), reader: NewReader(nil)}
		run.Keys, run.Bounds = make([]records.Key, 0, records.MaxKeys), make([]uint32, 1, records.MaxKeys+1)
		run.reader.started = true
		if !run.dump.started {
			run.dump.feed.wholeChunks = true
		}
		run.reader.file.refill = func(int) bool {
			run.reader.fail(errCutShort)
			return false
		}
		return run
	}
}

// A runReader reads one run of a dump after another. Only Cut touches the
// dump's own Reader, so all else may overlap with other runReaders.
type runReader struct {
	records.Run
	dump   *Reader
	reader *Reader // of this run

	chunk   *chunk // which holds data
	data    []byte
	base    int64  // offset of data[0]
	before  []byte // the name of the key ahead of the run
	bigName int    // bytes of the names that may be longer than their records
}

// release lets go of the run's bytes.
func (u *runReader) release() {
	if u.chunk != nil {
		u.dump.feed.release(u.chunk)
	}
	if u.chunk = nil; cap(u.before) > chunkSize {
		u.before = nil
	}
}

// Decode expands the names and measures the strings. It drops the keys from
// the first whose name is damaged, and returns the error for that.
func (u *runReader) Decode() (*records.Run, error) {
	u.measureStrings()
	good := u.expandNames()
	if good == len(u.Keys) {
		return &u.Run, nil
	}
	r := u.seek(good, u.Keys[good].NameAt)
	r.readName(&r.keyBuffers[0], "key name")
	r.corrupt("LZF data does not expand to its stated size")
	u.Keys = u.Keys[:good]
	return &u.Run, r.err
}

func (u *runReader) expandNames() (good int) {
	data, bounds := u.data[:cap(u.data)], u.Bounds[:len(u.Keys)+1]
	names, end := slices.Grow(u.Names[:0], len(u.data)+u.bigName+lzfSlack), 0
	names = names[:cap(names)]
	for ; good < len(u.Keys); good++ {
		k := &u.Keys[good]
		if form := &stringForms[data[k.NameAt]]; form.isText {
			// Most lengths are too random to branch on, so a fixed number of bytes is copied.
			from, size := int(k.NameAt)+int(form.head), int(k.ValueAt-k.NameAt)-int(form.head)
			to, text := (*[records.Slack]byte)(names[end:]), (*[records.Slack]byte)(data[from:])
			*(*[32]byte)(to[:]), *(*[32]byte)(to[32:]) = [32]byte(text[:]), [32]byte(text[32:])
			if size > records.Slack {
				copy(names[end:], data[from:k.ValueAt])
			}
			end += size
		} else if size := u.expandName(names[end:], k); size != Absent {
			end += size
		} else {
			break
		}
		bounds[good+1] = uint32(end)
	}
	u.Names, u.Bounds = names[:end], bounds[:good+1]
	return good
}

// expandName returns the length of a name that is not plain text, or Absent if it is damaged.
func (u *runReader) expandName(out []byte, k *records.Key) int {
	r := u.reader
	r.file.buf, r.file.pos = u.data, int(k.NameAt)
	switch head := r.readStringHead(); head.form {
	case intString:
		return len(strconv.AppendInt(out[:0], head.number, 10))
	case plainString:
		return copy(out, u.data[r.file.pos:k.ValueAt])
	default:
		// Given more input than the name has, the decoder keeps to its quick loop.
		used, size := decodeLZF(out, 0, int(head.size), u.data[r.file.pos:cap(u.data)])
		if int64(used) != head.stored || int64(size) != head.size {
			return Absent
		}
		return size
	}
}

// measureStrings does the same work for a text and for an integer, since which comes next cannot be predicted.
func (u *runReader) measureStrings() {
	data := u.data[:cap(u.data)]
	for i := range u.Keys {
		k := &u.Keys[i]
		value := (*[16]byte)(data[k.ValueAt:])
		form, word := &stringForms[value[0]], binary.LittleEndian.Uint64(value[1:])
		if k.Value = records.Unread; Layout(k.Code) != LayoutString || k.Metadata > 0 {
			continue
		}
		if form.size == 0 {
			if _, size := lzfExtent(binary.LittleEndian.Uint64(value[:])); size > longestInt {
				k.Value, k.Length = records.Text, uint32(size)
			}
			continue
		}
		length, isInt, unused := int64(k.End-k.ValueAt)-int64(form.head), int64(form.intMask), form.unusedBits&63
		number := int64(word<<unused) >> unused & isInt
		// A text may still spell an integer if all its bytes but the first look like digits.
		if (word^0x3030303030303030)&0xf0f0f0f0f0f0f000<<unused|uint64(isInt) == 0 || value[0] == 0x40 && value[1] <= longestInt {
			if spelled, ok := parseInt(data[int64(k.End)-length : k.End]); ok {
				number, isInt = spelled, -1
			}
		}
		k.Value = records.Text + records.Value(-isInt-number>>63)
		k.Length = uint32(length + (decimalLength(number)-length)&isInt)
	}
}

// seek readies the run's Reader to read key i from a position.
func (u *runReader) seek(i int, pos uint32) *Reader {
	r := u.reader
	r.file.buf, r.file.pos, r.base, r.err = u.data, int(pos), u.base, nil
	r.entry.DB, r.valuePending, r.lastKey = u.DB, false, u.before
	r.content.start, r.content.head = 0, stringHead{}
	if i > 0 {
		r.lastKey = u.Names[u.Bounds[i-1]:u.Bounds[i]]
	}
	return r
}

// Open returns a Reader and its Entry as they are after NextKey has given key i.
func (u *runReader) Open(i int) (*Reader, *Entry) {
	k := &u.Keys[i]
	r := u.seek(i, k.ValueAt)
	e := &r.entry
	e.Key, e.Offset = u.Names[u.Bounds[i]:u.Bounds[i+1]], u.base+int64(k.Start)
	e.HasExpiry, e.ExpiresMs, e.Idle, e.Freq, e.Metadata = k.HasExpiry, k.ExpiresMs, int64(k.Idle), int(k.Freq), int(k.Metadata)
	r.openKey(k.Code)
	return r, e
}

func notePrefixes(k *records.Key, e *Entry) {
	k.HasExpiry, k.ExpiresMs, k.Freq = e.HasExpiry, e.ExpiresMs, int16(e.Freq)
	k.Idle, k.Metadata = int32(min(e.Idle, math.MaxInt32)), int32(e.Metadata)
}
