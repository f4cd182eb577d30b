package module

import (
	"fmt"

	"github.com/rdblens/rdblens/internal/units"
)

// A CountMin is a count-min sketch of RedisBloom: width, depth, total and counters.
type CountMin struct {
	Width int64 `json:"width"`
	Depth int64 `json:"depth"`
}

func (c *CountMin) read(d *Decoder) {
	const header = 32
	c.Width, c.Depth, d.size.Elements = readTotal(d.in), readTotal(d.in), readTotal(d.in)
	counters := d.readBlob()
	d.allocate(header)
	if d.size.Reported = header + counters; !d.server.since(redis86) {
		d.size.Reported = pointerSize + 2*counters // the module measured a pointer, and counters of twice their width
	}
}

const pointerSize = 8

// Facts implements [Value].
func (c *CountMin) Facts() []Fact {
	return []Fact{{"counters", fmt.Sprintf("%s wide, %s deep", units.Count(c.Width), units.Count(c.Depth))}}
}
