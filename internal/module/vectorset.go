package module

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/rdblens/rdblens/internal/units"
)

// A VectorSet is a graph of vectors, built into Redis 8:
//
//	dimension, elements, quantization and M, flags, [input dimension, matrix]
//	each element: name, [attributes], vector, number of integers, id, top layer and version,
//	              for each layer its links, capacity, the links and [the worst], then norm and range
type VectorSet struct {
	Dimension      int64  `json:"dimension"`
	InputDimension int64  `json:"input_dimension,omitempty"` // if vectors are reduced as they are added
	Quantization   string `json:"quantization"`              // as VINFO names it
	M              int64  `json:"m"`
	Vectors        int64  `json:"vectors"`
	Links          int64  `json:"links"`
	Layers         int64  `json:"layers"`
	WithAttributes int64  `json:"with_attributes"`
	// What is allocated for each part.
	VectorBytes    int64 `json:"vector_bytes"`
	LinkBytes      int64 `json:"link_bytes"`
	AttributeBytes int64 `json:"attribute_bytes"`

	names nameSample
}

var quantizations = [...]string{"f32", "int8", "bin"}

const (
	vectorSetType            = "vectorset"
	hasMatrix, hasAttributes = 1, 2 // flags

	vectorSetSize, graphSize = 96, 1688
	nodeSize, layerSize      = 312, 24
	nodeValueSize            = 16
	scannedNodes             = 20 // MEMORY USAGE goes by the last that were loaded
)

func (v *VectorSet) read(d *Decoder) {
	const defaultM = 16
	in := d.in
	*v = VectorSet{Dimension: readCount(in), Vectors: readCount(in), names: v.names}
	config, flags := readCount(in), readCount(in)
	if config&0xff >= int64(len(quantizations)) || flags > hasMatrix|hasAttributes {
		in.Reject()
		return
	}
	v.Quantization, v.M = quantizations[config&0xff], cmp.Or(config>>8&0xffff, defaultM)
	d.allocate(vectorSetSize)
	d.allocate(graphSize)
	d.size.Reported, d.size.Elements = vectorSetSize+graphSize, v.Vectors
	if flags&hasMatrix != 0 {
		v.InputDimension = readCount(in)
		d.size.Reported += d.readBlob()
	}

	var vector, capacity int64
	var scanned struct{ names, attributes, withAttributes int64 }
	for left := v.Vectors; left > 0 && in.OK(); left-- {
		name, attributes := d.moduleString(in.OpenString()), int64(0)
		v.names.add(d)
		if flags&hasAttributes != 0 {
			if length, compressed := in.OpenString(); length > 0 {
				attributes = d.moduleString(length, compressed)
				v.WithAttributes, v.AttributeBytes = v.WithAttributes+1, v.AttributeBytes+attributes
			}
		}
		if left <= scannedNodes {
			scanned.names += name
			scanned.attributes += attributes
			scanned.withAttributes += min(attributes, 1)
		}
		vector, _ = in.OpenString()
		v.VectorBytes += d.allocate(vector)
		capacity = v.readNode(d)
	}
	d.size.Allocated.add(d.server.dict())
	d.size.Allocated.add(v.names.finish(d.tree))
	if n := v.Vectors; n > 0 {
		const dictGuess, attributesGuess = 16, 64
		attributes := int64(attributesGuess)
		if scanned.withAttributes > 0 {
			attributes = scanned.attributes / scanned.withAttributes
		}
		d.size.Reported += n*(nodeSize+layerSize*4/3+dictGuess+vector+pointerSize*capacity+scanned.names/min(n, scannedNodes)) +
			pointerSize*(capacity/2)*n/3 + v.WithAttributes*attributes
	}
}

// readNode reads an element's integers, and returns the capacity of its lowest layer.
func (v *VectorSet) readNode(d *Decoder) (lowest int64) {
	const newestVersion, mostLinks = 1, 4 * 4096
	in := d.in
	left := readCount(in) - 2
	in.Skip(1)
	head := readCount(in)
	layers, version := head&0xff+1, head>>24
	for layer := int64(0); layer < layers && in.OK(); layer++ {
		links, capacity := readCount(in), max(readCount(in), v.M)
		if layer == 0 {
			capacity = max(capacity, 2*v.M)
			lowest = capacity
		}
		in.Skip(links + version)
		left -= 2 + links + version
		v.Links += links
		v.LinkBytes += d.allocate(pointerSize * capacity)
	}
	if in.Skip(left); left < 0 || version > newestVersion || lowest > mostLinks {
		in.Reject()
	}
	v.Layers = max(v.Layers, layers)
	d.allocate(nodeSize + layerSize*layers)
	d.allocate(nodeValueSize)
	return lowest
}

// Facts implements [Value].
func (v *VectorSet) Facts() []Fact {
	dimension := units.Count(v.Dimension)
	if v.InputDimension > 0 {
		dimension += ", reduced from " + units.Count(v.InputDimension)
	}
	facts := []Fact{
		{"dimension", dimension},
		{"quantization", fmt.Sprintf("%s: %s of vectors", v.Quantization, units.Size(v.VectorBytes))},
		{"links", fmt.Sprintf("%.1f for each vector, with M %d and %s: %s", float64(v.Links)/float64(max(v.Vectors, 1)), v.M,
			units.Of(v.Layers, "layer"), units.Size(v.LinkBytes))},
	}
	if v.WithAttributes > 0 {
		facts = append(facts, Fact{"attributes", fmt.Sprintf("on %s: %s", units.Of(v.WithAttributes, "vector"), units.Size(v.AttributeBytes))})
	}
	return facts
}

// A nameSample sizes a radix tree of names that come in no order. It keeps the
// lowest. As neighbours in the tree, they share what the others do.
type nameSample struct {
	names   [][]byte
	seen    int64
	trimmed bool
}

const sampledNames, longestSampledName = 256, 256

// add adds the open string.
func (s *nameSample) add(d *Decoder) {
	s.seen++
	d.text = appendStart(d.text[:0], d.in, longestSampledName)
	if s.trimmed && bytes.Compare(d.text, s.names[sampledNames-1]) > 0 {
		return
	}
	last := len(s.names)
	s.names = slices.Grow(s.names, 1)[:last+1]
	if s.names[last], d.text = d.text, s.names[last]; last+1 == 2*sampledNames {
		slices.SortFunc(s.names, bytes.Compare)
		s.names, s.trimmed = s.names[:sampledNames], true
	}
}

func (s *nameSample) finish(tree Tree) Cost {
	cost := treeOf(tree, s.names).times(float64(max(s.seen, 1)) / float64(max(len(s.names), 1)))
	*s = nameSample{names: s.names[:0]}
	return cost
}

// treeOf sorts keys, and returns the cost of their tree's nodes.
func treeOf(tree Tree, keys [][]byte) Cost {
	slices.SortFunc(keys, bytes.Compare)
	for _, key := range keys {
		tree.Add(key)
	}
	cost, _ := tree.Finish()
	return cost
}
