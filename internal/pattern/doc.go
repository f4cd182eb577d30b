// Package pattern groups key names into families such as user:*:fans.
//
// A name first becomes a shape, with a * for each id that shows in the name
// itself. A [Table] counts shapes, and learns the ids that look like words from
// how many values a position takes:
//
//	name               shape              family
//	user:1000:fans     user:*:fans        user:*:fans
//	cart:alice:items   cart:alice:items   cart:*:items
//
// Learning normally waits until every key is in, so their order cannot matter.
// A table that fills up learns early, and folds its lightest rows into one if
// that does not make room. Its [Naming] then gives the family of any key, for a
// second pass.
//
// Names, shapes and patterns are raw bytes; escaping them is the caller's job.
// A * in a name stays a *, so that key counts with those that have an id there.
package pattern
