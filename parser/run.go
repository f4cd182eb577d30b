package parser

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/records"
)

func init() {
	records.NewRunReader = func(dump any) any {
		run := &runReader{dump: dump.(*Reader), reader: NewReader(nil)}
		run.Keys, run.Bounds = make([]records.Key, 0, records.MaxKeys), make([]uint32, 1, records.MaxKeys+1)
		run.reader.started = true
		if !run.dump.started {
			run.dump.feed.wholeChunks, run.dump.gaveRun = true, true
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

	integers, odd [records.MaxKeys]uint16 // for measureTexts
}

// release lets go of the run's bytes.
func (u *runReader) release() {
	if u.chunk != nil {
		u.dump.feed.release(u.chunk)
	}
	if u.chunk = nil; cap(u.before) > maxCarried {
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
	keys, bounds := u.Keys, u.Bounds[:len(u.Keys)+1]
	names := slices.Grow(u.Names[:0], int(keys[len(keys)-1].End-keys[0].Start)+u.bigName+lzfSlack)
	names = names[:cap(names)]
	for ; ; good++ {
		if good += copyNames(names, bounds[good:], keys[good:], u.data[:cap(u.data)]); good == len(keys) {
			break
		}
		size := u.expandName(names[bounds[good]:], &keys[good])
		if size == Absent {
			break
		}
		bounds[good+1] = bounds[good] + uint32(size)
	}
	u.Names, u.Bounds = names[:bounds[good]], bounds[:good+1]
	return good
}

// copyNames copies names to names[bounds[0]:] for as long as they are plain text, and returns how many.
func copyNames(names []byte, bounds []uint32, keys []records.Key, data []byte) int {
	const step = records.Slack // lengths are too random to branch on, so most names take one step
	end, bounds, names, data := uint(bounds[0]), bounds[1:][:len(keys)], slices.Clip(names), slices.Clip(data)
	for i := range keys {
		from, stop := uint(keys[i].NameAt), uint(keys[i].ValueAt)
		first := uint(data[from])
		if first >= 0x80 {
			return i
		}
		from += 1 + first>>6
		for {
			to, text := (*[step]byte)(names[end:end+step]), (*[step]byte)(data[from:from+step])
			*(*[16]byte)(to[0:]), *(*[16]byte)(to[16:]) = [16]byte(text[0:]), [16]byte(text[16:])
			*(*[16]byte)(to[32:]), *(*[16]byte)(to[48:]) = [16]byte(text[32:]), [16]byte(text[48:])
			if stop-from <= step {
				break
			}
			from, end = from+step, end+step
		}
		end += stop - from
		bounds[i] = uint32(end)
	}
	return len(keys)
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

func (u *runReader) measureStrings() {
	data := u.data[:cap(u.data)]
	integers, odd := measureTexts(u.Keys, data, &u.integers, &u.odd)
	for _, i := range integers {
		k := &u.Keys[i]
		value := (*[16]byte)(data[k.ValueAt : uint(k.ValueAt)+16])
		unused := stringForms[value[0]].unusedBits & 63
		number := int64(binary.LittleEndian.Uint64(value[1:])<<unused) >> unused
		k.Value, k.Length = records.Integer+records.Value(uint64(number)>>63), uint32(decimalLength(number))
	}
	for _, i := range odd {
		k := &u.Keys[i]
		if form := &stringForms[data[k.ValueAt]]; form.size != 0 {
			if number, isInt := parseInt(data[k.End-k.Length : k.End]); isInt {
				k.Value = records.Integer + records.Value(uint64(number)>>63)
			}
		} else if _, size := lzfExtent(binary.LittleEndian.Uint64(data[k.ValueAt:])); size > longestInt {
			k.Length = uint32(size)
		} else {
			k.Value = records.Unread
		}
	}
}

// measureTexts takes every string for a plain text, since which form comes next
// cannot be predicted. It lists the integers, and the others for which that may be wrong.
func measureTexts(keys []records.Key, data []byte, integers, odd *[records.MaxKeys]uint16) (_, _ []uint16) {
	var integerCount, oddCount uint
	for i := range keys {
		k := &keys[i]
		value := (*[16]byte)(data[k.ValueAt : uint(k.ValueAt)+16])
		form, isString := &stringForms[value[0]], uint(arith.OneIf(int32(k.Code)|k.Metadata == int32(LayoutString)))
		k.Value, k.Length = records.Text*records.Value(isString), k.End-k.ValueAt-uint32(form.head)
		integers[integerCount%records.MaxKeys], odd[oddCount%records.MaxKeys] = uint16(i), uint16(i)
		integerCount += uint(form.isInteger) & isString
		oddCount += uint(arith.OneIf(binary.LittleEndian.Uint64(value[1:])&form.oddMask == form.oddBits)) & isString
	}
	return integers[:integerCount], odd[:oddCount]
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
