package module

import (
	"math"
	"math/bits"

	"github.com/rdblens/rdblens/parser"
)

// An uncompressed chunk is its first time, samples, size, and a string of 64-bit times and values.
// A compressed one is its size, samples, bits in use, first value, first time,
// five items of the writer's state, and a string of bits, lowest first. Each later sample is
//
//	time   up to six ones, which choose the width of a signed change in the interval
//	value  0: the same.  10: XOR with a block where the last one was.  11: leading zeros, width less 1, block
type chunk struct {
	data       cursor
	compressed bool
	size, used int64 // bytes
	left       int64 // samples
	started    bool

	ms, interval, valueBits uint64
	width, trailing         uint // of the last block
	word                    uint64
	wordBits                uint
}

var changeWidths = [...]uint{0, 5, 8, 11, 15, 32, 64}

const leadingBits, widthBits = 5, 6

func openChunk(in *parser.ModuleData, compressed bool) chunk {
	c := chunk{data: cursor{in: in}, compressed: compressed}
	if compressed {
		in.Skip(1)
		c.left, c.used, c.valueBits, c.ms = readCount(in), readCount(in)/8, in.Unsigned(), in.Unsigned()
		in.Skip(5)
	} else {
		c.ms, c.left = in.Unsigned(), readCount(in)
		c.used = 16 * c.left
		in.Skip(1)
	}
	if c.size, _ = in.OpenString(); c.left == 0 {
		c.ms = 0
	}
	return c
}

func (c *chunk) value() float64 { return math.Float64frombits(c.valueBits) }

// next moves to the next sample.
func (c *chunk) next() bool {
	if c.left == 0 {
		return false
	}
	if !c.compressed {
		c.ms, c.valueBits = c.data.littleEndian(8), c.data.littleEndian(8)
	} else if c.started {
		c.expand()
	}
	c.left, c.started = c.left-1, true
	return c.data.in.OK()
}

func (c *chunk) expand() {
	ones := 0
	for ones < len(changeWidths)-1 && c.bits(1) == 1 {
		ones++
	}
	unused := 64 - changeWidths[ones]
	c.interval += uint64(int64(c.bits(64-unused)<<unused) >> unused)
	c.ms += c.interval
	if c.bits(1) == 0 {
		return
	}
	if c.bits(1) == 1 {
		leading := uint(c.bits(leadingBits))
		c.width = uint(c.bits(widthBits)) + 1
		c.trailing = 64 - leading - c.width
	}
	c.valueBits ^= c.bits(c.width) << c.trailing
}

func (c *chunk) bits(n uint) uint64 {
	if n > 32 {
		return c.bits(32) | c.bits(n-32)<<32
	}
	for ; c.wordBits < n; c.wordBits += 8 {
		c.word |= uint64(c.data.byte()) << c.wordBits
	}
	taken := c.word & (1<<n - 1)
	c.word, c.wordBits = c.word>>n, c.wordBits-n
	return taken
}

// A compressor counts the compressed chunks that samples would fill.
type compressor struct {
	chunks, bits            int64
	ms, interval, valueBits uint64
	leading, trailing       int
}

func (c *compressor) add(ms uint64, value float64, chunkSize int64) {
	valueBits := math.Float64bits(value)
	c.bits += timeBits(int64(ms-c.ms-c.interval)) + c.blockBits(valueBits^c.valueBits)
	if c.interval = ms - c.ms; c.chunks == 0 || c.bits > 8*chunkSize {
		*c = compressor{chunks: c.chunks + 1, leading: 32, trailing: 32}
	}
	c.ms, c.valueBits = ms, valueBits
}

func timeBits(change int64) int64 {
	for ones, width := range changeWidths[:len(changeWidths)-1] {
		if unused := 64 - width; change<<unused>>unused == change {
			return int64(ones+1) + int64(width)
		}
	}
	return 6 + 64
}

func (c *compressor) blockBits(xor uint64) int64 {
	if xor == 0 {
		return 1
	}
	leading, trailing := min(bits.LeadingZeros64(xor), 31), bits.TrailingZeros64(xor)
	fresh, last := leadingBits+widthBits+64-leading-trailing, 64-c.leading-c.trailing
	if leading >= c.leading && trailing >= c.trailing && fresh > last {
		return int64(2 + last)
	}
	c.leading, c.trailing = leading, trailing
	return int64(2 + fresh)
}
