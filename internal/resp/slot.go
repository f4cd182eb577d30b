package resp

import (
	"sync"

	"github.com/rdblens/rdblens/keyname"
)

// A slotTag is a hash tag that puts a temporary key in a given cluster slot.
// The real name cannot serve as one: it may be empty, long, or hold braces.
type slotTag [3]byte

var slotTags = sync.OnceValue(func() *[keyname.Slots]slotTag {
	const letters = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	const n = len(letters)
	var tags [keyname.Slots]slotTag
	for i, missing := 0, len(tags); missing > 0; i++ {
		tag := slotTag{letters[i/n/n], letters[i/n%n], letters[i%n]}
		if slot, _ := keyname.Slot(tag[:]); tags[slot] == (slotTag{}) {
			tags[slot] = tag
			missing--
		}
	}
	return &tags
})

func tagFor(name []byte) slotTag {
	slot, _ := keyname.Slot(name)
	return slotTags()[slot]
}
