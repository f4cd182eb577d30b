// Package glob matches key names as SCAN MATCH does: over bytes, with *, ?,
// [classes] and backslash escapes. Every string is a valid pattern.
package glob

import (
	"bytes"
	"strings"
)

// A Glob is a compiled pattern. It is safe for concurrent use.
type Glob struct {
	pattern string
	plain   bool // it has only stars and bytes that stand for themselves
	// runs are the fixed-length parts around the stars, so one more than the stars.
	runs []run
}

// A run matches a literal and then one byte from each set.
type run struct {
	literal string
	sets    []byteSet
}

type byteSet [4]uint64

func (s *byteSet) add(b byte)      { s[b>>6] |= 1 << (b & 63) }
func (s *byteSet) has(b byte) bool { return s[b>>6]>>(b&63)&1 != 0 }

func (s *byteSet) invert() {
	for i := range s {
		s[i] = ^s[i]
	}
}

// Compile prepares a pattern for matching.
func Compile(pattern string) *Glob {
	g := &Glob{pattern: pattern, plain: !strings.ContainsAny(pattern, `?[\`)}
	var literal []byte
	var sets []byteSet
	for rest := pattern; rest != ""; {
		b := rest[0]
		rest = rest[1:]
		var set byteSet
		switch b {
		case '*':
			g.runs = append(g.runs, run{string(literal), sets})
			literal, sets, rest = nil, nil, strings.TrimLeft(rest, "*")
			continue
		case '?':
			set.invert()
		case '[':
			set, rest = parseClass(rest)
		default:
			if b == '\\' && rest != "" {
				b, rest = rest[0], rest[1:]
			}
			if sets == nil {
				literal = append(literal, b)
				continue
			}
			set.add(b)
		}
		sets = append(sets, set)
	}
	g.runs = append(g.runs, run{string(literal), sets})
	return g
}

// parseClass reads what follows a [. A class that is never closed ends with the pattern.
func parseClass(class string) (set byteSet, rest string) {
	rest, negated := strings.CutPrefix(class, "^")
	for rest != "" && rest[0] != ']' {
		switch {
		case rest[0] == '\\' && len(rest) >= 2:
			set.add(rest[1])
			rest = rest[2:]
		case len(rest) >= 3 && rest[1] == '-':
			// The server compares C chars, which are signed on x86-64.
			from, to := int(int8(rest[0])), int(int8(rest[2]))
			for b := min(from, to); b <= max(from, to); b++ {
				set.add(byte(b))
			}
			rest = rest[3:]
		default:
			set.add(rest[0])
			rest = rest[1:]
		}
	}
	if negated {
		set.invert()
	}
	return set, strings.TrimPrefix(rest, "]")
}

// String returns the pattern as it was written.
func (g *Glob) String() string { return g.pattern }

// Match reports whether the whole name matches. It takes at most
// len(name) * len(pattern) steps and does not allocate.
func (g *Glob) Match(name []byte) bool {
	if len(name) == 0 {
		// The server skips matching for "*" alone; "**" does not match the empty name.
		return g.pattern == "" || g.pattern == "*"
	}
	first, last := &g.runs[0], &g.runs[len(g.runs)-1]
	if first.len() > 0 && !first.starts(name) {
		return false
	}
	name = name[first.len():]
	if len(g.runs) == 1 {
		return len(name) == 0
	}
	tail := len(name) - last.len()
	if tail < 0 || tail < len(name) && !last.starts(name[tail:]) {
		return false
	}
	name = name[:tail]
	// The leftmost match of each run leaves the most room for the rest, so none is tried twice.
	for i := 1; i < len(g.runs)-1; i++ {
		at := g.runs[i].index(name)
		if at < 0 {
			return false
		}
		name = name[at+g.runs[i].len():]
	}
	return true
}

// Stars returns how many stars the pattern has. Several in a row count as one.
func (g *Glob) Stars() int { return len(g.runs) - 1 }

// Starred fills texts with what the first stars take of a name that matches, each as little as it can.
func (g *Glob) Starred(texts [][]byte, name []byte) [][]byte {
	name = name[g.runs[0].len() : len(name)-g.runs[len(g.runs)-1].len()]
	for i := range texts {
		if texts[i] = name; i+1 < g.Stars() {
			at := g.runs[i+1].index(name)
			texts[i], name = name[:at], name[at+g.runs[i+1].len():]
		}
	}
	return texts
}

// MayOverlap is false if no name can match both globs.
func (g *Glob) MayOverlap(other *Glob) bool {
	a, b := g.runs[0].literal, other.runs[0].literal
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}

// Covers reports whether the glob is sure to match whatever stands for each * of a text.
func (g *Glob) Covers(text []byte) bool { return g.plain && g.Match(text) }

// MayMatchAfter is false if no name with that start can match.
func (g *Glob) MayMatchAfter(start []byte) bool {
	n := min(len(start), len(g.runs[0].literal))
	return string(start[:n]) == g.runs[0].literal[:n]
}

// MayStartWith is false if no name that starts with b can match.
func (g *Glob) MayStartWith(b byte) bool { return g.runs[0].literal == "" || g.runs[0].literal[0] == b }

func (r *run) len() int { return len(r.literal) + len(r.sets) }

// index returns where the run first matches in a name, or -1.
func (r *run) index(name []byte) int {
	for at := 0; at+r.len() <= len(name); at++ {
		if r.literal != "" {
			skip := bytes.IndexByte(name[at:], r.literal[0])
			if at += skip; skip < 0 {
				break
			}
		}
		if r.len() == 1 && r.sets == nil || r.starts(name[at:]) {
			return at
		}
	}
	return -1
}

func (r *run) starts(name []byte) bool {
	n := len(r.literal)
	if len(name) < r.len() || n > 0 && (name[0] != r.literal[0] || string(name[:n]) != r.literal) {
		return false
	}
	for i := range r.sets {
		if !r.sets[i].has(name[n+i]) {
			return false
		}
	}
	return true
}

// Quote returns a pattern that matches literal and nothing else.
func Quote(literal string) string {
	var quoted strings.Builder
	for i := range len(literal) {
		if strings.IndexByte(`*?[]\`, literal[i]) >= 0 {
			quoted.WriteByte('\\')
		}
		quoted.WriteByte(literal[i])
	}
	return quoted.String()
}
