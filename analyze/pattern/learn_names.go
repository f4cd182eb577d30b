package pattern

// A nameCount is the least that a Table can keep for a shape.
type nameCount struct{ names int64 }

func (n *nameCount) Merge(other *nameCount) { n.names += other.names }
func (n *nameCount) Weight() int64          { return n.names }
func (n *nameCount) Count() int64           { return n.names }

// rememberedBytes bounds the shapes whose family is kept at hand.
const rememberedBytes = 2 << 20

// FromNames learns families from some names, and returns a function that gives
// the family of any name. Its result is borrowed, and it is not safe for concurrent use.
func FromNames(names [][]byte, options Options) func(name []byte) []byte {
	table := NewTable[nameCount](options)
	for _, name := range names {
		count, _, _ := table.Add(name, 1)
		count.names++
	}
	families, namer := table.Families(), NewNamer(options)
	remembered, size := map[string][]byte{}, 0
	return func(name []byte) []byte {
		shape := namer.Shape(name)
		family, known := remembered[string(shape)]
		if !known {
			const entryBytes = 64
			if size += entryBytes + len(shape); size > rememberedBytes {
				clear(remembered)
				size = 0
			}
			family = []byte(families.Of(string(shape)))
			remembered[string(shape)] = family
		}
		return family
	}
}
