package module

import (
	"encoding/binary"
	"math"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/rdblens/rdblens/parser"
)

// A Digester hashes what commands can see of a value, whichever module saved it and however it is laid out:
//
//   - a document, with its members in any order
//   - a series' samples within its retention, that retention, its labels and its rules
//   - a vector set's names, vectors and attributes, and not its graph
//
// The zero value is ready to use.
type Digester struct {
	in     *parser.ModuleData
	walker documentWalker
	string textHasher
	stack  []digestLevel
	buf    []byte
}

// A digestLevel hashes the items of an array in order, or adds up the members of an object.
type digestLevel struct {
	isObject bool
	sum      xxh3.Uint128
	name     xxh3.Uint128
}

// CanDigest reports whether a [Digester] knows the type and version of some data.
func CanDigest(in *parser.ModuleData) bool {
	return isDecoded(in) && (in.Type == JSONType || in.Type == SeriesType || in.Type == vectorSetType)
}

// Digest reads such a value, and reports whether it was laid out as it should be.
func (d *Digester) Digest(in *parser.ModuleData) (sum [16]byte, whole bool) {
	d.in, d.string.length, d.stack = in, 0, append(d.stack[:0], digestLevel{})
	switch in.Type {
	case JSONType:
		d.walker.walk(in, d)
	case SeriesType:
		var series Series
		visitor := seriesDigester{Digester: d}
		series.walk(in, &visitor)
		d.add(visitor.settings)
		d.addNumbers('r', uint64(series.RetentionMs), 0)
	default:
		d.vectorSet()
	}
	return d.stack[0].sum.Bytes(), isWhole(in)
}

func (d *Digester) hash(tag byte, words ...uint64) xxh3.Uint128 {
	d.buf = append(d.buf[:0], tag)
	for _, word := range words {
		d.buf = binary.LittleEndian.AppendUint64(d.buf, word)
	}
	return xxh3.Hash128(d.buf)
}

func (d *Digester) pair(a, b xxh3.Uint128) xxh3.Uint128 { return d.hash('p', a.Hi, a.Lo, b.Hi, b.Lo) }

func plus(a, b xxh3.Uint128) xxh3.Uint128 { return xxh3.Uint128{Hi: a.Hi + b.Hi, Lo: a.Lo + b.Lo} }

func (d *Digester) add(value xxh3.Uint128) {
	if level := &d.stack[len(d.stack)-1]; level.isObject {
		level.sum = plus(level.sum, d.pair(level.name, value))
	} else {
		level.sum = d.pair(level.sum, value)
	}
}

func (d *Digester) addNumbers(tag byte, a, b uint64) { d.add(d.hash(tag, a, b)) }

// rest hashes the open string.
func (d *Digester) rest() xxh3.Uint128 {
	for piece := d.in.Piece(); len(piece) > 0; piece = d.in.Piece() {
		d.string.add(piece)
	}
	return d.string.finish128(nil)
}

func (d *Digester) open(isObject bool, _ int64) {
	d.stack = append(d.stack, digestLevel{isObject: isObject})
}

func (d *Digester) close() {
	level, tag := d.stack[len(d.stack)-1], byte('[')
	if d.stack = d.stack[:len(d.stack)-1]; level.isObject {
		tag = '{'
	}
	d.addNumbers(tag, level.sum.Hi, level.sum.Lo)
}

func (d *Digester) packed(numberType, int64) bool { return true }
func (d *Digester) literal(word string)           { d.addNumbers(word[0], 0, 0) }

func (d *Digester) text(part []byte, isName, isLast bool) {
	switch {
	case !isLast:
		d.string.add(part)
	case isName:
		d.stack[len(d.stack)-1].name = d.string.finish128(part)
	default:
		sum := d.string.finish128(part)
		d.addNumbers('"', sum.Hi, sum.Lo)
	}
}

func (d *Digester) number(n *number) {
	switch {
	case n.isFloat:
		x := n.float
		if n.text != nil {
			x, _ = strconv.ParseFloat(string(n.text), 64) // the nearest will do for one out of range
		}
		d.addNumbers('.', math.Float64bits(x), 0)
	case n.negative:
		d.addNumbers('-', n.magnitude, 0)
	default:
		d.addNumbers('+', n.magnitude, 0)
	}
}

// A seriesDigester adds up labels and rules, since each load turns the rules around.
type seriesDigester struct {
	*Digester
	settings xxh3.Uint128
	last     xxh3.Uint128 // the name of a label, or the destination of a rule
	isValue  bool
}

func (s *seriesDigester) reference(int64, bool) { s.last = s.rest() }

func (s *seriesDigester) label(int64, bool) {
	if s.isValue {
		s.settings = plus(s.settings, s.pair(s.last, s.rest()))
	} else {
		s.last = s.rest()
	}
	s.isValue = !s.isValue
}

func (s *seriesDigester) rule(r rule) {
	s.settings = plus(s.settings, s.hash('r', s.last.Hi, s.last.Lo, r.bucketMs, r.alignmentMs, r.aggregation))
}

func (s *seriesDigester) chunk(uint64, int64) bool { return true }
func (s *seriesDigester) sample(ms uint64, value float64) {
	s.addNumbers('s', ms, math.Float64bits(value))
}

func (d *Digester) vectorSet() {
	in := d.in
	next := func() xxh3.Uint128 {
		in.OpenString()
		return d.rest()
	}
	dimension, count, config, flags := in.Unsigned(), readCount(in), in.Unsigned(), in.Unsigned()
	if d.addNumbers('v', dimension, config&0xff); flags&hasMatrix != 0 {
		in.Skip(1)
		d.add(next())
	}
	d.open(true, 0)
	for ; count > 0 && in.OK(); count-- {
		d.stack[1].name = next()
		attributes := xxh3.Hash128(nil)
		if flags&hasAttributes != 0 {
			attributes = next()
		}
		vector := next()
		in.Skip(readTotal(in) - 1)
		d.add(d.hash('e', attributes.Hi, attributes.Lo, vector.Hi, vector.Lo, in.Unsigned())) // that is its norm and range
	}
	d.close()
}
