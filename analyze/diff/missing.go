package diff

import (
	"io"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/keyjoin"
	"github.com/rdblens/rdblens/internal/spill"
)

// Missing is the set of names that a newer snapshot lacks, and that had not expired by then. Have it
// summarize each dump and then call Find. Its temporary files last until it is closed.
type Missing struct {
	store  keyjoin.Store
	hashes spill.Table
	// starts has a bit set for the first startBits of each hash, so that most names outside the set need no read of the file.
	starts []uint64
}

const startBits = 27

// NewMissing returns an empty set.
func NewMissing() *Missing {
	return &Missing{store: keyjoin.Store{NamesOnly: true}, starts: make([]uint64, 1<<startBits/64)}
}

// Summarize is as [Comparer.Summarize].
func (m *Missing) Summarize(newer bool, src io.Reader, settings summary.Settings, options summary.Options) (*analyze.Summary, error) {
	return m.store.Summarize(arith.OneIf(newer), src, settings, options)
}

// Find fills the set, given the sum of each side. If the newer is damaged, no name is known to be missing.
func (m *Missing) Find(older, newer *analyze.Summary) (err error) {
	defer m.store.Close()
	if !m.store.Admit(0, older) || !m.store.Admit(1, newer) {
		return ErrNoKeys
	}
	if !newer.Complete() {
		return nil
	}
	join := newMatcher(&m.store, older, newer, nil)
	join.Ordered, join.Visit = true, func(db int, name []byte, sides *[2][]keyjoin.Key) error {
		// A key that is due is as good as gone, though the server had yet to delete it.
		if left, err := join.anyLasts(sides[1]); left || err != nil {
			return err
		}
		if lost, err := join.anyLasts(sides[0]); !lost || err != nil {
			return err
		}
		hash := keyjoin.HashOf(db, name)
		m.hashes.Add(spill.Row{hash.Hi, hash.Lo})
		word, bit := m.start(hash)
		*word |= bit
		return m.hashes.Err()
	}
	for bucket := 0; bucket < keyjoin.Buckets && err == nil; bucket++ {
		err = join.Run(bucket)
	}
	return err
}

// anyLasts reports whether one of the keys was not due by the last save.
func (m *matcher) anyLasts(keys []keyjoin.Key) (bool, error) {
	for i := range keys {
		if outcome, err := m.gone(&keys[i]); outcome == Removed || err != nil {
			return true, err
		}
	}
	return false, nil
}

func (m *Missing) start(hash keyjoin.Hash) (word *uint64, bit uint64) {
	start := hash.Hi >> (64 - startBits)
	return &m.starts[start/64], 1 << (start % 64)
}

// Has reports whether a name is in the set. Its answers hold only if [Missing.Err] is nil afterwards.
func (m *Missing) Has(db int, name []byte) (found bool) {
	hash := keyjoin.HashOf(db, name)
	if word, bit := m.start(hash); *word&bit != 0 {
		_, found = m.hashes.Find(spill.Row{hash.Hi, hash.Lo})
	}
	return found
}

// Err returns any failure to read the set back.
func (m *Missing) Err() error { return m.hashes.Err() }

// Close removes the temporary files.
func (m *Missing) Close() {
	m.store.Close()
	m.hashes.Close()
}
