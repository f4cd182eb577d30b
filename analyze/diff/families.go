package diff

import (
	"github.com/rdblens/rdblens/analyze/pattern"
	"github.com/rdblens/rdblens/analyze/summary"
)

// NewFamilies returns the families of the new side, under the names that Patterns has.
func (d *Diff) NewFamilies() *pattern.Families[summary.FamilyStats] { return d.after.families }

// NamesWork reports whether a family's name suggests work in hand, which is deleted when done.
func NamesWork(family string) bool { return workNames.MatchString(family) }
