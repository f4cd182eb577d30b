package heavy

// A Sketch bounds the weight of the names that a table has no row for. Each
// cell holds the most that any one name hashing there has lost, and no cell is
// over the bound. A name that would take its cell past it deserves a row.
type Sketch struct {
	cells []int64
	bound int64
	taken int64 // all the weight that the cells have taken
}

// NewSketch returns an empty sketch. More cells give a lower bound.
func NewSketch(cells int) *Sketch { return &Sketch{cells: make([]int64, cells)} }

// hasRow marks a cell that some row hashes to, so that [Table.Sift] passes its names on.
const hasRow = 1 << 62

func cellOf(cells []int64, hash uint64) *int64 { return &cells[hash>>32*uint64(len(cells))>>32] }

// Bound returns the most that any name has lost.
func (s *Sketch) Bound() int64 { return s.bound }

// Lost returns the most that one name has lost.
func (s *Sketch) Lost(hash uint64) int64 { return *cellOf(s.cells, hash) &^ hasRow }

// Take counts a name's weight as lost if that keeps it within the bound, and reports whether it did.
func (s *Sketch) Take(hash uint64, weight int64) bool {
	if s.Lost(hash)+weight > s.bound {
		return false
	}
	*cellOf(s.cells, hash) += weight
	s.took(weight)
	return true
}

// TakeRow counts a dropped row as lost, which had missed some weight before.
func (s *Sketch) TakeRow(hash uint64, weight, missed int64) {
	cell := cellOf(s.cells, hash)
	*cell = max(*cell&^hasRow, weight+missed) | *cell&hasRow
	s.bound = max(s.bound, weight+missed)
	s.took(weight)
}

// Raise allows for every name having lost that much more.
func (s *Sketch) Raise(weight int64) {
	for i := range s.cells {
		s.cells[i] += weight
	}
	s.bound += weight
}

// took keeps the bound well over the average cell, and so a flood of unique names out of the rows.
func (s *Sketch) took(weight int64) {
	const timesAverage = 5
	s.taken += weight
	if cells := int64(len(s.cells)); timesAverage*float64(s.taken) > float64(s.bound)*float64(cells) {
		average := s.taken/cells + 1
		s.bound = timesAverage*average + average/2
	}
}
