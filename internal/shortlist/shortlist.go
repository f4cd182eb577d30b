// Package shortlist keeps the first few of many items in a given order.
package shortlist

import "slices"

// A List holds up to twice its limit, and is cut back when it fills.
type List[T any] struct {
	limit   int
	compare func(a, b T) int
	items   []T
	cutBack bool
}

// New returns a list of the first limit items by compare. Of equal items, the earlier wins.
func New[T any](limit int, compare func(a, b T) int) *List[T] {
	return &List[T]{limit: max(limit, 0), compare: compare}
}

// Bar returns an item that any other has to come before to make the list, or
// nil while there is none. It lets a caller skip building an item.
func (l *List[T]) Bar() *T {
	if !l.cutBack || l.limit == 0 {
		return nil
	}
	return &l.items[l.limit-1]
}

// Add offers an item.
func (l *List[T]) Add(item T) {
	if bar := l.Bar(); l.limit == 0 || bar != nil && l.compare(item, *bar) >= 0 {
		return
	}
	if l.items = append(l.items, item); len(l.items)/2 >= l.limit {
		l.cut()
	}
}

func (l *List[T]) cut() {
	slices.SortStableFunc(l.items, l.compare)
	if len(l.items) >= l.limit {
		clear(l.items[l.limit:])
		l.items, l.cutBack = l.items[:l.limit], true
	}
}

// Sorted returns the list in order. It is never nil.
func (l *List[T]) Sorted() []T {
	l.cut()
	return append([]T{}, l.items...)
}
