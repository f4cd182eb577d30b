//go:build !amd64 || purego

package heavy

func addRecent(recents *[1 << recentBits]recent, rest []Item, text []byte, items []Item) []Item {
	return addRecentPortable(recents, rest, text, items)
}
