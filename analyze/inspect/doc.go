// Package inspect looks inside one key of a dump, or with a [FamilySearch] at one family.
//
// A [Search] reads each dump once, to its verified end, and its [Result]
// describes the key in memory that does not depend on the key's size, beyond
// its largest element. Counts, sizes and the largest elements are exact.
// Field-name patterns and the compression estimate come from samples, which
// are the same on every run.
//
// Members of lists, sets and sorted sets are values, and so are left out
// unless [Options.Values] is set. The names of fields, groups and consumers are not.
package inspect
