package savings

import (
	"io"
	"strconv"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/internal/records"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/parser"
)

const (
	// The longest elements whose bytes are read. The parser holds each whole, and every worker may be
	// rereading a value, whereas only one at a time watches one.
	longestReread, longestWatched = 1 << 20, 16 << 20

	keptOfEach = keptBytes / 4 // element
	// From this length, elements are kept apart from the first ones, since a few may hold most of a key's bytes.
	longElement = 16 << 10
	// mostExpansion bounds what is kept of a value by its size in the dump, and so what one batch can offer.
	mostExpansion = 8
)

// A valueReader is the visitor that keeps the value of a sampled key.
type valueReader struct {
	parser.NopVisitor
	sizers []*memory.Sizer
	model  *memory.Model
	// configured is set if a configuration was given, whose limits a packed value may be past.
	configured bool

	typ                     parser.Type
	layout                  parser.Layout
	sized                   []int            // the sizers that see the value
	visitors                []parser.Visitor // of its next reading
	data                    []byte
	detail                  parser.Detail
	keptLong                int // of the bytes of data, which have room of their own
	longElements, longBytes int64
	room                    int // for data
	elements                int64
	stream                  streamReader
	module                  moduleReader
	hasher                  hasher
}

// read reads the value of key i of a batch again, unless it was watched.
// Damage inside a block, which sizing does not see, just ends what is kept.
func (v *valueReader) read(b *scan.Batch, i int) {
	r, e, ok := b.Reread(i)
	if !ok {
		return
	}
	v.room, v.detail = int(min(mostExpansion*b.Keys[i].Disk+4<<10, keptBytes)), longestReread
	others := v.begin(e, b.Keys[i].Details().Backlog.Groups > 0)
	if _ = r.ReadValue(v.visitors...); others { // by themselves, most need only the lengths of elements
		r, e, _ = b.Reread(i)
		v.visitors = v.visitors[:0]
		v.sizeOnOthers(e)
		_ = r.ReadValue(v.visitors...)
	}
}

// watch returns the visitors for a value that goes by only once.
func (v *valueReader) watch(e *parser.Entry) []parser.Visitor {
	if v.room, v.detail = keptBytes, longestWatched; v.begin(e, true) {
		v.sizeOnOthers(e)
	} else if e.Type == parser.TypeString {
		v.visitors = append(v.visitors, &v.hasher)
	}
	return v.visitors
}

// begin reports whether the value may have another size on another server.
func (v *valueReader) begin(e *parser.Entry, mayHaveGroups bool) (differs bool) {
	v.keptLong, v.longElements, v.longBytes = 0, 0, 0
	v.typ, v.layout, v.data, v.elements, v.sized = e.Type, e.Layout, v.data[:0], 0, v.sized[:0]
	v.module.found, v.visitors = rebuild{}, v.visitors[:0]
	switch v.stream.begin(v.model, e); {
	case e.Type == parser.TypeString, e.Type == parser.TypeList, e.Type == parser.TypeHash && !e.Layout.HasFieldTTLs():
		v.visitors = append(v.visitors, v)
	case e.Type == parser.TypeStream && mayHaveGroups:
		v.visitors = append(v.visitors, &v.stream)
	case e.Type == parser.TypeModule:
		v.visitors = append(v.visitors, v.module.begin(v.model))
	}
	switch e.Layout {
	case parser.LayoutHashListpack, parser.LayoutZSetListpack, parser.LayoutSetListpack, parser.LayoutSetIntset:
		if !v.configured {
			return false
		}
	}
	if e.Type == parser.TypeString || e.Type == parser.TypeModule {
		return false
	}
	v.size(e, onLoaded, 0)
	return true
}

func (v *valueReader) sizeOnOthers(e *parser.Entry) {
	for model := onLoaded + 1; model < len(v.sizers); model++ {
		if model != onCompressedLists || e.Type == parser.TypeList {
			v.size(e, model, 1<<62)
		}
	}
}

// size has one model see the value, as if it were at an offset in the dump. At 0 a Sizer also works out
// the exact size that a table would have if packed; far from the start it skips that, and is quicker.
func (v *valueReader) size(e *parser.Entry, model int, offset int64) {
	moved := *e
	moved.Offset, v.sized = offset, append(v.sized, model)
	v.visitors = append(v.visitors, v.sizers[model].Begin(&moved))
}

// finish gives a key the value that has been read.
func (v *valueReader) finish(k *key) {
	e := k.entry(k.nameLen)
	e.Layout, e.Elements = v.layout, k.Elements
	k.data, k.keptElements, k.acknowledged = append([]byte(nil), v.data...), v.elements, v.stream.acknowledged()
	k.longElements, k.longBytes = v.longElements, v.longBytes
	k.firstKept, k.rebuild = v.stream.firstKept, v.module.found
	if k.Encoding == summary.EncodingInt {
		k.number, _ = strconv.ParseInt(string(k.data), 10, 64)
	}
	if len(v.sized) > 0 {
		k.sizes = make([]int64, len(v.sizers))
	}
	var size memory.Size
	for _, i := range v.sized {
		v.sizers[i].Finish(&e, &size)
		if k.sizes[i] = size.Allocated; i == onLoaded && size.Packing.AllocatedSaving > 0 {
			k.packing = new(size.Packing)
		}
	}
}

func (v *valueReader) String(int64) io.Writer { return v }

func (v *valueReader) Write(piece []byte) (int, error) {
	if v.data = append(v.data, lists.Head(piece, v.room-len(v.data))...); v.full() {
		return len(piece), parser.SkipRest
	}
	return len(piece), nil
}

func (v *valueReader) full() bool { return len(v.data)-v.keptLong >= v.room }

func (v *valueReader) Table(int64) parser.Detail { return v.detail }

func (v *valueReader) Block(block *parser.Block) parser.Detail {
	if v.full() && block.Size < longElement {
		return parser.NoElements
	}
	return v.detail
}

func (v *valueReader) Element(e *parser.Element) {
	payload, start := payloadOf(v.typ, e), len(v.data)
	long := payload.Len >= longElement
	if long {
		v.longElements, v.longBytes = v.longElements+1, v.longBytes+payload.Len
	}
	if long && v.keptLong >= v.room || !long && v.full() {
		return
	}
	if v.data = appendText(v.data, &e.Name, v.detail); v.typ == parser.TypeHash {
		v.data = appendText(v.data, &e.Value, v.detail)
	}
	if v.elements++; long {
		v.keptLong += len(v.data) - start
	}
}

// Batch passes over short elements once there is no room for them.
func (v *valueReader) Batch(batch records.Elements[parser.Visitor, parser.Text]) {
	for i := 0; i < batch.Len() && !v.full(); i++ {
		batch.Visit(i, v)
	}
}
