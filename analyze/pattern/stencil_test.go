package pattern

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// numbersOf returns the stencil that each name fits, on which the assembly and portable code must agree.
func numbersOf(t *testing.T, set *stencilSet, names ...[]byte) []uint16 {
	text, bounds := []byte{}, []uint32{0}
	for _, name := range names {
		text = append(text, name...)
		bounds = append(bounds, uint32(len(text)))
	}
	fast, portable := make([]uint16, len(names)), make([]uint16, len(names))
	set.fit(fast, slices.Grow(text, stencilBytes), bounds)
	set.fitPortable(portable, text, bounds)
	require.Equal(t, portable, fast)
	return fast
}

// checkStencil tries names that differ from one in a few bytes or many, and returns how many fitted its stencil.
func checkStencil(t *testing.T, set *stencilSet, name []byte, random *rand.Rand) (fitted int) {
	namer := NewNamer(Options{})
	number, shape := set.add(&namer.window, name), string(namer.Shape(name))
	names := [][]byte{name, append(slices.Clone(name), 0), name[:len(name)/2]}
	for _, alphabet := range []string{"0", "a", "0123456789", "abcdef", "0a", "01fgA:/`\xb0\xe1"} {
		for _, oneIn := range []int{1, 2, 10} {
			free, anywhere := slices.Clone(name), slices.Clone(name)
			for i := range name {
				if b := alphabet[random.IntN(len(alphabet))]; random.IntN(oneIn) == 0 {
					if takes := set.stencils[number].takes[i]; takes == takesHex || takes == takesDigit && isDigit(b) {
						free[i] = b
					}
					anywhere[i] = b
				}
			}
			names = append(names, free, anywhere)
		}
	}
	numbers := numbersOf(t, set, names...)
	require.Equal(t, number, numbers[0], "%q", name)
	for i, other := range names {
		if numbers[i] == number && !bytes.Equal(other, name) {
			fitted++
			if literal := set.literal[number]; string(namer.Shape(other)) != shape || len(other) != len(name) || !bytes.HasPrefix(other, name[:literal]) {
				t.Fatalf("%q fits the stencil of %q, but has the shape %q, not %q", other, name, namer.Shape(other), shape)
			}
		}
	}
	return fitted
}

func TestNamesThatFitAStencilHaveItsShape(t *testing.T) {
	random, set, fitted := rand.New(rand.NewPCG(11, 12)), new(stencilSet), 0
	alphabets := []string{"0123456789", "0123456789abcdef", "abcdef", "ghijkz", "ghiz019", "abAB09xyXY", "WZ"}
	sizes, separators := []int{0, 1, 2, 2, 3, 4, 4, 4, 4, 5, 6, 7, 8, 12, 15, 16, 17, 26, 33}, []string{"", ":", ":", "-", "-", "-", "_", ".", "/", "@", ":-", "é"}
	for range 30_000 {
		var name []byte
		alphabet, separator := alphabets[random.IntN(len(alphabets))], separators[random.IntN(len(separators))]
		for range random.IntN(9) {
			if random.IntN(3) == 0 {
				alphabet, separator = alphabets[random.IntN(len(alphabets))], separators[random.IntN(len(separators))]
			}
			if len(name) > 0 {
				name = append(name, separator...)
			}
			for range sizes[random.IntN(1+random.IntN(len(sizes)))] + 4*random.IntN(2)*random.IntN(2) {
				name = append(name, alphabet[random.IntN(len(alphabet))])
			}
		}
		fitted += checkStencil(t, set, name[:min(len(name), windowBytes)], random)
	}
	assert.Greater(t, fitted, 100_000)
}

func TestStencilsTakeOtherIDsAndNoOtherWords(t *testing.T) {
	for _, test := range []struct{ name, fits, misfits string }{
		{"user:123:fans", "user:907:fans", "user:abc:fans"},
		{"api:v1:7", "api:v1:8", "api:v2:7"},
		{"page:12345678", "page:deadbeef", "cafe:12345678"},
		{"s:4f1c2a9e-1234-4c1d-a3e2-9d8c7b6a5f40", "s:00000000-abcd-0000-ffff-aaaaaaaaaaaa", "s:4f1c2a9e-1234-4c1d-a3e2_9d8c7b6a5f40"},
	} {
		set := new(stencilSet)
		number := set.add(new(window), []byte(test.name))
		assert.Equal(t, []uint16{number, 0}, numbersOf(t, set, []byte(test.fits), []byte(test.misfits)), test.name)
	}
}

func FuzzStencils(f *testing.F) {
	for _, name := range []string{"user:1:fans", "s:4f1c2a9e-abcd-abcd-abcd-9d8c7b6a5f40", "order12345", "", "chat:-100", "2026-W07", "ban:2001:db8::8a2e:370", "Zk3x9Qa1-12345678"} {
		f.Add([]byte(name), uint64(1))
	}
	f.Fuzz(func(t *testing.T, name []byte, seed uint64) {
		checkStencil(t, new(stencilSet), name[:min(len(name), windowBytes)], rand.New(rand.NewPCG(seed, 0)))
	})
}
