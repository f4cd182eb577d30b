package digest

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"
)

// mostHeld is more than any HyperLogLog takes, so one is always held whole.
const mostHeld = 32 << 10

// A sequence hashes bytes in order. Its sum does not depend on how they were cut up.
type sequence struct {
	held    []byte
	earlier xxh3.Hasher
	flushed bool
}

func (s *sequence) reset() { s.held, s.flushed = s.held[:0], false }

func (s *sequence) write(p []byte) {
	if len(s.held)+len(p) <= mostHeld {
		s.held = append(s.held, p...)
	} else {
		s.flush()
		_, _ = s.earlier.Write(p) // it cannot fail
	}
}

func (s *sequence) flush() {
	if !s.flushed {
		s.earlier.Reset()
	}
	_, _ = s.earlier.Write(s.held)
	s.held, s.flushed = s.held[:0], true
}

func (s *sequence) number(n uint64) {
	if s.held = binary.LittleEndian.AppendUint64(s.held, n); len(s.held) > mostHeld {
		s.flush()
	}
}

// text adds bytes after their length, so that no two lists of texts read alike.
func (s *sequence) text(p []byte) {
	s.held = binary.AppendUvarint(s.held, uint64(len(p)))
	s.write(p)
}

// sum returns the hash of all that was added, and starts afresh.
func (s *sequence) sum() (sum Sum) {
	if s.flushed {
		s.flush()
		sum = Sum(s.earlier.Sum128())
	} else {
		sum = sumOf(s.held)
	}
	s.reset()
	return sum
}
