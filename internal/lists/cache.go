package lists

import (
	"runtime"
	"unsafe"
)

// Prefetch brings a list into the cache, ahead of a loop that would wait for each miss in turn.
func Prefetch[T any](list []T) {
	const cacheLine = 64
	data := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(list))), uintptr(len(list))*unsafe.Sizeof(list[0]))
	var sum byte
	for i := 0; i < len(data); i += cacheLine {
		sum += data[i]
	}
	runtime.KeepAlive(sum)
}

// Marked turns a list of ones and zeros into the positions of its ones. A loop that
// misses the cache should leave such marks: if it made the list itself, each store
// would wait for the miss before it, and misses would not overlap.
func Marked[T ~int32 | ~uint16](marks []T) []T {
	count := 0
	for i, mark := range marks {
		marks[count] = T(i)
		count += int(mark)
	}
	return marks[:count]
}
