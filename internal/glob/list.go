package glob

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/rdblens/rdblens/internal/arith"
)

// none stands for no glob. It is above the position of any, since the lowest wins.
const none = math.MaxInt32

// A List is globs in order, of which a [Matcher] finds the first that matches.
// It is safe for concurrent use.
type List struct {
	Globs   []*Glob
	trie    []node // so that globs share their starts
	classOf [256]uint8
	classes int32 // of bytes that no glob tells apart
}

// A node is a position in some globs.
type node struct {
	edges       []edge
	afterStar   bool  // so any byte leads back to it
	ends        int32 // the first glob that ends here
	first, last int32 // of the globs that pass through it
}

// An edge takes one byte of a set or, with no set, enters a star.
type edge struct {
	set *byteSet
	to  int32
}

// CompileList prepares patterns for matching together.
func CompileList(patterns []string) *List {
	l, sets := &List{classes: 1, trie: []node{{ends: none, last: -1}}}, map[byteSet]*byteSet{}
	for i, pattern := range patterns {
		g, at, position := Compile(pattern), int32(0), int32(i)
		l.Globs, l.trie[0].last = append(l.Globs, g), position
		follow := func(set *byteSet) {
			from := &l.trie[at]
			if known := slices.IndexFunc(from.edges, func(e edge) bool { return e.set == set }); known >= 0 {
				at = from.edges[known].to
			} else {
				at = int32(len(l.trie))
				from.edges = append(from.edges, edge{set, at})
				l.trie = append(l.trie, node{afterStar: set == nil, ends: none, first: position})
			}
			l.trie[at].last = position
		}
		take := func(set byteSet) {
			if sets[set] == nil {
				sets[set] = new(set)
				l.splitClasses(&set)
			}
			follow(sets[set])
		}
		for n, run := range g.runs {
			if n > 0 {
				follow(nil)
			}
			for _, b := range []byte(run.literal) {
				var set byteSet
				set.add(b)
				take(set)
			}
			for _, set := range run.sets {
				take(set)
			}
		}
		l.trie[at].ends = min(l.trie[at].ends, position)
	}
	return l
}

func (l *List) splitClasses(set *byteSet) {
	var numbers [2][256]int32 // from 1, by membership and old class
	l.classes = 0
	for b, class := range l.classOf {
		number := &numbers[set[b>>6]>>(b&63)&1][class]
		if *number == 0 {
			l.classes++
			*number = l.classes
		}
		l.classOf[b] = uint8(*number - 1)
	}
}

// matcherBytes bounds what a Matcher remembers. Past it, the Matcher starts afresh.
const matcherBytes = 8 << 20

// A Matcher reads a name once however many globs there are. It is a
// deterministic automaton whose states, each a set of nodes, are built as names
// reach them. It is not safe for concurrent use.
type Matcher struct {
	*List
	// A state is the offset of a row here, which holds the next state for each class of byte.
	// It is odd if a glob has matched in it.
	rows  []int32
	start int32
	nodes []string         // of each row, in four bytes each
	known map[string]int32 // by nodes
	size  int
}

// The offsets of the facts about a state, which are stored just ahead of its row.
const (
	matched   = -1 - iota // the glob that matches whatever follows. Later states forget it, which keeps them few
	ends                  // the glob that matches if the name ends here
	candidate             // if the state is settled, the one glob that may still match
	settled               // 1 if the state leads only to itself
	number                // of the row

	// unbuilt is the first row, which stands for any state that is not built yet.
	unbuilt = 1 - number
	header  = -number
)

// Matcher returns a new Matcher of the list.
func (l *List) Matcher() *Matcher {
	m := &Matcher{List: l}
	m.reset()
	return m
}

func (m *Matcher) reset() {
	m.rows, m.nodes, m.known, m.size = m.rows[:0], m.nodes[:0], map[string]int32{}, 0
	m.addRow("", none, none, none, true)
	clear(m.known)
	m.start = m.stateOf(m.enter(nil, 0))
}

// First returns the position of the first glob that matches a name, or -1.
func (m *Matcher) First(name []byte) int {
	at, first := m.read(name)
	return m.result(name, at, first)
}

// read returns the state after some text, and the first glob that matches whatever follows.
func (m *Matcher) read(text []byte) (at, first int32) {
	at, first = m.start, m.rows[m.start+matched]
	for i := 0; i < len(text) && m.rows[at+settled] == 0; i++ {
		next := m.rows[at+int32(m.classOf[text[i]])]
		if next == unbuilt {
			next = m.build(at, text[i])
		}
		at, first = next, min(first, m.rows[next+matched])
	}
	return at, first
}

// FirstAfter is [Matcher.First] for all names with one start, if it is sure that they agree.
// The glob then ends in a star, and matches the start itself.
func (m *Matcher) FirstAfter(start []byte) (position int, sure bool) {
	at, first := m.read(start)
	if len(start) == 0 || m.rows[at+settled] == 0 {
		return 0, false
	}
	if other := m.rows[at+candidate]; other < first {
		g := m.Globs[other]
		if g.runs[len(g.runs)-1].len() == 0 && g.Match(start) {
			return int(other), true
		} else if g.MayMatchAfter(start) {
			return 0, false
		}
	}
	return m.result(start, unbuilt, first), true
}

func (m *Matcher) result(name []byte, at, first int32) int {
	if len(name) == 0 {
		return slices.IndexFunc(m.Globs, func(g *Glob) bool { return g.Match(name) })
	}
	first = min(first, m.rows[at+ends])
	if other := m.rows[at+candidate]; other < first && m.Globs[other].Match(name) {
		return int(other)
	} else if first == none {
		return -1
	}
	return int(first)
}

