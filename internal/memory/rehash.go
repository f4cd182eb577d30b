package memory

import "github.com/rdblens/rdblens/internal/arith"

// A growth replays, with counters alone, how a table is resized while a value
// loads. A resize moves one old slot with each later insert, so a load can end
// with both arrays allocated. They stay until commands touch the key.
type growth struct {
	*release
	count, slots int64
	twoMoves     bool // each insert is preceded by a lookup, which moves a slot too
	// During a resize: the old array, and the inserts that it takes to empty it.
	oldCount, oldSlots, moves, movesLeft int64
}

// reserve asks for room for n entries in all.
func (g *growth) reserve(n int64) {
	slots := g.slotsFor(n)
	if g.movesLeft > 0 || n < g.count || slots <= g.slots {
		return
	}
	if g.count > 0 {
		g.oldCount, g.oldSlots, g.moves = g.count, g.slots, g.slots
		if !g.buckets { // Redis passes over empty slots
			g.moves = arith.Round(expectedOccupied(g.slots, g.count))
		}
		if g.twoMoves {
			g.moves = (g.moves + 1) / 2
		}
		g.movesLeft = g.moves
	}
	g.slots = slots
}

func (g *growth) insert(n int64) {
	for n > 0 {
		room := g.slots - g.count
		if g.buckets {
			room = bucketEntries*g.slots - g.count
		}
		run := min(n, max(room, 1))
		if g.movesLeft = max(g.movesLeft-run, 0); room <= 0 {
			g.reserve(g.count + 1)
		}
		g.count, n = g.count+run, n-run
	}
}

// cost returns the expected cost of the arrays and their entries.
func (g *growth) cost(bare bool) cost {
	c := g.array(g.slots, g.count, bare)
	switch {
	case g.movesLeft == 0:
		return c
	case !g.buckets:
		return c.plus(exact(pointerSize * g.oldSlots))
	}
	// Buckets that have not moved yet overflow in the old array, not the new.
	overflow := expectedOverflow(g.oldSlots, g.oldCount) - expectedOverflow(g.slots, g.count)
	unmoved := float64(overflow*float64(g.movesLeft)) / float64(g.moves)
	return c.plus(exact(bucketSize*g.oldSlots + arith.Round(bucketSize*unmoved)))
}
