//go:build !purego

package heavy

func addRecent(recents *[1 << recentBits]recent, rest []Item, text []byte, items []Item) []Item {
	kept, done := addRecentAMD64(recents, rest[:len(items)], text, items)
	if done < len(items) {
		panic("heavy: an item lies outside its text")
	}
	return rest[:kept]
}

//go:noescape
func addRecentAMD64(recents *[1 << recentBits]recent, rest []Item, text []byte, items []Item) (kept, done int)
