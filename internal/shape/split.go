package shape

import (
	"cmp"
	"math/bits"

	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/lists"
)

// A part is the place of a window in the names. The assembly knows this layout.
type part struct {
	start uint32
	// size starts as what is left of the name, up to manyBytes. Marking cuts it down to a window.
	size uint16
	// prefixEnds marks where a prefix as short as the v1 of v1_Zk3x9Qa can end. Only a name's first part has one.
	prefixEnds uint16
}

const (
	// manyBytes is more than two windows hold.
	manyBytes = 2*windowBytes + 1
	// shortRest is the least that a cut should leave of a name.
	shortRest = 24
)

func (p part) end() uint32 { return p.start + uint32(p.size) }

// markAll cuts the names into parts and marks the ids of each. It leaves the number of each name's last part in the End of its item.
// How many parts a name has cannot be predicted, so each round takes one more of every name that goes on.
func (s *Shaper) markAll(names []byte, bounds []uint32) {
	count := len(bounds) - 1
	items, parts, next, long := lists.Resized(s.Items, count), lists.Resized(s.parts, count), lists.Resized(s.next, count), lists.Resized(s.long, count)
	count = 0
	for i := range items {
		size, p := bounds[i+1]-bounds[i], &parts[i]
		p.start, p.size, p.prefixEnds = bounds[i], uint16(min(size, manyBytes)), 0b1111
		items[i].End, next[i], long[count] = uint32(i), uint32(i+1), uint32(i)
		count += arith.OneIf(size > windowBytes)
	}
	s.Items, s.parts, s.next, s.long = items, parts, next, long[:count]
	s.ids, s.joins, s.control, s.tooLong = s.ids[:0], s.joins[:0], s.control[:0], s.tooLong[:0]
	s.mark(names)
	for round := 1; len(s.long) > 0; round++ {
		if round == mostWindows {
			s.tooLong = append(s.tooLong, s.long...)
			break
		}
		s.addParts(names, bounds)
		s.mark(names)
	}
	s.joinAtCuts(names)
}

// addParts adds the next part of each long name, and keeps the names that will need another.
func (s *Shaper) addParts(names []byte, bounds []uint32) {
	number, joined, kept := uint32(len(s.parts)), len(s.joins), 0
	items, long := s.Items, s.long
	parts, next, joins := lists.Extended(s.parts, len(long)), lists.Extended(s.next, len(long)), lists.Extended(s.joins, len(long))
	for _, i := range long {
		before, end := items[i].End, bounds[i+1]
		start := parts[before].end()
		last := names[start-1]
		if IsAlnum(last) {
			start += s.skipToken(before, names[start-windowBytes:end])
		}
		p := &parts[number]
		p.start, p.size, p.prefixEnds = start, uint16(min(end-start, manyBytes)), 0
		items[i].End, next[number], next[before] = number, next[before], number
		joins[joined], long[kept] = before, i
		mayGoOn := int(joinerBit(last) | s.ids[before]>>((parts[before].size-1)%64)&1)
		number, joined, kept = number+1, joined+mayGoOn, kept+arith.OneIf(end-start > windowBytes)
	}
	s.parts, s.next, s.joins, s.long = parts, next, joins[:joined], long[:kept]
}

// cut returns the size of a window over the start of a longer text: it ends after a
// delimiter that is unlikely to be inside an id. rules_amd64.h does the same.
func (w *window) cut(textSize int) int {
	tokens, hex, colon := w.tokens(), w.digit|w.hexLetter, w.colon
	// Base64 that is cut so soon would leave a piece too short to be taken for an id.
	delimiters := span(0, windowBytes) &^ (tokens | w.base64&span(0, windowBytes/4))
	// Nor would a short rest be.
	early := delimiters & span(windowBytes/4, min(windowBytes, textSize-shortRest))
	// No id spans a colon but an address, whose groups are four hex digits at most.
	safe := colon & (^(hex|colon)<<1 | ^(colon<<1 | colon<<2 | colon<<3 | colon<<4 | colon<<5 | span(0, 5)))
	restFits := safe &^ span(0, min(textSize-windowBytes-1, windowBytes))
	// No part of a UUID or date has a letter past f.
	afterWord := having(tokens, tokens&^hex)
	return bits.Len64(cmp.Or(
		restFits, safe&early, early&^(w.joiner|w.unusual|colon), early&^(w.dash|colon), early&afterWord,
		colon, delimiters&^w.dash, delimiters, span(0, windowBytes),
	))
}

// skipToken is for a part that had nowhere to be cut, and so ends inside a very long token. That is an id, and stands
// for the rest of the token, and of any base64 that goes on from it. It returns the length of that rest.
func (s *Shaper) skipToken(part uint32, text []byte) uint32 {
	if s.ids[part]>>(windowBytes-1)&1 == 0 {
		s.window.load(text[:windowBytes])
		s.ids[part] |= span(runAround(s.window.tokens(), windowBytes-1))
	}
	for at, symbol := windowBytes, 0; ; at++ {
		switch {
		case at < len(text) && IsAlnum(text[at]):
		case symbol > 0 && IsWord(text[symbol+1:at]):
			return uint32(symbol - windowBytes)
		case at == len(text) || !isBase64Symbol(text[at]) || !s.hasBothCases(text[:windowBytes]):
			return uint32(at - windowBytes)
		default:
			symbol = at
		}
	}
}

func (s *Shaper) hasBothCases(text []byte) bool {
	s.window.load(text)
	return s.window.upper != 0 && s.window.lower != 0
}

// joinAtCuts makes one id of two that stand on both sides of a cut, with a joiner between them.
func (s *Shaper) joinAtCuts(names []byte) {
	parts, ids := s.parts, s.ids
	for _, i := range s.joins {
		p, next := parts[i], s.next[i]
		before, after, last := ids[i], ids[next], (p.size-1)%64
		before |= joinerBit(names[p.end()-1]) & (before << 1 >> last) & after << last
		goesOn := before >> last & 1
		ids[i], ids[next] = before, after|goesOn&(after>>1)&joinerBit(names[min(int(parts[next].start), len(names)-1)])|goesOn*topBit
	}
}

func joinerBit(b byte) uint64 { return uint64(arith.OneIf(IsJoiner(b))) }
