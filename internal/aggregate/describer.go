package aggregate

import "github.com/rdblens/rdblens/internal/content"

// A Describer says what the families of one summary hold.
type Describer struct{ content.Describer }

// Describer returns one that has learned which frameworks wrote the snapshot.
func (s *Summary) Describer() *Describer {
	var d Describer
	s.EachFamily(func(f *FamilyStats) { d.Learn(f.Sample) })
	return &d
}

// Of describes a family. It makes no sense for the (other) row, which mixes many.
func (d *Describer) Of(f *FamilyStats) content.Description { return d.Describe(f.Sample, f.Types) }
