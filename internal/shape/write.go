package shape

import "math/bits"

// writePortable copies each part to Text with a * for each run of ids, and sets its end.
func (s *Shaper) writePortable(names []byte) {
	var padded [2 * 64]byte
	at, i := 0, uint32(0)
	for range s.parts {
		p := s.parts[i]
		text := &padded
		if cap(names)-int(p.start) >= len(padded) {
			text = (*[len(padded)]byte)(names[p.start:][:len(padded)])
		} else {
			copy(padded[:], names[p.start:])
		}
		ids := s.ids[i] &^ topBit
		starts, ends, from := ids&^bits.RotateLeft64(s.ids[i], 1), ids<<1&^ids, 0
		if ids&^starts&1 != 0 {
			from, ends = bits.TrailingZeros64(ends), ends&(ends-1)
		}
		out, length := (*[slack]byte)(s.Text[at:]), 0
		at += int(p.size) - bits.OnesCount64(ids) + bits.OnesCount64(starts)
		s.ends[i], i = uint32(at), s.next[i]
		// Most names have one or two ids. Both rounds always run, to save a branch:
		// a spare one finds the top bit, and writes past the end of the shape.
		for round := 0; ; round++ {
			copy64((*[64]byte)(out[length&127:]), (*[64]byte)(text[from&63:]))
			if round >= 2 && starts == 0 {
				break
			}
			length += bits.TrailingZeros64(starts|topBit) - from
			out[length&127] = '*'
			length, from = length+1, bits.TrailingZeros64(ends|topBit)
			starts, ends = starts&(starts-1), ends&(ends-1)
		}
	}
}

// copy64 copies all of src. Assigning the array would call memmove.
func copy64(dst, src *[64]byte) {
	*(*[16]byte)(dst[0:]) = [16]byte(src[0:])
	*(*[16]byte)(dst[16:]) = [16]byte(src[16:])
	*(*[16]byte)(dst[32:]) = [16]byte(src[32:])
	*(*[16]byte)(dst[48:]) = [16]byte(src[48:])
}
