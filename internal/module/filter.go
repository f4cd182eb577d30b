package module

import (
	"fmt"

	"github.com/rdblens/rdblens/internal/units"
)

const bloomType = "MBbloom--"

// A Filter is a Bloom or cuckoo filter of RedisBloom. When it fills, it adds a larger layer.
type Filter struct {
	Cuckoo    bool    `json:"cuckoo"`
	Items     int64   `json:"items"`
	Capacity  int64   `json:"capacity"` // of all layers
	Layers    int64   `json:"layers"`
	ErrorRate float64 `json:"error_rate,omitempty"` // of a Bloom filter's first layer
	Bytes     int64   `json:"table_bytes"`          // of all layers

	allocated int64 // for those
}

func (f *Filter) read(d *Decoder) {
	*f = Filter{Cuckoo: d.in.Type != bloomType}
	header, layer := int64(32), int64(64) // SBChain, SBLink
	if f.Cuckoo {
		header, layer = 40, 16 // CuckooFilter, SubCF
		f.readCuckoo(d)
	} else {
		f.readBloom(d)
	}
	d.allocate(header)
	d.allocate(layer * f.Layers)
	d.size.Reported, d.size.Elements = header+layer*f.Layers+f.Bytes, f.Items
}

// A Bloom filter is its items, layers, options (from version 2) and growth (from 4), then for each layer:
//
//	capacity, error rate, hashes, bits for each item, bits, log2 of those, bitmap, items
func (f *Filter) readBloom(d *Decoder) {
	in := d.in
	f.Items, f.Layers = readTotal(in), readCount(in)
	in.Skip(int64(in.Version / 2))
	for i := int64(0); i < f.Layers && in.OK(); i++ {
		f.Capacity = min(f.Capacity+readTotal(in), largestTotal)
		if rate := finite(in.Double()); i == 0 {
			f.ErrorRate = rate
		}
		in.Skip(4)
		f.readTable(d)
		in.Skip(1)
	}
}

// A cuckoo filter is its layers, buckets, items, deletions, bucket size, iterations
// and expansion, then each layer's buckets and table, which has a byte for each slot.
func (f *Filter) readCuckoo(d *Decoder) {
	in := d.in
	f.Layers = readCount(in)
	in.Skip(1)
	f.Items = readTotal(in)
	in.Skip(4)
	for i := int64(0); i < f.Layers && in.OK(); i++ {
		in.Skip(1)
		f.readTable(d)
	}
	f.Capacity = f.Bytes
}

func (f *Filter) readTable(d *Decoder) {
	size := d.readBlob()
	f.Bytes, f.allocated = f.Bytes+size, f.allocated+d.server.block(size).Bytes
}

// Facts implements [Value].
func (f *Filter) Facts() []Fact {
	facts := []Fact{
		{"fill", fmt.Sprintf("%s of a capacity of %s (%s)", units.Count(f.Items), units.Count(f.Capacity), units.Percent(f.Items, f.Capacity))},
		{"layers", fmt.Sprintf("%s, of %s in all", units.Count(f.Layers), units.Size(f.Bytes))},
	}
	if !f.Cuckoo {
		facts = append(facts, Fact{"error rate", fmt.Sprintf("%g in the first layer, once full", f.ErrorRate)})
	}
	return facts
}
