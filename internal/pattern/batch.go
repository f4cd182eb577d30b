package pattern

import (
	"runtime"

	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/internal/lists"
)

// A Matcher tries a table's rules on a batch of shapes ahead of [Table.AddAll], so that
// several cores can. Rules are only ever appended, so what it finds holds however old
// its copy of them is. The zero value is ready for use.
type Matcher struct {
	rules   []Rule
	matches []match // for each shape
}

// A match says that no rule ahead of this one fits a shape. Unless end is 0, this one does, with an id that ends there.
type match struct{ rule, end int32 }

// Match must come before each [Table.AddAll]. It tries the shapes that have one key, since the others mostly have a row.
func (m *Matcher) Match(text []byte, shapes []heavy.Item) {
	m.matches = lists.Resized(m.matches, len(shapes))
	clear(m.matches)
	for i := 0; len(m.rules) > 0 && i < len(shapes); i++ {
		if item := &shapes[i]; item.Count == 1 {
			m.matches[i] = nextMatch(m.rules, 0, borrow(text[item.Start:item.End]))
		}
	}
}

// nextMatch returns the first rule from some position on that fits a shape, or else the position past the last.
func nextMatch(rules []Rule, from int32, shape string) match {
	for i := from; int(i) < len(rules); i++ {
		if end, ok := rules[i].find(shape); ok {
			return match{i, int32(end)}
		}
	}
	return match{rule: int32(len(rules))}
}

// AddAll is [Table.Add] for a batch of shapes, which are parts of text. It appends the place of each.
func (t *Table[S, P]) AddAll(places []Place[S], text []byte, shapes []heavy.Item, m *Matcher) []Place[S] {
	t.reserve(len(shapes))
	t.prefetch(shapes)
	var single, unknown int
	for i := range shapes {
		item := &shapes[i]
		single += arith.OneIf(item.Count == 1)
		if at := t.index.Find(item.Hash); at >= 0 {
			places = append(places, t.place(at, item.Hash))
		} else {
			places, unknown = append(places, t.addUnknown(text[item.Start:item.End], item, m.matches[i])), unknown+1
		}
	}
	// Matching is wasted on the shapes that have a row.
	if m.rules = t.state.Rules; 2*unknown < single {
		m.rules = nil
	}
	return places
}

// prefetch loads what the shapes will first need, so that the cache misses overlap.
func (t *Table[S, P]) prefetch(shapes []heavy.Item) {
	t.guesses = t.index.Guess(t.guesses[:0], shapes)
	for _, at := range t.guesses {
		lists.Prefetch(t.state.Rows[at : at+1])
	}
	if t.taken != nil {
		var sum int64
		for i := range shapes {
			sum += t.taken[shapes[i].Hash%takenCells].votes
		}
		runtime.KeepAlive(sum)
	}
}
