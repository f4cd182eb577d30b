// Package short copies short names at a fixed size, which is quicker than
// copying the right one: their lengths are too random to branch on.
package short

// Size is the length up to which a name is short enough to copy at once.
const Size = 64

// Copy copies all of src. Assigning the array would call memmove.
func Copy(dst, src *[Size]byte) {
	*(*[16]byte)(dst[0:]) = [16]byte(src[0:])
	*(*[16]byte)(dst[16:]) = [16]byte(src[16:])
	*(*[16]byte)(dst[32:]) = [16]byte(src[32:])
	*(*[16]byte)(dst[48:]) = [16]byte(src[48:])
}
