package memory

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"sync"
)

// addScore appends a sorted set's score, as an integer if its text spells one.
func (p *packer) addScore(score float64, grisu bool) {
	magnitude := math.Abs(score)
	switch whole := score == math.Trunc(score); {
	case math.IsNaN(score), math.IsInf(score, 1):
		p.addString(int64(len("inf")))
	case math.IsInf(score, -1):
		p.addString(int64(len("-inf")))
	case score == 0 && math.Signbit(score) && !p.listpack:
		p.addString(int64(len("-0")))
	case whole && (magnitude < 1e17 || p.listpack && magnitude <= 1<<62):
		p.addInt(int64(score))
	case !grisu:
		var buffer [32]byte
		p.addString(int64(len(strconv.AppendFloat(buffer[:0], score, 'g', 17, 64))))
	default:
		length, plain := scoreLength(grisuDigits(magnitude))
		if plain && whole && magnitude < 1<<63 {
			p.addInt(int64(score))
		} else if score < 0 {
			p.addString(int64(1 + length))
		} else {
			p.addString(int64(length))
		}
	}
}

// scoreLength returns the length of digits × 10^scale as the servers write it
// since Redis 7.2, and whether that is without an exponent.
func scoreLength(digits, scale int) (length int, plain bool) {
	exponent := max(scale+digits-1, 1-scale-digits)
	switch {
	case scale >= 0 && exponent < digits+7:
		return digits + scale, true
	case scale < 0 && (scale > -7 || exponent < 4):
		return max(digits, 1-scale) + len("."), true
	case digits > 1:
		digits += len(".")
	}
	for length = digits + len("e+0"); exponent >= 10; exponent /= 10 {
		length++
	}
	return length, false
}

// grisuDigits returns how many digits Loitsch's Grisu2 gives a positive number,
// and the power of ten of the last. The servers use it, and now and then it
// gives more digits than strconv does.
func grisuDigits(x float64) (digits, scale int) {
	const hiddenBit = 1 << 52
	mantissa, exponent := math.Float64bits(x)%hiddenBit, int(math.Float64bits(x)/hiddenBit)
	if exponent > 0 {
		mantissa += hiddenBit
	}
	// The midpoints between x and its neighbours, as 64 bits × 2^exponent.
	shift := bits.LeadingZeros64(2*mantissa + 1)
	upper, lower := (2*mantissa+1)<<shift, (2*mantissa-1)<<shift
	if mantissa == hiddenBit {
		lower = (4*mantissa - 1) << (shift - 1)
	}
	exponent = max(exponent, 1) - 1076 - shift

	ten := scalingPower(exponent)
	upper, lower = roundedProduct(upper, ten.mantissa)-1, roundedProduct(lower, ten.mantissa)+1
	point := uint(-(exponent + ten.exponent + 64))
	slack, whole, rest := upper-lower, upper>>point, upper&(1<<point-1)

	// Take digits of the upper bound until what is left fits between the bounds.
	place := 9
	for unit := uint64(1e9); unit > 0; unit, place = unit/10, place-1 {
		if whole >= unit || digits > 0 {
			digits++
		}
		if whole %= unit; whole<<point+rest <= slack {
			return digits, place - ten.power
		}
	}
	for ; ; place-- {
		rest, slack, digits = rest*10&(1<<point-1), slack*10, digits+1
		if rest < slack {
			return digits, place - ten.power
		}
	}
}

func roundedProduct(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return high + low>>63
}

// A powerOfTen is 10^power, as mantissa × 2^exponent.
type powerOfTen struct {
	mantissa        uint64
	exponent, power int
}

const (
	leastPower = -348
	powerStep  = 8
	powerCount = 87
)

// scalingPower returns the power that leaves 32 to 60 bits after the binary point.
func scalingPower(exponent int) powerOfTen {
	const log10Of2 = math.Ln2 / math.Ln10
	powers := powersOfTen()
	for i := (int(-float64(exponent+powerCount)*log10Of2) - leastPower) / powerStep; ; {
		switch scaled := exponent + powers[i].exponent + 64; {
		case scaled < -60:
			i++
		case scaled > -32:
			i--
		default:
			return powers[i]
		}
	}
}

var powersOfTen = sync.OnceValue(func() *[powerCount]powerOfTen {
	var powers [powerCount]powerOfTen
	for i := range powers {
		p := &powers[i]
		p.power = leastPower + i*powerStep
		ratio, _ := new(big.Rat).SetString("1e" + strconv.Itoa(p.power))
		number := new(big.Float).SetPrec(64).SetRat(ratio)
		p.exponent = number.MantExp(nil) - 64
		p.mantissa, _ = number.SetMantExp(number, -p.exponent).Uint64()
	}
	return &powers
})
