//go:build !purego

package pattern

import "golang.org/x/sys/cpu"

// keepFirst, from position stencilBytes-n, keeps the first n bytes.
//
//nolint:unused // For the assembly.
var keepFirst = func() (masks [2 * stencilBytes]byte) {
	for i := range stencilBytes {
		masks[i] = 0xff
	}
	return masks
}()

// fit is fitPortable.
func (s *stencilSet) fit(numbers []uint16, text []byte, bounds []uint32) {
	done := 0
	if cpu.X86.HasAVX2 {
		done = fitAVX2(s, numbers, text[:cap(text)], bounds[:len(numbers)+1])
	}
	s.fitPortable(numbers[done:], text, bounds[done:])
}

// fitAVX2 stops at the first name that starts within stencilBytes of the end of text, and returns how many it did.
//
//go:noescape
func fitAVX2(s *stencilSet, numbers []uint16, text []byte, bounds []uint32) int
