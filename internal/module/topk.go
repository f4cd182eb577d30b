package module

import (
	"fmt"

	"github.com/rdblens/rdblens/internal/units"
)

// A TopK is a list of heavy hitters of RedisBloom: k, width, depth, decay, buckets, heap, and k items that end in NUL.
type TopK struct {
	K     int64   `json:"k"`
	Width int64   `json:"width"`
	Depth int64   `json:"depth"`
	Decay float64 `json:"decay"`
}

func (t *TopK) read(d *Decoder) {
	const header, entrySize, countAt = 2088, 24, 16
	in := d.in
	t.K, t.Width, t.Depth, t.Decay = readCount(in), readCount(in), readCount(in), finite(in.Double())
	d.allocate(header)
	d.size.Reported = header + d.readBlob() + d.readBlob()
	heap := cursor{in: in}
	for i := int64(0); i < t.K && in.OK(); i++ {
		if heap.skip(countAt); heap.littleEndian(4) != 0 {
			d.size.Elements++
		}
		heap.skip(entrySize - countAt - 4)
	}
	for i := int64(0); i < t.K && in.OK(); i++ {
		if size, _ := in.OpenString(); size > 1 {
			d.allocate(size)
		}
	}
}

// Facts implements [Value].
func (t *TopK) Facts() []Fact {
	return []Fact{
		{"keeps", "the top " + units.Count(t.K)},
		{"counters", fmt.Sprintf("%s wide, %s deep, with a decay of %g", units.Count(t.Width), units.Count(t.Depth), t.Decay)},
	}
}
