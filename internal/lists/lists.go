// Package lists has the operations on slices that the standard library lacks.
package lists

import (
	"cmp"
	"slices"
)

// Merge returns the rows of both lists in the order of their ids, with those of one id added up.
func Merge[List ~[]Row, Row any, ID cmp.Ordered](a, b List, id func(*Row) ID, add func(to, from *Row)) List {
	type indexed struct {
		id  ID
		row *Row
	}
	order := make([]indexed, 0, len(a)+len(b))
	for _, list := range []List{a, b} {
		for i := range list {
			order = append(order, indexed{id(&list[i]), &list[i]})
		}
	}
	slices.SortFunc(order, func(x, y indexed) int { return cmp.Compare(x.id, y.id) })
	merged := make(List, 0, max(len(a), len(b)))
	for i, item := range order {
		if i > 0 && item.id == order[i-1].id {
			add(&merged[len(merged)-1], item.row)
		} else {
			merged = append(merged, *item.row)
		}
	}
	return merged
}

// SortLarge is a stable sort in place for items that are costly to move. It moves each once.
func SortLarge[T any, Key cmp.Ordered](list []T, key func(*T) Key) {
	type place struct {
		key  Key
		from int
	}
	order := make([]place, len(list))
	for i := range list {
		order[i] = place{key(&list[i]), i}
	}
	slices.SortFunc(order, func(a, b place) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.from, b.from)) })
	for start := range order {
		if order[start].from == start {
			continue
		}
		first, at := list[start], start
		for order[at].from != start {
			list[at], order[at].from, at = list[order[at].from], at, order[at].from
		}
		list[at], order[at].from = first, at
	}
}

// Head returns the first n items, or all if there are fewer.
func Head[T any](list []T, n int) []T { return list[:min(n, len(list))] }

// Resized returns a list of n items, in the room of the given one if they fit. The items are not cleared.
func Resized[T any](list []T, n int) []T { return Extended(list[:0], n) }

// Extended returns the list with n more items, which are not cleared.
func Extended[T any](list []T, n int) []T { return slices.Grow(list, n)[:len(list)+n] }

// SameSet reports whether two lists hold the same items, in any order and however often.
func SameSet[T comparable](a, b []T) bool {
	within := func(part, whole []T) bool {
		return !slices.ContainsFunc(part, func(item T) bool { return !slices.Contains(whole, item) })
	}
	return within(a, b) && within(b, a)
}

// Convert returns texts as another type of string, or nil if there are none.
func Convert[To, From ~string](texts []From) (converted []To) {
	for _, text := range texts {
		converted = append(converted, To(text))
	}
	return converted
}
