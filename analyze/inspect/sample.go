package inspect

import "math/rand/v2"

// A sample is an even choice from a run of items whose length is not known
// ahead. It takes one item from each stride, at a place that varies so that no
// period in the data can fool it, and doubles the stride whenever it is full.
type sample struct {
	items  [][]byte
	limit  int // even
	stride int64
	next   int64 // the place of the next item to take
	random *rand.PCG
}

func newSample(limit int) *sample {
	return &sample{limit: limit, stride: 1, random: rand.NewPCG(1, 1)}
}

// expect widens the stride for a run of known length, which saves taking items only to drop them.
func (s *sample) expect(count int64) {
	s.stride = max(1, (count+int64(s.limit)-1)/int64(s.limit))
	s.aim()
}

// take keeps the item at the place s.next.
func (s *sample) take(item []byte) {
	if s.items = append(s.items, item); len(s.items) == s.limit+2 {
		for i := range len(s.items) / 2 {
			s.items[i] = s.items[2*i+int(s.random.Uint64()&1)]
		}
		clear(s.items[len(s.items)/2:])
		s.items, s.stride = s.items[:len(s.items)/2], 2*s.stride
	}
	s.aim()
}

func (s *sample) aim() {
	s.next = int64(len(s.items))*s.stride + int64(s.random.Uint64()%uint64(s.stride))
}
