// Package globs tells, without any keys, how the keys of globs and of families' patterns relate.
package globs

import (
	"slices"
	"strings"
)

// LiteralStart returns a glob or pattern up to the first byte that may not stand for itself.
func LiteralStart(glob string) string { return glob[:strings.IndexAny(glob+"*", `*?[\`)] }

// Cover reports whether one of the globs certainly matches every key of a family.
func Cover(globs []string, family string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		start := LiteralStart(glob)
		return glob == start+"*" && strings.HasPrefix(LiteralStart(family), start) || glob == family && !strings.ContainsAny(glob, `?[\`)
	})
}

// MayOverlap reports whether a name can start with both of two texts.
func MayOverlap(a, b string) bool { return strings.HasPrefix(a, b) || strings.HasPrefix(b, a) }
