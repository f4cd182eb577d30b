package lists

import (
	"runtime"
	"unsafe"
)

const cacheLine = 64

// Prefetch brings a list into the cache, ahead of a loop that would wait for each miss in turn.
func Prefetch[T any](list []T) {
	data := bytesOf(list)
	var sum byte
	for i := 0; i < len(data); i += cacheLine {
		sum += data[i]
	}
	runtime.KeepAlive(sum)
}

// Marked turns a list of ones and zeros into the positions of its ones. A loop that
// misses the cache should leave such marks: if it made the list itself, each store
// would wait for the miss before it, and misses would not overlap.
func Marked[T ~int32 | ~uint32 | ~uint16](marks []T) []T {
	count := 0
	for i, mark := range marks {
		marks[count] = T(i)
		count += int(mark)
	}
	return marks[:count]
}

// PrefetchToWrite is Prefetch for a list that another core may have written last. A load would leave that core
// a copy, which the first store would have to take from it in a second trip. So this stores what is there.
func PrefetchToWrite[T any](list []T) {
	data := bytesOf(list)
	for i := 0; i < len(data); i += cacheLine {
		data[i] |= zero
	}
}

// zero is a variable, so that the compiler keeps the stores.
var zero byte

func bytesOf[T any](list []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(list))), uintptr(len(list))*unsafe.Sizeof(list[0]))
}
