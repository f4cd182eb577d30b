package module

// A sketch holds distinct items by their hashes. It has them all until it fills,
// and then each with a chance in proportion to its weight. What it holds depends
// on the set of items alone, and not on their order or on how sketches were merged.
type sketch[T any] struct {
	level       uint // an item is held with a chance of weight / 2^level
	mergedLevel uint // of the sketch into which it was last merged
	items       map[uint64]weighted[T]
	queue       []weighted[T] // not yet in items: most sketches are merged away while small
}

type weighted[T any] struct {
	item   T
	hash   uint64
	weight int64
}

func (s *sketch[T]) wants(hash uint64, weight int64) bool { return hash>>(64-s.level) < uint64(weight) }

// add adds an item. Once settled, the sketch holds no more than limit.
func (s *sketch[T]) add(w weighted[T], limit int) {
	if s.queue = append(s.queue, w); len(s.queue) >= limit/4 {
		s.settle(limit)
	}
}

func (s *sketch[T]) settle(limit int) {
	for _, w := range s.queue {
		s.insert(w, limit)
	}
	s.queue = s.queue[:0]
}

func (s *sketch[T]) insert(w weighted[T], limit int) {
	if !s.wants(w.hash, w.weight) {
		return
	}
	if s.items == nil {
		s.items = map[uint64]weighted[T]{}
	}
	for s.items[w.hash] = w; len(s.items) > limit; {
		s.raise(s.level + 1)
	}
}

func (s *sketch[T]) raise(level uint) {
	s.level = level
	for hash, w := range s.items {
		if !s.wants(hash, w.weight) {
			delete(s.items, hash)
		}
	}
}

// merge moves the items of other into s. Other then turns away what s would.
func (s *sketch[T]) merge(other *sketch[T], limit int) {
	if other.level > s.level {
		s.raise(other.level)
	}
	for _, w := range other.queue {
		s.insert(w, limit)
	}
	for _, w := range other.items {
		s.insert(w, limit)
	}
	other.mergedLevel = s.level
	other.clear()
}

func (s *sketch[T]) clear() {
	if len(s.items) > 0 {
		clear(s.items)
	}
	s.queue, s.level = s.queue[:0], s.mergedLevel
}

// sum estimates the number of distinct items, and their cost if a weight is a size class.
func (s *sketch[T]) sum() (items int64, cost Cost) {
	const fraction = 1 << 10 // whole numbers add up alike in any order
	for _, w := range s.items {
		standsFor := max(fraction, fraction<<s.level/w.weight)
		items += standsFor
		cost.add(Cost{max(w.weight, 1<<s.level), blockOf(w.weight).Padding * standsFor})
	}
	cost.Padding /= fraction
	return items / fraction, cost
}
