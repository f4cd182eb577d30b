package savings

import (
	"math"

	"github.com/rdblens/rdblens/analyze/redisconf"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/parser"
)

// A change is all that some steps do to one key. The zero value is none.
type change struct {
	limits       *redisconf.Limits // on packed values, if raised
	bucket       *bucketing
	fields       map[string]string // shorter names
	cut          int               // bytes of the key's name
	codec        codec
	compressList bool
	dedupe       bool
	rebuild      bool
	trim, delete bool
}

// An outcome is what a key takes: bytes of its own, and entries in the key table and the table of deadlines.
type outcome struct{ bytes, keys, withTTL float64 }

// outcome applies the memory model to a key with a change.
func (p *pricer) outcome(k *key, c *change) outcome {
	o := p.outcomeOfValue(k, c)
	o.bytes += o.keys * p.nameIndexBytes(k, c.cut)
	return o
}

func (p *pricer) outcomeOfValue(k *key, c *change) outcome {
	switch {
	case c.delete:
		return outcome{}
	case c.bucket != nil:
		return outcome{bytes: c.bucket.bytesPerKey, keys: 1 / c.bucket.fill}
	}
	o := outcome{keys: 1}
	if k.HasExpiry {
		o.withTTL = 1
	}
	sizer, e := k.shard.sizers[onLoaded], k.entry(k.nameLen-c.cut)
	if k.Type != parser.TypeString {
		o.bytes = float64(p.collectionSize(k, c) - keySize(sizer, k.entry(k.nameLen)) + keySize(sizer, e))
		return o
	}
	length := k.Elements
	if c.codec != uncompressed {
		length = int64(k.frames[c.codec-1][0])
	}
	switch {
	case !c.dedupe:
		o.bytes = float64(k.stringSize(sizer, e, length))
	case p.hasLaterCopy(k):
		o.bytes = float64(stringSize(sizer, e, referenceBytes))
	default: // the last key with a value pays for the one copy
		shared := k.entry(referenceBytes)
		shared.HasExpiry = false
		o.bytes, o.keys = float64(stringSize(sizer, e, referenceBytes)+stringSize(sizer, shared, length)), 2
	}
	return o
}

func stringSize(sizer *memory.Sizer, e parser.Entry, length int64) int64 {
	var size memory.Size
	e.Type, e.Elements = parser.TypeString, length
	sizer.Finish(&e, &size)
	return size.Allocated
}

// keySize is the size of a key with a value that costs the same on every release and under every name.
func keySize(sizer *memory.Sizer, e parser.Entry) int64 { return stringSize(sizer, e, 1000) }

func (k *key) stringSize(sizer *memory.Sizer, e parser.Entry, length int64) int64 {
	e.IsInt, e.Int = k.Encoding == summary.EncodingInt, k.number
	return stringSize(sizer, e, length)
}

// sizeOn returns the size of a key as it is, on one of its shard's models.
func (p *pricer) sizeOn(k *key, model int) int64 {
	switch {
	case k.Type == parser.TypeString:
		return k.stringSize(k.shard.sizers[model], k.entry(k.nameLen), k.Elements)
	case k.sizes == nil && model < onUpgrades:
		return k.Allocated
	case k.sizes == nil:
		e := k.entry(k.nameLen)
		return k.Allocated - keySize(k.shard.sizers[onLoaded], e) + keySize(k.shard.sizers[model], e)
	case model != onLive && k.packing != nil && memory.Packs(k.packing, &p.limits): // later keys proved limits under which this one is packed
		return k.sizes[onLoaded] - k.packing.AllocatedSaving
	}
	return k.sizes[model]
}

func (p *pricer) collectionSize(k *key, c *change) int64 {
	size, limits := k.loaded, &p.limits
	switch {
	case c.limits != nil:
		if limits = c.limits; k.packing != nil && memory.Packs(k.packing, limits) {
			size = k.sizes[onLoaded] - k.packing.AllocatedSaving
		}
	case c.compressList:
		size = k.sizes[onCompressedLists]
	case c.rebuild:
		size -= k.rebuild.bytes
	case c.trim:
		size -= k.acknowledged
	}
	if c.codec == uncompressed && c.fields == nil {
		return size
	}
	if k.keptElements == k.Elements {
		rewritten, _, _ := k.rewrite(p.sizerUnder(k.shard.models, limits), c, 0, math.MaxInt64)
		return min(size, rewritten)
	}
	// The other short elements are like the kept ones, and so are the other long ones.
	unpacked := p.sizerUnder(k.shard.models, &redisconf.Limits{})
	if k.longElements == 0 { // the key's own size is then a better scale than their number
		before, _, _ := k.rewrite(unpacked, &change{}, 0, math.MaxInt64)
		after, _, _ := k.rewrite(unpacked, c, 0, math.MaxInt64)
		return min(size, arith.Round(float64(k.loaded)*float64(after)/float64(before)))
	}
	saving := func(shortest, longest int64) (bytes, elements, length float64) {
		before, _, _ := k.rewrite(unpacked, &change{}, shortest, longest)
		after, count, sum := k.rewrite(unpacked, c, shortest, longest)
		return float64(before - after), float64(max(count, 1)), float64(max(sum, 1))
	}
	onShort, keptShort, _ := saving(0, longElement-1)
	onLong, _, keptLong := saving(longElement, math.MaxInt64)
	return min(size, max(k.loaded-arith.Round(onShort*float64(k.Elements-k.longElements)/keptShort+onLong*float64(k.longBytes)/keptLong), 0))
}

// rewrite sizes a hash or list of the kept elements whose payloads have some lengths,
// with a change to each. It also returns their number, and the sum of those lengths.
func (k *key) rewrite(sizer *memory.Sizer, c *change, shortest, longest int64) (bytes, count, sum int64) {
	e := k.entry(k.nameLen)
	if e.Elements, e.Layout = k.keptElements, parser.LayoutHashTable; k.Type == parser.TypeList {
		e.Layout = parser.LayoutListTable
	}
	visitor, i := sizer.Begin(&e), -1
	visitor.Table(k.Elements)
	for element := range k.elements() {
		payload := payloadOf(k.Type, element)
		if i++; payload.Len < shortest || payload.Len > longest {
			continue
		}
		count, sum = count+1, sum+payload.Len
		if short, ok := c.fields[string(element.Name.Bytes)]; ok {
			element.Name.Len = int64(len(short))
		}
		if c.codec != uncompressed {
			payload.Len = int64(k.frames[c.codec-1][i])
		}
		visitor.Element(element)
	}
	var size memory.Size
	sizer.Finish(&e, &size)
	return size.Allocated, count, sum
}

// blankName stands in for any name, since the model asks only for its length.
var blankName = make([]byte, 64<<10)

// entry returns the key as the model sees it, with a name of some length and no value.
func (k *key) entry(nameLen int) parser.Entry {
	return parser.Entry{Key: lists.Head(blankName, nameLen), Type: k.Type, HasExpiry: k.HasExpiry, Idle: int64(k.Idle), Freq: int(k.Freq)}
}
