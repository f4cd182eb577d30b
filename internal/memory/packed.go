package memory

import (
	"math/bits"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/parser"
)

// A packer counts the bytes of a listpack or ziplist as entries are appended.
type packer struct {
	listpack bool
	size     int64
	previous int64 // bytes of the last entry, which the next ziplist entry records
}

func (r *release) newPacker() packer {
	if r.listpacks {
		return packer{listpack: true, size: 7}
	}
	return packer{size: 11}
}

func (r *release) packedEncoding() summary.Encoding {
	if r.listpacks {
		return summary.EncodingListpack
	}
	return summary.EncodingZiplist
}

// holdsAsIs reports whether a block is loaded without being rewritten.
func (r *release) holdsAsIs(format parser.BlockFormat) bool {
	if r.listpacks {
		return format == parser.Listpack || format == parser.Bare || format == parser.Intset
	}
	return format == parser.Ziplist || format == parser.Intset
}

func (p *packer) add(text *parser.Text) {
	if text.IsInt {
		p.addInt(text.Int)
	} else {
		p.addString(text.Len)
	}
}

func (p *packer) addInt(n int64) {
	if p.listpack {
		p.size += listpackInt(n)
		return
	}
	switch width := signedBits(n); {
	case uint64(n) <= 12:
		p.addToZiplist(1)
	case width <= 32:
		p.addToZiplist(1 + (width+7)/8)
	default:
		p.addToZiplist(1 + 8)
	}
}

func listpackInt(n int64) int64 {
	switch width := signedBits(n); {
	case uint64(n) <= 127:
		return 2
	case width <= 13:
		return 3
	case width <= 32:
		return 2 + (width+7)/8
	}
	return 2 + 8
}

func signedBits(n int64) int64 { return int64(bits.Len64(uint64(n^n>>63))) + 1 }

func (p *packer) addString(length int64) {
	size := 5 + length
	if length < 1<<6 {
		size = 1 + length
	} else if length < 1<<12 || !p.listpack && length < 1<<14 {
		size = 2 + length
	}
	if p.listpack {
		p.size += size + int64(bits.Len64(uint64(size))+6)/7 // its size again, seven bits to a byte
	} else {
		p.addToZiplist(size)
	}
}

func (p *packer) addToZiplist(size int64) {
	if p.previous < 254 {
		p.previous = 1 + size
	} else {
		p.previous = 5 + size
	}
	p.size += p.previous
}

// intsetSize returns the bytes of an intset of n members that need up to width bits.
func intsetSize(n, width int64) int64 { return 8 + n*max(powerOfTwo(width), 16)/8 }
