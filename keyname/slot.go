package keyname

import "bytes"

// Slots is the number of hash slots in a cluster.
const Slots = 16384

// Tag returns the hash tag of a name, without its braces, or nil.
func Tag(name []byte) []byte {
	open := bytes.IndexByte(name, '{')
	if open < 0 {
		return nil
	}
	size := bytes.IndexByte(name[open+1:], '}')
	if size <= 0 {
		return nil
	}
	return name[open+1 : open+1+size]
}

// Slot returns the cluster slot of a name, as CLUSTER KEYSLOT does, and the
// hash tag that decided it, if any.
func Slot(name []byte) (slot int, tag []byte) {
	if tag = Tag(name); tag != nil {
		name = tag
	}
	return int(SlotOfPart(name)), tag
}

// SlotOfPart returns the slot of a hash tag, or of a name that has none.
func SlotOfPart(part []byte) uint16 { return crc16(part) % Slots }

// SlotsOfParts sets each slot to the SlotOfPart of text[bounds[i]:bounds[i+1]].
func SlotsOfParts(slots []uint16, text []byte, bounds []uint32) {
	for i := 0; i < len(slots); i++ {
		if i += foldSlots(slots[i:], text, bounds[i:len(slots)+1]); i < len(slots) {
			slots[i] = SlotOfPart(text[bounds[i]:bounds[i+1]])
		}
	}
}
