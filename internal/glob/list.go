package glob

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// A List is globs in order, of which a [Matcher] finds the first that matches.
// It is safe for concurrent use.
type List struct {
	Globs []*Glob

	steps   []step  // of all globs, end to end
	starts  []int32 // the first step of each
	classOf [256]uint8
	classes int // of bytes that no glob tells apart
}

// A step is a position in a glob: ahead of one byte to match, or at the end.
type step struct {
	set       *byteSet // nil at the end
	glob      int32
	afterStar bool
}

// CompileList prepares patterns for matching together.
func CompileList(patterns []string) *List {
	l, sets := &List{classes: 1}, map[byteSet]*byteSet{}
	for i, pattern := range patterns {
		g, afterStar := Compile(pattern), false
		l.Globs, l.starts = append(l.Globs, g), append(l.starts, int32(len(l.steps)))
		add := func(set byteSet) {
			if sets[set] == nil {
				sets[set] = new(set)
				l.splitClasses(&set)
			}
			l.steps, afterStar = append(l.steps, step{sets[set], int32(i), afterStar}), false
		}
		for n, run := range g.runs {
			afterStar = n > 0
			for _, b := range []byte(run.literal) {
				var set byteSet
				set.add(b)
				add(set)
			}
			for _, set := range run.sets {
				add(set)
			}
		}
		l.steps = append(l.steps, step{nil, int32(i), afterStar})
	}
	return l
}

func (l *List) splitClasses(set *byteSet) {
	var numbers [2][256]int // from 1, by membership and old class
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
const matcherBytes = 6 << 20

// remembered is how much of a name a Matcher need not read again if the next starts alike.
const remembered = 128

// A Matcher reads a name once however many globs there are. It is a
// deterministic automaton whose states, each a set of steps, are built as names
// reach them. It is not safe for concurrent use.
type Matcher struct {
	*List
	start int32
	// A state is the offset of its row here, which holds the next state for each
	// class of byte: 0 if that is not built yet, and below 0 for a result.
	next    []int32
	states  []state // by row
	results []result
	known   map[string]int32 // by steps
	size    int

	// The start of the last name, as far as it was read, and the state after each of those bytes.
	last  [remembered]byte
	trail [remembered]int32
	read  int
}

type state struct {
	steps string // each in four bytes
	first int32  // the glob that matches if the name ends here, or -1
}

// A result is where reading stops, since one glob at most is still in doubt.
type result struct{ inDoubt, otherwise int32 }

// Matcher returns a new Matcher of the list.
func (l *List) Matcher() *Matcher {
	m := &Matcher{List: l}
	m.reset()
	return m
}

func (m *Matcher) reset() {
	m.next, m.states, m.results = append(m.next[:0], make([]int32, m.classes)...), []state{{}}, nil // row 0 is no state
	m.known, m.size, m.read = map[string]int32{}, 0, 0
	m.start = m.stateOf(m.starts)
}

// First returns the position of the first glob that matches a name, or -1.
func (m *Matcher) First(name []byte) int {
	if len(name) == 0 {
		return slices.IndexFunc(m.Globs, func(g *Glob) bool { return g.Match(name) })
	}
	at, i := m.start, m.common(name)
	if i > 0 {
		at = m.trail[i-1]
	}
	if at > 0 && i < len(name) {
		at = m.walk(at, name, i)
	}
	if at > 0 {
		return int(m.states[at/int32(m.classes)].first)
	}
	r := m.results[^at]
	if r.inDoubt >= 0 && m.Globs[r.inDoubt].Match(name) {
		return int(r.inDoubt)
	}
	return int(r.otherwise)
}

// common returns how many of the bytes that were last read a name starts with.
func (m *Matcher) common(name []byte) (n int) {
	most := min(m.read, len(name))
	for ; n+8 <= len(name) && n < most; n += 8 {
		if differ := binary.LittleEndian.Uint64(name[n:]) ^ binary.LittleEndian.Uint64(m.last[n:]); differ != 0 {
			return min(n+bits.TrailingZeros64(differ)/8, most)
		}
	}
	for n < most && name[n] == m.last[n] {
		n++
	}
	return min(n, most)
}

// walk reads a name from byte i on, up to a result.
func (m *Matcher) walk(at int32, name []byte, i int) int32 {
	next, classOf, whole := m.next, &m.classOf, true
	for ; i < len(name) && at > 0; i++ {
		from, b := at, name[i]
		if at = next[int(at)+int(classOf[b])]; at == 0 {
			if m.size > matcherBytes {
				whole = false // the states so far are about to go
			}
			at = m.build(from, b)
			next = m.next
		}
		if i < remembered {
			m.last[i], m.trail[i] = b, at
		}
	}
	if whole {
		m.read = min(i, remembered)
	}
	return at
}

// build returns the state that a byte leads to.
func (m *Matcher) build(from int32, b byte) int32 {
	var reached []int32
	reach := func(at int32) {
		// Whatever an earlier step of the same glob could match, the star can too.
		for n := len(reached); n > 0 && m.steps[at].afterStar && m.steps[reached[n-1]].glob == m.steps[at].glob; n-- {
			reached = reached[:n-1]
		}
		reached = append(reached, at)
	}
	for steps := []byte(m.states[from/int32(m.classes)].steps); len(steps) > 0; steps = steps[4:] {
		at := int32(binary.LittleEndian.Uint32(steps))
		if m.steps[at].afterStar {
			reach(at)
		}
		if set := m.steps[at].set; set != nil && set.has(b) {
			reach(at + 1)
		}
	}
	if m.size > matcherBytes {
		m.reset()
		return m.stateOf(reached)
	}
	to := m.stateOf(reached)
	m.next[from+int32(m.classOf[b])] = to
	return to
}

// stateOf takes steps in ascending order.
func (m *Matcher) stateOf(steps []int32) int32 {
	var key []byte
	first, r, several := int32(-1), result{-1, -1}, false
	for _, at := range steps {
		s := &m.steps[at]
		if key = binary.LittleEndian.AppendUint32(key, uint32(at)); s.set == nil && first < 0 {
			first = s.glob
		}
		if s.set == nil && s.afterStar { // it matches whatever follows, so later globs have lost
			r.otherwise = s.glob
			break
		}
		several, r.inDoubt = several || r.inDoubt >= 0 && r.inDoubt != s.glob, s.glob
	}
	if number, ok := m.known[string(key)]; ok {
		return number
	}
	const overhead = 64
	number, text := ^int32(len(m.results)), string(key)
	if m.size += len(key) + overhead; several {
		number, m.size = int32(len(m.next)), m.size+4*m.classes
		m.next, m.states = append(m.next, make([]int32, m.classes)...), append(m.states, state{text, first})
	} else {
		m.results = append(m.results, r)
	}
	m.known[text] = number
	return number
}
