package pattern

import (
	"encoding/binary"
	"math/bits"
)

// A stencil is a name in which the digits of ids may be any digits, and hex ids
// any hex. Every name that fits it has the same shape, and fitting takes a
// fraction of the time that the rules do. The assembly knows this layout.
type stencil struct {
	text  [stencilBytes]byte // zeros after its end
	takes [stencilBytes]byte
}

// What a stencil takes in one position besides its own byte. As signed bytes these are -2, -1 and 0.
const (
	takesSame  = 0xfe
	takesDigit = 0xff
	takesHex   = 0x00
)

// MostStencils is above the number of every stencil.
const MostStencils = 2048

const (
	stencilBytes = windowBytes + 1
	stencilBits  = 14
	// Only one unknown name in so many gets a stencil, so common forms soon have one and a flood costs little.
	stencilOneIn   = 32
	firstStencilAt = 1024 // a tiny dump needs none
)

// A stencilSlot holds the stencil of the names with one hash. Number 0 is none.
type stencilSlot struct{ number, size uint16 }

// A stencilSet finds the stencil that a name fits.
type stencilSet struct {
	slots    [1 << stencilBits]stencilSlot
	stencils [MostStencils]stencil
	literal  [MostStencils]uint8 // how many bytes of each come before any that may differ
	last     uint16              // the highest number in use
}

// cut makes the stencil of a name of at most windowBytes, and returns the length of its fixed start.
func (s *stencil) cut(w *window, name []byte) (literal int) {
	*s = stencil{}
	copy(s.text[:], name)
	w.length = len(name)
	w.load(name)
	ids := w.ids()
	digits, hex := w.digit&ids, uint64(0)
	// Letters are the worst case for a hex id, so those that are still ids as all letters may be any hex.
	// Beside capitals they may not: whether base64 text ends there depends on the letters.
	if w.upper&ids == 0 {
		hex = w.hexTokens() & ids
		if hex &= w.idsWithLetters(name, hex); w.idsWithLetters(name, hex) != ids {
			hex = 0
		}
	}
	for i := range s.takes {
		s.takes[i] = [4]byte{takesSame, takesDigit, takesHex, takesHex}[digits>>i&1|hex>>i&1<<1]
	}
	return bits.TrailingZeros64(digits | hex | 1<<len(name))
}

// hexTokens returns the mask of the tokens that are all hex.
func (w *window) hexTokens() (mask uint64) {
	tokens := w.tokens()
	for ends := tokens << 1 &^ tokens &^ having(tokens, tokens&^(w.digit|w.hexLetter)); ends != 0; ends &= ends - 1 {
		mask |= span(runAround(tokens, bits.TrailingZeros64(ends)))
	}
	return mask
}

// idsWithLetters returns the ids that name would have with a letter in each of the given positions.
func (w *window) idsWithLetters(name []byte, positions uint64) uint64 {
	var changed [stencilBytes]byte
	copy(changed[:], name)
	for ; positions != 0; positions &= positions - 1 {
		changed[bits.TrailingZeros64(positions)] = 'a'
	}
	w.load(changed[:len(name)])
	return w.ids()
}

// add gives a name a stencil, in place of any with its hash, and returns the
// number of that. A full set starts afresh.
func (s *stencilSet) add(w *window, name []byte) uint16 {
	var padded paddedName
	padded.set(name)
	slot := &s.slots[padded.slot()]
	if slot.number == 0 {
		if s.last == MostStencils-1 {
			clear(s.slots[:])
			s.last = 0
		}
		s.last++
		slot.number = s.last
	}
	slot.size = uint16(len(name))
	s.literal[slot.number] = uint8(s.stencils[slot.number].cut(w, name))
	return slot.number
}

// fitPortable sets each number to that of the stencil which text[bounds[i]:bounds[i+1]] fits, or to 0.
func (s *stencilSet) fitPortable(numbers []uint16, text []byte, bounds []uint32) {
	var padded paddedName
	for i := range numbers {
		numbers[i] = 0
		if name := text[bounds[i]:bounds[i+1]]; len(name) <= windowBytes {
			padded.set(name)
			if slot := s.slots[padded.slot()]; int(slot.size) == len(name) && padded.fits(&s.stencils[slot.number]) {
				numbers[i] = slot.number
			}
		}
	}
}

// A paddedName is a name as words, with the top bit set in digit and hex for each byte of that class.
type paddedName struct {
	text, digit, hex [stencilBytes / 8]uint64
	size             int
}

const (
	eachByte = 0x0101010101010101
	topBits  = 0x80 * eachByte
)

func (p *paddedName) words() int { return (p.size + 7) / 8 }

func (p *paddedName) set(name []byte) {
	var copied [stencilBytes]byte
	p.size = copy(copied[:], name)
	for i := range p.words() {
		word := binary.LittleEndian.Uint64(copied[8*i:])
		p.text[i], p.digit[i] = word, within(word, '0', '9')
		p.hex[i] = p.digit[i] | within(word, 'a', 'f')
	}
}

// within sets the top bit of each byte that is from first to last.
func within(word, first, last uint64) uint64 {
	low := word &^ topBits
	return (low + (0x80-first)*eachByte) &^ (low + (0x7f-last)*eachByte) &^ word & topBits
}

func wholeBytes(top uint64) uint64 { return top >> 7 * 0xff }

// slotFactors are odd and otherwise arbitrary.
var slotFactors = func() (factors [stencilBytes / 4]uint32) {
	factor := uint32(1)
	for i := range factors {
		factor = (factor^factor>>15)*0x9e3779b1 | 1
		factors[i] = factor
	}
	return factors
}()

const slotMixer = 0x9e3779b97f4a7c15

// slot hashes the name's size and all of it that is not hex.
func (p *paddedName) slot() uint64 {
	var low, high uint32
	for i := range p.words() {
		rest := p.text[i] &^ wholeBytes(p.hex[i])
		low, high = low+uint32(rest)*slotFactors[2*i], high+uint32(rest>>32)*slotFactors[2*i+1]
	}
	return (uint64(high)<<32 | uint64(low) + uint64(p.size)) * slotMixer >> (64 - stencilBits)
}

func (p *paddedName) fits(s *stencil) bool {
	var misfits uint64
	for i := range p.words() {
		takes := binary.LittleEndian.Uint64(s.takes[8*i:])
		free := p.hex[i]&^takes | p.digit[i]&(takes<<7)
		misfits |= (p.text[i] ^ binary.LittleEndian.Uint64(s.text[8*i:])) &^ wholeBytes(free)
	}
	return misfits == 0
}
