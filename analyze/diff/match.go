package diff

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/rdblens/rdblens/internal/digest"
	"github.com/rdblens/rdblens/internal/keyjoin"
	"github.com/rdblens/rdblens/internal/missing"
	"github.com/rdblens/rdblens/parser"
)

// A pair is what became of one key. Before or after is nil if that side lacks it.
type pair struct {
	outcome       Outcome
	reason        string
	db            int
	name          []byte
	before, after *keyjoin.Key
	repeated      bool // a side holds the name more than once
}

// A matcher decides what became of the keys of each name.
type matcher struct {
	*keyjoin.Join
	toleranceMs uint64
	dueByMs     int64 // or 0 if no dump says when it was saved
	whole       [2]bool
	emit        func(*pair) error
	pair        pair
}

func (m *matcher) visit(db int, name []byte, sides *[2][]keyjoin.Key) (err error) {
	was, is := sides[0], sides[1]
	m.pair = pair{db: db, name: name, repeated: len(was) > 1 || len(is) > 1}
	if m.pair.repeated {
		if was, is, err = m.matchRepeated(was, is); err != nil {
			return err
		}
	}
	for i := 0; i < max(len(was), len(is)) && err == nil; i++ {
		err = m.report(keyAt(was, i), keyAt(is, i))
	}
	return err
}

func keyAt(keys []keyjoin.Key, i int) *keyjoin.Key {
	if i < len(keys) {
		return &keys[i]
	}
	return nil
}

// matchRepeated pairs up the keys of one name that have the same value, and returns the others.
func (m *matcher) matchRepeated(was, is []keyjoin.Key) (leftBefore, leftAfter []keyjoin.Key, err error) {
	byValue := func(a, b keyjoin.Key) int {
		x, y := &a.Digest, &b.Digest
		return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(x.Value.Hi, y.Value.Hi), cmp.Compare(x.Value.Lo, y.Value.Lo),
			cmp.Compare(x.State.Hi, y.State.Hi), cmp.Compare(x.State.Lo, y.State.Lo))
	}
	for _, keys := range [][]keyjoin.Key{was, is} {
		slices.SortFunc(keys, func(a, b keyjoin.Key) int { return cmp.Or(byValue(a, b), cmp.Compare(a.ExpiresMs, b.ExpiresMs)) })
	}
	for len(was) > 0 && len(is) > 0 && err == nil {
		switch order := byValue(was[0], is[0]); {
		case order < 0:
			leftBefore, was = append(leftBefore, was[0]), was[1:]
		case order > 0:
			leftAfter, is = append(leftAfter, is[0]), is[1:]
		default:
			err, was, is = m.report(&was[0], &is[0]), was[1:], is[1:]
		}
	}
	return append(leftBefore, was...), append(leftAfter, is...), err
}

func (m *matcher) report(before, after *keyjoin.Key) (err error) {
	p := &m.pair
	switch p.before, p.after, p.reason = before, after, ""; {
	case before == nil && !m.whole[0], after == nil && !m.whole[1]:
		p.outcome = Unknown
	case before == nil:
		p.outcome = Added
	case after == nil:
		p.outcome, err = m.gone(before)
	default:
		p.outcome, p.reason, err = m.compare(before, after)
	}
	if err != nil {
		return err
	}
	return m.emit(p)
}

func (m *matcher) gone(k *keyjoin.Key) (Outcome, error) {
	expired, err := missing.Expired(m.Join, k, m.dueByMs)
	if expired {
		return Expired, err
	}
	return Removed, err
}

func (m *matcher) compare(a, b *keyjoin.Key) (_ Outcome, reason string, _ error) {
	if a.Type != b.Type || !bytes.Equal(a.Module, b.Module) {
		return Changed, ReasonType, nil
	}
	if a.Digest != b.Digest {
		for _, k := range [...]*keyjoin.Key{a, b} {
			if _, err := m.Expire(k, m.dueByMs); err != nil {
				return Unknown, "", err
			}
		}
	}
	switch basis := max(a.Digest.Basis, b.Digest.Basis); {
	case basis == digest.Nothing, basis == digest.Stored && a.Digest != b.Digest:
		return NotCompared, "", nil
	case a.Digest.Value != b.Digest.Value:
		return Changed, ReasonValue, nil
	case a.Digest.State.Hi != b.Digest.State.Hi && a.Type == parser.TypeStream:
		return Changed, ReasonGroups, nil
	case a.Digest.State != b.Digest.State && a.Type == parser.TypeStream:
		return Changed, ReasonDeliveryCounts, nil
	case a.Digest.State != b.Digest.State:
		return Changed, ReasonFieldTTLs, nil
	case a.HasExpiry != b.HasExpiry, uint64(max(a.ExpiresMs, b.ExpiresMs)-min(a.ExpiresMs, b.ExpiresMs)) > m.toleranceMs:
		return TTLChanged, "", nil
	}
	return Same, "", nil
}
