package diff

import "github.com/rdblens/rdblens/analyze"

// NewFamilies returns the families of the new side, under the names that Patterns has.
func (d *Diff) NewFamilies() *analyze.Families { return d.after.families }

// NamesWork reports whether a family's name suggests work in hand, which is deleted when done.
func NamesWork(family string) bool { return workNames.MatchString(family) }
