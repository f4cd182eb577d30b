package module

import "math"

// RedisJSON writes a subset of CBOR (RFC 8949): every length is definite, and
// the only tags are those of little-endian arrays of numbers (RFC 8746).

const (
	cborUnsigned = iota
	cborNegative
	cborBytes
	cborText
	cborArray
	cborMap
	cborTag
	cborSimple
)

var packedTypes = map[uint64]numberType{
	64: {unsigned, 1}, 69: {unsigned, 2}, 70: {unsigned, 4}, 71: {unsigned, 8},
	72: {signed, 1}, 77: {signed, 2}, 78: {signed, 4}, 79: {signed, 8},
	84: {float, 2}, 85: {float, 4}, 86: {float, 8}, 0x10000: {brainFloat, 2},
}

// cborHead reads an item's major type, and its argument with the bytes that it took.
func (w *documentWalker) cborHead() (major byte, argument uint64, width int) {
	first := w.byte()
	major, argument = first>>5, uint64(first&31)
	switch {
	case argument > 27:
		w.in.Reject()
	case argument >= 24:
		width = 1 << (argument - 24)
		argument = w.bigEndian(width)
	}
	if cborBytes <= major && major <= cborMap && argument > math.MaxUint32 {
		w.in.Reject()
	}
	return major, argument, width
}

func (w *documentWalker) cborValue(depth int) {
	major, argument, width := w.cborHead()
	n, v := &w.number, w.visitor
	switch {
	case !w.in.OK():
	case major == cborText:
		w.cborString(int64(argument), false)
	case major == cborUnsigned:
		*n = number{magnitude: argument}
		v.number(n)
	case major == cborNegative && argument <= math.MaxInt64:
		n.setInt(^int64(argument))
		v.number(n)
	case major == cborSimple && width > 1:
		w.cborNumber(numberType{float, width}, argument)
	case major == cborSimple && 20 <= argument && argument <= 22:
		v.literal([...]string{"false", "true", "null"}[argument-20])
	case (major == cborArray || major == cborMap) && depth < MaxDepth:
		w.cborContainer(major == cborMap, int64(argument), depth+1)
	case major == cborTag:
		w.cborPacked(packedTypes[argument])
	default:
		w.in.Reject()
	}
}

func (w *documentWalker) cborString(size int64, isName bool) {
	for ended := false; !ended && w.in.OK(); {
		part := w.piece(size)
		size -= int64(len(part))
		ended = size == 0
		w.visitor.text(part, isName, ended)
	}
}

func (w *documentWalker) cborContainer(isObject bool, count int64, depth int) {
	w.visitor.open(isObject, count)
	for ; count > 0 && w.in.OK(); count-- {
		if isObject {
			major, size, _ := w.cborHead()
			if major != cborText {
				w.in.Reject()
			}
			w.cborString(int64(size), true)
		}
		w.cborValue(depth)
	}
	if w.in.OK() {
		w.visitor.close()
	}
}

func (w *documentWalker) cborPacked(typ numberType) {
	major, size, _ := w.cborHead()
	if typ.width == 0 || major != cborBytes || size%uint64(typ.width) != 0 || !w.in.OK() {
		w.in.Reject()
		return
	}
	count := int64(size) / int64(typ.width)
	if !w.visitor.packed(typ, count) {
		w.skip(int64(size))
		return
	}
	w.visitor.open(false, count)
	for ; count > 0 && w.in.OK(); count-- {
		w.cborNumber(typ, w.littleEndian(typ.width))
	}
	w.visitor.close()
}

func (w *documentWalker) cborNumber(typ numberType, bits uint64) {
	n := &w.number
	switch unused := 64 - 8*typ.width; {
	case typ.class == unsigned:
		*n = number{magnitude: bits}
	case typ.class == signed:
		n.setInt(int64(bits) << unused >> unused)
	case typ.class == brainFloat:
		*n = number{isFloat: true, float: float64(math.Float32frombits(uint32(bits) << 16))}
	case typ.width == 2:
		*n = number{isFloat: true, float: halfFloat(bits)}
	case typ.width == 4:
		*n = number{isFloat: true, float: float64(math.Float32frombits(uint32(bits)))}
	default:
		*n = number{isFloat: true, float: math.Float64frombits(bits)}
	}
	if n.float != finite(n.float) {
		w.visitor.literal("null")
	} else {
		w.visitor.number(n)
	}
}

func halfFloat(bits uint64) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch exponent {
	case 0:
		return sign * math.Ldexp(fraction, -24)
	case 31:
		return math.NaN()
	}
	return sign * math.Ldexp(1024+fraction, exponent-25)
}
