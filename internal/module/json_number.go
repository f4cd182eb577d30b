package module

import "math"

// A number is a float, or an integer that fits 64 bits with or without a sign.
type number struct {
	isFloat, negative bool
	magnitude         uint64 // of an integer, or the leading digits of a float's text
	exponent          int    // of ten, that goes with those digits
	text              []byte // if the document is text
	float             float64
}

func (n *number) setInt(value int64) {
	if *n = (number{negative: value < 0, magnitude: uint64(value)}); n.negative {
		n.magnitude = -n.magnitude
	}
}

// within reports whether an integer fits a signed one of so many bits.
func (n *number) within(bits int) bool {
	return n.magnitude < 1<<(bits-1) || n.negative && n.magnitude == 1<<(bits-1)
}

// loaded returns the size of a float as RedisJSON reads it, which may be off in the last bit.
func (n *number) loaded() float64 {
	switch {
	case n.text == nil:
		return math.Abs(n.float)
	case n.exponent < 0:
		return float64(n.magnitude) / math.Pow10(-n.exponent)
	}
	return float64(n.magnitude) * math.Pow10(n.exponent)
}

// A numberType is that of the items of an array that RedisJSON packs.
type numberType struct {
	class numberClass
	width int // bytes
}

type numberClass uint8

const (
	anyValue numberClass = iota // the array is not packed
	signed
	unsigned
	float
	brainFloat
)

var unpacked = numberType{anyValue, pointerSize}

// narrowestType returns the first type that holds a number.
func narrowestType(n *number) numberType {
	if n.isFloat {
		for _, t := range [...]numberType{{float, 2}, {brainFloat, 2}, {float, 4}} {
			if t.holds(n) {
				return t
			}
		}
		return numberType{float, 8}
	}
	for width := 1; ; width *= 2 {
		if n.within(8 * width) {
			return numberType{signed, width}
		}
		if t := (numberType{unsigned, width}); t.holds(n) {
			return t
		}
	}
}

func (t numberType) holds(n *number) bool {
	switch {
	case t.class == anyValue:
		return true
	case n.isFloat != (t.class >= float):
		return false
	case t.class == signed:
		return n.within(8 * t.width)
	case t.class == unsigned:
		return !n.negative && n.magnitude>>(8*t.width) == 0
	case t.width == 8:
		return true
	}
	x := n.loaded()
	single := math.Float32bits(float32(x))
	switch {
	case float64(float32(x)) != x:
		return false
	case t.class == brainFloat:
		return single&0xffff == 0
	case t.width == 2:
		const largest, smallest = 65504, 0x1p-24
		return x <= largest && single&0x1fff == 0 && x/smallest == math.Trunc(x/smallest)
	}
	return true
}

// widened returns the type that holds the numbers of two different ones.
func (t numberType) widened(other numberType) numberType {
	if t.class > other.class {
		t, other = other, t
	}
	switch {
	case t.class >= float:
		return numberType{float, max(t.width, other.width, 4)}
	case t.class == other.class:
		return numberType{t.class, max(t.width, other.width)}
	case t.class == signed && other.class == unsigned && other.width < 8:
		return numberType{signed, max(t.width, 2*other.width)}
	}
	return unpacked
}

// parse reads the number that text starts with, and returns its length.
func (n *number) parse(text []byte) (size int, ok bool) {
	at := func(i int) byte {
		if i < len(text) {
			return text[i]
		}
		return 0
	}
	n.negative, n.magnitude = at(0) == '-', 0
	start := 0
	if n.negative {
		start++
	}
	i, dropped := n.addDigits(text, start)
	ok = i == start+1 || i > start && text[start] != '0'
	n.exponent, n.isFloat = dropped, dropped > 0 || n.negative && (n.magnitude == 0 || !n.within(64))
	if at(i) == '.' {
		start = i + 1
		i, dropped = n.addDigits(text, start)
		n.exponent, n.isFloat, ok = n.exponent-(i-start-dropped), true, ok && i > start
	}
	if at(i)|0x20 == 'e' {
		sign := 1
		if i++; at(i) == '-' {
			sign, i = -1, i+1
		} else if at(i) == '+' {
			i++
		}
		var power number
		start = i
		i, _ = power.addDigits(text, start)
		n.exponent, n.isFloat, ok = n.exponent+sign*int(min(power.magnitude, 2*longestNumber)), true, ok && i > start
	}
	n.text = text[:i]
	return i, ok
}

// addDigits takes digits into the magnitude while they fit, and counts the others.
func (n *number) addDigits(text []byte, i int) (end, dropped int) {
	const most = math.MaxUint64
	magnitude := n.magnitude
	for ; i < len(text) && text[i]-'0' <= 9; i++ {
		if digit := uint64(text[i] - '0'); magnitude < most/10 || dropped == 0 && magnitude == most/10 && digit <= most%10 {
			magnitude = 10*magnitude + digit
		} else {
			dropped++
		}
	}
	n.magnitude = magnitude
	return i, dropped
}
