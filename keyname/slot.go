package keyname

import (
	"bytes"

	"github.com/rdblens/rdblens/internal/crc16"
)

// Slots is the number of hash slots in a cluster.
const Slots = 16384

// hashTag returns the hash tag of a name, without its braces, or nil.
func hashTag(name []byte) []byte {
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
	if tag = hashTag(name); tag != nil {
		name = tag
	}
	return int(crc16.Sum(name) % Slots), tag
}