// FirstOfEach appends what [Matcher.First] returns for names whose first bytes are shared.
// It reads four at a time, since each step waits for the one before it.
func (m *Matcher) FirstOfEach(firsts []int32, names [][]byte, shared int) []int32 {
	const together, stride = 4, 16
	start, sure := int32(unbuilt), int32(none)
	for ; len(names) >= together; names = names[together:] {
		if start == unbuilt {
			start, sure = m.read(names[0][:shared])
		}
		rows, four := m.rows, (*[together][]byte)(names)
		at, first := [together]int32{start, start, start, start}, [together]int32{sure, sure, sure, sure}
		read, shortest := shared, min(len(four[0]), len(four[1]), len(four[2]), len(four[3]))
		for read < shortest && rows[at[0]+settled]&rows[at[1]+settled]&rows[at[2]+settled]&rows[at[3]+settled] == 0 {
			before, end := at, min(read+stride, shortest)
			if m.step(four, &at, read, end) {
				for i, name := range four {
					_, first[i] = m.walk(before[i], first[i], name[read:end])
				}
			}
			read = end
		}
		var results [together]int32
		for i, name := range four {
			at[i], first[i] = m.walk(at[i], first[i], name[read:])
			results[i] = int32(m.result(name, at[i], first[i]))
		}
		for i, name := range four {
			if at[i] == unbuilt {
				results[i], start = int32(m.First(name)), unbuilt // which may forget all states
			}
		}
		firsts = append(firsts, results[:]...)
	}
	for _, name := range names {
		firsts = append(firsts, int32(m.First(name)))
	}
	return firsts
}

// step reads the same bytes of four names, and reports whether any passed a state in which a glob has matched.
func (m *Matcher) step(names *[4][]byte, at *[4]int32, from, to int) (anyMatched bool) {
	rows, classOf, passed := m.rows, &m.classOf, int32(0)
	a, b, c, d := at[0], at[1], at[2], at[3]
	first := names[0][from:to]
	second, third, fourth := names[1][from:][:len(first)], names[2][from:][:len(first)], names[3][from:][:len(first)]
	for i := range first {
		a, b = rows[a+int32(classOf[first[i]])], rows[b+int32(classOf[second[i]])]
		c, d = rows[c+int32(classOf[third[i]])], rows[d+int32(classOf[fourth[i]])]
		passed |= a | b | c | d
	}
	at[0], at[1], at[2], at[3] = a, b, c, d
	return passed&1 != 0
}

// walk is [Matcher.read] from any state on, by the states that are built.
func (m *Matcher) walk(at, first int32, text []byte) (_, _ int32) {
	for i := 0; i < len(text) && m.rows[at+settled] == 0; i++ {
		at = m.rows[at+int32(m.classOf[text[i]])]
		first = min(first, m.rows[at+matched])
	}
	return at, first
}

// enter adds a node, and the star that may follow it.
func (m *Matcher) enter(reached []int32, at int32) []int32 {
	reached = append(reached, at)
	for _, e := range m.trie[at].edges {
		if e.set == nil {
			reached = append(reached, e.to)
		}
	}
	return reached
}

// build returns the state that a byte leads to.
func (m *Matcher) build(from int32, b byte) int32 {
	var reached []int32
	for nodes := []byte(m.nodes[m.rows[from+number]]); len(nodes) > 0; nodes = nodes[4:] {
		at := int32(binary.LittleEndian.Uint32(nodes))
		n := &m.trie[at]
		if n.afterStar && n.edges != nil {
			reached = append(reached, at)
		}
		for _, e := range n.edges {
			if e.set != nil && e.set.has(b) {
				reached = m.enter(reached, e.to)
			}
		}
	}
	if m.size > matcherBytes {
		m.reset()
		return m.stateOf(reached)
	}
	to := m.stateOf(reached)
	m.rows[from+int32(m.classOf[b])] = to
	return to
}

func (m *Matcher) stateOf(reached []int32) int32 {
	slices.Sort(reached)
	sure, ending, first, last := int32(none), int32(none), int32(none), int32(-1)
	for _, at := range reached {
		if n := &m.trie[at]; n.afterStar {
			sure = min(sure, n.ends)
		}
	}
	var key []byte
	for _, at := range slices.Compact(reached) {
		if n := &m.trie[at]; n.first <= sure { // later globs have lost
			if key, ending = binary.LittleEndian.AppendUint32(key, uint32(at)), min(ending, n.ends); n.first < sure {
				first, last = min(first, n.first), max(last, n.last)
			}
		}
	}
	if state, ok := m.known[string(key)]; ok {
		return state
	}
	if last < 0 {
		first = none
	}
	if first >= last {
		return m.addRow(string(key), sure, none, first, true)
	}
	return m.addRow(string(key), sure, ending, none, false)
}

func (m *Matcher) addRow(nodes string, sure, ending, onlyCandidate int32, isSettled bool) (state int32) {
	const overhead = 64
	if (len(m.rows)+header)%2 != arith.OneIf(sure != none) {
		m.rows = append(m.rows, 0)
	}
	m.rows = append(m.rows, int32(len(m.nodes)), int32(arith.OneIf(isSettled)), onlyCandidate, ending, sure)
	state, next := int32(len(m.rows)), int32(unbuilt)
	if isSettled {
		next = state
	}
	for range m.classes {
		m.rows = append(m.rows, next)
	}
	m.nodes, m.known[nodes] = append(m.nodes, nodes), state
	m.size += len(nodes) + overhead + 4*int(m.classes+header)
	return state
}
