// Package units reads sizes as redis.conf does, and writes sizes, counts and
// times for people.
package units

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

var sizeUnits = map[string]int64{
	"": 1, "b": 1,
	"k": 1e3, "kb": 1 << 10, "kib": 1 << 10,
	"m": 1e6, "mb": 1 << 20, "mib": 1 << 20,
	"g": 1e9, "gb": 1 << 30, "gib": 1 << 30,
	"t": 1e12, "tb": 1 << 40, "tib": 1 << 40,
}

// ParseSize reads a size such as 1m (10^6), 1mb or 1MiB (2^20) or 1.5gb.
func ParseSize(text string) (int64, error) {
	trimmed := strings.ToLower(strings.TrimSpace(text))
	suffix := strings.TrimLeft(trimmed, "0123456789.")
	unit, known := sizeUnits[strings.TrimSpace(suffix)]
	number, ok := new(big.Rat).SetString(trimmed[:len(trimmed)-len(suffix)])
	if !known || !ok {
		return 0, fmt.Errorf("%q is not a size; write it like 4096, 10kb, 1mb or 1.5gb", text)
	}
	number.Mul(number, new(big.Rat).SetInt64(unit))
	size := new(big.Int).Quo(number.Num(), number.Denom())
	if !size.IsInt64() {
		return 0, fmt.Errorf("the size %q is too large", text)
	}
	return size.Int64(), nil
}

// Size writes a number of bytes, such as "812 B" or "12.2 MiB".
func Size(bytes int64) string {
	if -1024 < bytes && bytes < 1024 {
		return strconv.FormatInt(bytes, 10) + " B"
	}
	value, prefixes := float64(bytes)/1024, "KMGTPE"
	for math.Abs(value) >= 1023.95 {
		value, prefixes = value/1024, prefixes[1:]
	}
	return strconv.FormatFloat(value, 'f', 1, 64) + " " + prefixes[:1] + "iB"
}

// ShortSize is [Size] without a decimal that is 0, for an axis.
func ShortSize(bytes int64) string { return strings.Replace(Size(bytes), ".0 ", " ", 1) }

// Count writes a number with commas between its thousands.
func Count(n int64) string {
	text := strconv.FormatInt(n, 10)
	for i := len(text) - 3; i > 0 && text[i-1] != '-'; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// Of writes a count with its noun, such as "1 key" or "4,000 entries".
func Of(n int64, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "ry"), strings.HasSuffix(noun, "ly"):
		noun = noun[:len(noun)-1] + "ies"
	case strings.HasSuffix(noun, "sh"), strings.HasSuffix(noun, "x"), strings.HasSuffix(noun, "ch"):
		noun += "es"
	default:
		noun += "s"
	}
	return Count(n) + " " + noun
}

// Percent writes part as a share of whole. Only none and all read "0%" and "100%".
func Percent(part, whole int64) string {
	switch {
	case part == 0 || whole == 0:
		return "0%"
	case part == whole:
		return "100%"
	}
	share := 100 * float64(part) / float64(whole)
	switch {
	case share > 0 && share < 0.05:
		return "<0.1%"
	case share >= 99.95 && share < 100:
		return ">99.9%"
	}
	return strconv.FormatFloat(share, 'f', 1, 64) + "%"
}

// AppendFloat appends the shortest text that reads back as the same number, as a server's commands take it.
func AppendFloat(dst []byte, x float64) []byte {
	const exact = 1 << 53
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return append(dst, "nan"...)
	case math.IsInf(x, 1):
		return append(dst, "inf"...)
	case math.IsInf(x, -1):
		return append(dst, "-inf"...)
	case x == 0 && math.Signbit(x):
		return append(dst, "-0.0"...) // JSON readers take -0 for the integer
	case size < exact && x == math.Trunc(x):
		return strconv.AppendInt(dst, int64(x), 10)
	case 1e-6 <= size && size < exact:
		return strconv.AppendFloat(dst, x, 'f', -1, 64)
	}
	return strconv.AppendFloat(dst, x, 'e', -1, 64)
}

// AppendJSONFloat is [AppendFloat] with quotes around what JSON has no number for.
func AppendJSONFloat(dst []byte, x float64) []byte {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return append(AppendFloat(append(dst, '"'), x), '"')
	}
	return AppendFloat(dst, x)
}
