package lists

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
