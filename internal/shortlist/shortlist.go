// Package shortlist keeps the first few of many items in a given order.
package shortlist

import (
	"cmp"
	"slices"
)

// A List is a heap whose root is the item that goes first when a better one comes.
type List[T any] struct {
	limit   int
	compare func(a, b T) int
	heap    []entry[T]
	added   int
}

type entry[T any] struct {
	item  T
	order int
}

// New returns a list of the first limit items by compare. Of equal items, the earlier wins.
func New[T any](limit int, compare func(a, b T) int) *List[T] {
	return &List[T]{limit: max(limit, 0), compare: compare}
}

// Bar returns the item that any other has to come before to make the list, and
// that the next one to do so replaces; or nil while there is room.
func (l *List[T]) Bar() *T {
	if len(l.heap) < l.limit || l.limit == 0 {
		return nil
	}
	return &l.heap[0].item
}

// Admits reports whether Add would keep an item.
func (l *List[T]) Admits(item T) bool {
	return len(l.heap) < l.limit || l.limit > 0 && l.compare(item, l.heap[0].item) < 0
}

// Add offers an item.
func (l *List[T]) Add(item T) {
	if l.Admits(item) {
		l.Put(item)
	}
}

// Put adds an item that the list admits.
func (l *List[T]) Put(item T) {
	if l.added++; len(l.heap) == l.limit {
		l.heap[0] = entry[T]{item, l.added}
		l.sink(0)
		return
	}
	if l.heap = append(l.heap, entry[T]{item, l.added}); len(l.heap) == l.limit {
		for i := l.limit/2 - 1; i >= 0; i-- {
			l.sink(i)
		}
	}
}

func (l *List[T]) order(a, b entry[T]) int {
	return cmp.Or(l.compare(a.item, b.item), a.order-b.order)
}

func (l *List[T]) sink(i int) {
	heap, sinking := l.heap, l.heap[i]
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && l.order(heap[child+1], heap[child]) > 0 {
			child++
		}
		if l.order(heap[child], sinking) < 0 {
			break
		}
		heap[i] = heap[child]
	}
	heap[i] = sinking
}

// Sorted returns the list in order. It is never nil.
func (l *List[T]) Sorted() []T {
	items := make([]T, len(l.heap))
	for i, e := range slices.SortedFunc(slices.Values(l.heap), l.order) {
		items[i] = e.item
	}
	return items
}
