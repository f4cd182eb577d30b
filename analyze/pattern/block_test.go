package pattern

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/rdblens/rdblens/internal/heavy"
)

func checkShapesAgree(t *testing.T, names [][]byte) {
	text, bounds := []byte{}, []uint32{0}
	for _, name := range names {
		text = append(text, name...)
		bounds = append(bounds, uint32(len(text)))
	}
	namer, shapes := NewNamer(Options{}), make([]heavy.Item, len(names))
	all := namer.AppendShapes([]byte("earlier"), text, bounds, shapes)
	for i, name := range names {
		if got, want := all[shapes[i].Start:shapes[i].End], namer.Shape(name); !bytes.Equal(got, want) {
			t.Fatalf("%q has the shape %q alone, but %q among others", name, want, got)
		}
	}
}

func TestManyNamesGetTheShapesThatEachWouldAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	alphabets := []string{"0123456789", "0123456789abcdef", "abcdef", "ghijkz", "ghiz019", "abAB09xyXY", "WZ"}
	sizes, separators := []int{0, 1, 2, 2, 3, 4, 4, 4, 4, 5, 6, 7, 8, 12, 15, 16, 17, 26, 33}, []string{"", ":", ":", "-", "-", "-", "_", ".", "/", "@", ":-", "é"}
	for range 2000 {
		names := make([][]byte, random.IntN(200))
		for i := range names {
			alphabet, separator := alphabets[random.IntN(len(alphabets))], separators[random.IntN(len(separators))]
			for range random.IntN(9) {
				if random.IntN(3) == 0 {
					alphabet, separator = alphabets[random.IntN(len(alphabets))], separators[random.IntN(len(separators))]
				}
				if len(names[i]) > 0 {
					names[i] = append(names[i], separator...)
				}
				for range sizes[random.IntN(1+random.IntN(len(sizes)))] + 4*random.IntN(2)*random.IntN(2) {
					names[i] = append(names[i], alphabet[random.IntN(len(alphabet))])
				}
			}
		}
		checkShapesAgree(t, names)
	}
}

func FuzzShapes(f *testing.F) {
	f.Add([]byte("user:1:fans\nsession:4f1c2a9e-abcd-abcd-abcd-9d8c7b6a5f40\norder12345\n\nchat:-100\n2026-W07\nban:2001:db8::8a2e:370"))
	f.Fuzz(func(t *testing.T, lines []byte) { checkShapesAgree(t, bytes.Split(lines, []byte("\n"))) })
}
