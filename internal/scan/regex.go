package scan

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// A regex matches as package regexp does, but takes one table step for each byte
// of a name. Package regexp alone would cost more than all the rest of a report.
// The table is a deterministic automaton, built as names need it. It is not safe for concurrent use.
type regex struct {
	general *regexp.Regexp // for names that are not ASCII, or that need too many states
	program *syntax.Prog

	next    [][utf8.RuneSelf]uint16
	states  []regexState
	numbers map[string]uint16
}

// A regexState is what the bytes so far leave to be matched.
type regexState struct {
	waiting []uint32 // instructions
	last    rune     // like the last byte, as far as ^ and \b care; or -1
	atEnd   bool     // a name that ends here matches
}

// The first numbers of states.
const (
	unknownState = iota
	matchedState
	failedState
	startState

	maxStates = 1024
)

func compileRegex(expression string) *regex {
	r := &regex{general: regexp.MustCompile(expression), numbers: map[string]uint16{}}
	parsed, _ := syntax.Parse(expression, syntax.Perl) // as MustCompile has just done
	r.program, _ = syntax.Compile(parsed.Simplify())
	r.next, r.states = make([][utf8.RuneSelf]uint16, startState), make([]regexState, startState)
	r.number(nil, -1)
	return r
}

func (r *regex) Match(name []byte) bool {
	state := uint16(startState)
	for _, c := range name {
		if c >= utf8.RuneSelf {
			return r.general.Match(name)
		}
		next := r.next[state][c]
		if next == unknownState && len(r.states) < maxStates {
			next = r.step(r.states[state], rune(c))
			r.next[state][c] = next
		}
		if state = next; state < startState {
			return state == matchedState || state == unknownState && r.general.Match(name)
		}
	}
	return r.states[state].atEnd
}

func (r *regex) step(from regexState, c rune) uint16 {
	waiting, matched := r.advance(from, c)
	switch {
	case matched:
		return matchedState
	case len(waiting) == 0 && r.program.StartCond()&syntax.EmptyBeginText != 0:
		return failedState
	case syntax.IsWordChar(c):
		c = 'a'
	case c != '\n':
		c = ' '
	}
	return r.number(waiting, c)
}

// advance returns the instructions that wait after c, which is -1 at the end,
// and whether a match ends ahead of it. A match may start anywhere.
func (r *regex) advance(from regexState, c rune) (waiting []uint32, matched bool) {
	context, seen := syntax.EmptyOpContext(from.last, c), make([]bool, len(r.program.Inst))
	for todo := append(slices.Clone(from.waiting), uint32(r.program.Start)); len(todo) > 0; {
		at := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; seen[at] {
			continue
		}
		seen[at] = true
		switch inst := &r.program.Inst[at]; inst.Op {
		case syntax.InstMatch:
			return nil, true
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			todo = append(todo, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			todo = append(todo, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^context == 0 {
				todo = append(todo, inst.Out)
			}
		default:
			if inst.MatchRune(c) {
				waiting = append(waiting, inst.Out)
			}
		}
	}
	slices.Sort(waiting)
	return slices.Compact(waiting), false
}

func (r *regex) number(waiting []uint32, last rune) uint16 {
	key := fmt.Sprint(waiting, last)
	if r.numbers[key] == unknownState {
		state := regexState{waiting: waiting, last: last}
		_, state.atEnd = r.advance(state, -1)
		r.numbers[key], r.states, r.next = uint16(len(r.states)), append(r.states, state), append(r.next, [utf8.RuneSelf]uint16{})
	}
	return r.numbers[key]
}
