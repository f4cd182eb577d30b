package pattern

// This file is [Table.Add] for many keys at once: Recognize them all, count those
// that have a place, and then Find or else AddNew each of the others.

// A Place is where keys are counted, with the shape that they are counted under and its hash.
type Place[S any] struct {
	Stats *S
	Shape []byte
	Hash  uint64
}

// known holds the stencils of shapes that have rows.
type known[S any] struct {
	stencilSet
	places [MostStencils]Place[S] // of each stencil
	stale  bool
}

func (t *Table[S, P]) rowsMayMove() {
	if t.known != nil {
		t.known.stale = true
	}
}

// Recognize sets each number to a position in places for the name
// text[bounds[i]:bounds[i+1]], or to 0 if it knows no name like that. The
// places are valid until the next call of another method.
//
// Names with one number have one length, start with the same literal[number]
// bytes, and differ only where each has a digit or a letter from a to f.
func (t *Table[S, P]) Recognize(numbers []uint16, literal *[MostStencils]uint8, text []byte, bounds []uint32) (places []Place[S]) {
	k := t.known
	if k == nil {
		clear(numbers)
		return nil
	}
	if k.stale {
		t.findPlacesAgain()
	}
	k.fit(numbers, text, bounds)
	copy(literal[:], k.literal[:k.last+1])
	return k.places[:]
}

func (t *Table[S, P]) findPlacesAgain() {
	k := t.known
	for i := range k.places[1 : k.last+1] {
		place := &k.places[1+i]
		place.Stats = t.find(place.Shape, place.Hash)
	}
	for i := range k.slots {
		if slot := &k.slots[i]; slot.number != 0 && k.places[slot.number].Stats == nil {
			*slot = stencilSlot{}
		}
	}
	k.stale = false
}

// Find sets the Stats of a name's place, whose Shape is from a [Namer] with the
// table's options, and its Hash from heavy.Hash. They are nil if the shape has
// no row, and else valid until the next call of Add or AddNew.
func (t *Table[S, P]) Find(place *Place[S], name []byte) {
	if place.Stats = t.find(place.Shape, place.Hash); place.Stats == nil || len(name) > windowBytes || len(t.namer.globs) > 0 {
		return
	}
	if t.unknown++; t.unknown%stencilOneIn == 0 && t.unknown >= firstStencilAt {
		if t.known == nil {
			t.known = new(known[S])
		}
		kept := &t.known.places[t.known.add(&t.namer.window, name)]
		*kept = Place[S]{place.Stats, append(kept.Shape[:0], place.Shape...), place.Hash}
	}
}

// AddNew completes a place that Find left without Stats, for a key of the given
// weight. That may change its shape, which it appends to text.
func (t *Table[S, P]) AddNew(place *Place[S], text []byte, weight int64) []byte {
	var shape []byte
	place.Stats, shape, place.Hash = t.addNew(place.Shape, place.Hash, weight)
	text = append(text, shape...)
	place.Shape = text[len(text)-len(shape):]
	return text
}
