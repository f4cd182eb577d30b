package memory

import "math/bits"

// A cost is a number of bytes as MEMORY USAGE reports it and as it is really allocated.
type cost struct{ reported, real int64 }

func (c cost) plus(other cost) cost { return cost{c.reported + other.reported, c.real + other.real} }
func (c cost) times(n int64) cost   { return cost{c.reported * n, c.real * n} }
func (c *cost) add(other cost)      { *c = c.plus(other) }

// exact is the cost of bytes that are reported as they are allocated.
func exact(bytes int64) cost { return cost{bytes, bytes} }

// hidden is the cost of bytes that MEMORY USAGE leaves out.
func hidden(bytes int64) cost { return cost{0, bytes} }

// allocation is the cost of one block, which is reported with or without its rounding.
func allocation(bytes int64, reportsRounding bool) cost {
	if reportsRounding {
		return exact(sizeClass(bytes))
	}
	return cost{bytes, sizeClass(bytes)}
}

// sizeOf is the cost of a struct that the server reports by sizeof.
func sizeOf(bytes int64) cost { return allocation(bytes, false) }

// sizeClass returns what the servers' bundled jemalloc hands out for a request:
// multiples of 8 up to 64, then four steps to each doubling.
func sizeClass(bytes int64) int64 {
	spare := int64(1)<<((bits.Len64(uint64(bytes-1)|32)-3)&63) - 1
	return (bytes + spare) &^ spare
}

// powerOfTwo returns the smallest that is at least n.
func powerOfTwo(n int64) int64 { return 1 << bits.Len64(uint64(max(n, 1)-1)) }

const (
	pointerSize = 8
	objectSize  = 16 // robj
	tinyString  = 32 // below this, an sds header is one byte
)

// sdsSize returns the bytes of an sds string: header, text and terminator.
func (r *release) sdsSize(length int64) int64 {
	if length < tinyString && !r.fixedStringHeader {
		return 1 + length + 1
	}
	return r.resizableSDSSize(length)
}

// resizableSDSSize is sdsSize for a string that cannot use the one-byte header.
func (r *release) resizableSDSSize(length int64) int64 {
	header := int64(17)
	switch {
	case r.fixedStringHeader:
		header = 8
	case length < r.sds8Limit:
		header = 3
	case length < r.sds16Limit:
		header = 5
	case length < 1<<32:
		header = 9
	}
	return header + length + 1
}

// sds is the cost of a string in a block of its own.
func (r *release) sds(length int64) cost {
	if length == 0 {
		return allocation(r.resizableSDSSize(0), r.roundsStrings)
	}
	return allocation(r.sdsSize(length), r.roundsStrings && (length >= tinyString || r.roundsTinyStrings))
}

// blob is the cost of a listpack, ziplist or intset.
func (r *release) blob(bytes int64) cost { return allocation(bytes, r.roundsBlobs) }
