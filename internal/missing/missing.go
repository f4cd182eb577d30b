// Package missing finds the keys that a newer snapshot lacks, and that had not expired by then.
package missing

import (
	"errors"
	"io"
	"slices"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/keyjoin"
	"github.com/rdblens/rdblens/internal/spill"
)

// ErrNoKeys means that a side's keys were not read, as those of a saved report are not.
var ErrNoKeys = errors.New("keys can be compared only between dumps")

// A Set holds the names of the missing keys. Have it summarize each dump and then call Find.
// Its temporary files last until it is closed.
type Set struct {
	store  keyjoin.Store
	hashes spill.Table
	// starts has a bit set for the first startBits of each hash, so that most names outside the set need no read of the file.
	starts []uint64
}

const startBits = 27

// NewSet returns an empty set.
func NewSet() *Set {
	return &Set{store: keyjoin.Store{NamesOnly: true}, starts: make([]uint64, 1<<startBits/64)}
}

// Summarize is analyze.Summarize for a dump of the newer side or of the older. Calls may overlap.
func (s *Set) Summarize(newer bool, src io.Reader, settings summary.Settings, options summary.Options) (*analyze.Summary, error) {
	return s.store.Summarize(arith.OneIf(newer), src, settings, options)
}

// Find fills the set, given the sum of each side. If the newer is damaged, no name is known to be missing.
func (s *Set) Find(older, newer *analyze.Summary) (err error) {
	defer s.store.Close()
	if !s.store.Admit(0, older) || !s.store.Admit(1, newer) {
		return ErrNoKeys
	}
	if !newer.Complete() {
		return nil
	}
	join, lastSave := s.store.NewJoin(), LastSaveMs(older, newer)
	join.Ordered, join.Visit = true, func(db int, name []byte, sides *[2][]keyjoin.Key) error {
		// A key that is due is as good as gone, though the server had yet to delete it.
		if left, err := anyLasts(join, sides[1], lastSave); left || err != nil {
			return err
		}
		if lost, err := anyLasts(join, sides[0], lastSave); !lost || err != nil {
			return err
		}
		hash := keyjoin.HashOf(db, name)
		s.hashes.Add(spill.Row{hash.Hi, hash.Lo})
		word, bit := s.start(hash)
		*word |= bit
		return s.hashes.Err()
	}
	for bucket := 0; bucket < keyjoin.Buckets && err == nil; bucket++ {
		err = join.Run(bucket)
	}
	return err
}

// LastSaveMs returns the latest time at which any of the dumps can have been saved, or 0 if none says.
func LastSaveMs(older, newer *analyze.Summary) (ms int64) {
	for _, source := range slices.Concat(older.Sources, newer.Sources) {
		if source.SavedAt != 0 { // which is cut to the second
			ms = max(ms, 1000*int64(source.SavedAt)+999)
		}
	}
	return ms
}

// Expired reports whether a key was due by some time.
func Expired(join *keyjoin.Join, k *keyjoin.Key, byMs int64) (bool, error) {
	if k.HasExpiry && k.ExpiresMs <= byMs {
		return true, nil
	}
	return join.Expire(k, byMs) // a hash goes with its last field
}

// anyLasts reports whether one of the keys was not due by some time.
func anyLasts(join *keyjoin.Join, keys []keyjoin.Key, ms int64) (bool, error) {
	for i := range keys {
		if expired, err := Expired(join, &keys[i], ms); !expired || err != nil {
			return true, err
		}
	}
	return false, nil
}

func (s *Set) start(hash keyjoin.Hash) (word *uint64, bit uint64) {
	start := hash.Hi >> (64 - startBits)
	return &s.starts[start/64], 1 << (start % 64)
}

// Has reports whether a name is in the set. Its answers hold only if [Set.Err] is nil afterwards.
func (s *Set) Has(db int, name []byte) (found bool) {
	hash := keyjoin.HashOf(db, name)
	if word, bit := s.start(hash); *word&bit != 0 {
		_, found = s.hashes.Find(spill.Row{hash.Hi, hash.Lo})
	}
	return found
}

// Err returns any failure to read the set back.
func (s *Set) Err() error { return s.hashes.Err() }

// Close removes the temporary files.
func (s *Set) Close() {
	s.store.Close()
	s.hashes.Close()
}
