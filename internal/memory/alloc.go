package memory

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/summary"
)

// A cost is a number of bytes as MEMORY USAGE reports it and as it is really allocated.
type cost struct {
	reported, real int64
	padding        int64 // what the system's jemalloc would allocate on top of real
}

func (c cost) plus(o cost) cost {
	return cost{c.reported + o.reported, c.real + o.real, c.padding + o.padding}
}
func (c cost) minus(o cost) cost  { return c.plus(o.times(-1)) }
func (c cost) times(n int64) cost { return cost{c.reported * n, c.real * n, c.padding * n} }
func (c *cost) add(o cost)        { *c = c.plus(o) }

// reportedAs returns the cost of the same blocks where MEMORY USAGE says otherwise.
func (c cost) reportedAs(bytes int64) cost { return cost{bytes, c.real, c.padding} }

// exact is the cost of bytes that are reported as they are allocated, by either allocator.
func exact(bytes int64) cost { return cost{bytes, bytes, 0} }

// hidden is the cost of such bytes that MEMORY USAGE leaves out.
func hidden(bytes int64) cost { return cost{0, bytes, 0} }

// Allocators returns the names that [summary.Sizing] accepts.
func Allocators() []string { return []string{summary.BundledJemalloc, summary.SystemJemalloc} }

// ParseAllocator returns the one of [Allocators] that text names.
func ParseAllocator(text string) (string, error) {
	if name := strings.ToLower(text); slices.Contains(Allocators(), name) {
		return name, nil
	}
	return "", fmt.Errorf("unknown allocator %q: choose from %s", text, strings.Join(Allocators(), ", "))
}

// A quantum is the step between jemalloc's smallest size classes.
type quantum int64

const (
	bundledQuantum quantum = 8
	systemQuantum  quantum = 16
)

// SizeClass returns the bytes that the server's allocator hands out for a request.
func (m *Model) SizeClass(bytes int64) int64 { return m.sizeClass(bytes) }

// sizeClass rounds up to 8, to a multiple of the quantum, or to one of four steps in each doubling.
func (q quantum) sizeClass(bytes int64) int64 {
	if bytes <= 8 {
		q = 8
	}
	spare := int64(1)<<((bits.Len64(uint64(bytes-1)|uint64(4*q))-3)&63) - 1
	return (bytes + spare) &^ spare
}

// block is the cost of one allocation that is reported with its rounding.
func (q quantum) block(bytes int64) cost {
	size := q.sizeClass(bytes)
	if size == 8 {
		return exact(size)
	}
	return cost{size, size, size % int64(systemQuantum)}
}

// sizeOf is the cost of one that is reported without, as the server does for most structs.
func (q quantum) sizeOf(bytes int64) cost { return q.block(bytes).reportedAs(bytes) }

// unreported is the cost of one that is not reported.
func (q quantum) unreported(bytes int64) cost { return q.block(bytes).reportedAs(0) }

func (q quantum) allocation(bytes int64, reportsRounding bool) cost {
	if reportsRounding {
		return q.block(bytes)
	}
	return q.sizeOf(bytes)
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
		return r.allocation(r.resizableSDSSize(0), r.roundsStrings)
	}
	return r.allocation(r.sdsSize(length), r.roundsStrings && (length >= tinyString || r.roundsTinyStrings))
}

// blob is the cost of a listpack, ziplist or intset.
func (r *release) blob(bytes int64) cost { return r.allocation(bytes, r.roundsBlobs) }
