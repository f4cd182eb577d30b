package heavy

// A Memo remembers something about short names that were met lately, and
// recognises them in less time than hashing takes. The zero value is empty.
type Memo[T any] struct {
	entries [256]memoEntry[T]
}

type memoEntry[T any] struct {
	words mask
	mark  uint64 // 1 + the name's size, or 0 if unused
	hash  uint64
	value T
}

func memoPlace(w0, w1, w2, w3 uint64) uint8 {
	return uint8((w0 + w1>>1 + w2>>2 + w3>>3) * 0x9e3779b97f4a7c15 >> 56)
}

// Forget empties the memo.
func (m *Memo[T]) Forget() { clear(m.entries[:]) }

// Set remembers a name's hash and value, if the name is short.
func (m *Memo[T]) Set(name []byte, hash uint64, value T) {
	var copied padded
	if copy(copied[:], name) == len(name) {
		w := mask{word(&copied, 0), word(&copied, 1), word(&copied, 2), word(&copied, 3)}
		m.entries[memoPlace(w[0], w[1], w[2], w[3])] = memoEntry[T]{w, 1 + uint64(len(name)), hash, value}
	}
}

// Recall sets the Hash and value of each item up to the first that it does not know, and returns how many.
func (m *Memo[T]) Recall(text []byte, items []Item, values []T) int {
	text, values = text[:cap(text)], values[:len(items)]
	for i := range items {
		start, size := uint(items[i].Start), uint(items[i].End-items[i].Start)
		if size > Slack || start+Slack > uint(len(text)) {
			return i
		}
		name, keep := (*padded)(text[start:start+Slack]), &masks[size]
		w0, w1, w2, w3 := word(name, 0)&keep[0], word(name, 1)&keep[1], word(name, 2)&keep[2], word(name, 3)&keep[3]
		e := &m.entries[memoPlace(w0, w1, w2, w3)]
		if w0 != e.words[0] || w1 != e.words[1] || w2 != e.words[2] || w3 != e.words[3] || e.mark != 1+uint64(size) {
			return i
		}
		items[i].Hash, values[i] = e.hash, e.value
	}
	return len(items)
}
