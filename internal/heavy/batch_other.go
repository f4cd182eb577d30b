//go:build !amd64 || purego

package heavy

func addRecent(recents *[1 << recentBits]recent, rest []Item, text []byte, items []Item) []Item {
	return addRecentPortable(recents, rest, text, items)
}

// fetchCells brings the items' cells into the cache, and returns what keeps
// the compiler from dropping that. Loads alone run far ahead of each other.
func fetchCells(cells []int64, items []Item) (touched int64) {
	for i := range items {
		touched |= *cellOf(cells, items[i].Hash)
	}
	return touched
}
