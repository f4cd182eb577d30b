package module

import (
	"fmt"

	"github.com/rdblens/rdblens/internal/units"
)

// A TDigest is a sketch of quantiles of RedisBloom:
//
//	compression, min, max, capacity, merged and unmerged centroids, compressions,
//	merged and unmerged weight, then the mean and the weight of each merged centroid
type TDigest struct {
	Compression float64 `json:"compression"`
	Centroids   int64   `json:"centroids"`
	Capacity    int64   `json:"capacity"`
}

func (t *TDigest) read(d *Decoder) {
	const header = 80
	in := d.in
	t.Compression = finite(in.Double())
	in.Skip(2)
	t.Capacity, t.Centroids = readCount(in), readCount(in)
	in.Skip(2)
	d.size.Elements = int64(min(max(finite(in.Double()+in.Double()), 0), largestTotal))
	in.Skip(2 * t.Centroids)
	if d.size.Reported = header + 16*t.Capacity; !d.server.since(redis86) {
		d.size.Reported += pointerSize - header
	}
	if d.server.since(redis74) { // earlier modules take it from the C library, outside used_memory
		d.allocate(header)
		d.allocate(8 * t.Capacity)
		d.allocate(8 * t.Capacity)
	}
}

// Facts implements [Value].
func (t *TDigest) Facts() []Fact {
	return []Fact{{"centroids", fmt.Sprintf("%s, with room for %s at a compression of %g",
		units.Count(t.Centroids), units.Count(t.Capacity), t.Compression)}}
}
