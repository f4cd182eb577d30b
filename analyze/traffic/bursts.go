package traffic

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/internal/shortlist"
	"github.com/rdblens/rdblens/keyname"
)

// A burst is a stretch of a log in which one database's deletes get burstKeys
// ahead of its other writes. A write offsets only a delete in its own family. So
// locks, queues and steady eviction make no burst, and a busy server hides none.
// It ends once it has stopped gaining, or has lost half of its gain.
const (
	burstKeys = 100

	pauseSeconds = 2
	pauseHits    = 1000 // stands in for time in a log without timestamps

	// lateExpiry is how many seconds after its deadline a key's delete is still taken for its expiry.
	lateExpiry = 600

	mostOpenBursts    = 64
	mostBurstFamilies = 1000
)

type burstFinder struct {
	deadlines deadlineTable
	open      map[int32]*burst // by database
	hits      int64
	expired   int64
	found     int64
	largest   *shortlist.List[Event]
}

type moment struct{ position, seconds, hits int64 }

func (m moment) pausedSince(earlier moment) bool {
	if earlier.seconds == 0 {
		return m.hits-earlier.hits > pauseHits
	}
	return m.seconds-earlier.seconds > pauseSeconds
}

type deleteCounts struct {
	net                            int64 // deletes that no write has offset
	keys, byClient, mayHaveExpired int64
}

func (d *deleteCounts) add(other deleteCounts, sign int64) {
	d.net += sign * other.net
	d.keys += sign * other.keys
	d.byClient += sign * other.byClient
	d.mayHaveExpired += sign * other.mayHaveExpired
}

type familyDeletes struct {
	deleteCounts
	name        string
	effect      effect
	first, last moment
}

type burst struct {
	deleteCounts
	families map[uint64]*familyDeletes

	// These are set once it has reached burstKeys.
	peak       deleteCounts
	start, end moment
	mainFamily familyDeletes
}

func newBurstFinder(top int) *burstFinder {
	return &burstFinder{open: map[int32]*burst{}, largest: shortlist.New(top, func(a, b Event) int {
		return cmp.Or(cmp.Compare(*b.Keys-b.MayHaveExpired, *a.Keys-a.MayHaveExpired), cmp.Compare(*b.Keys, *a.Keys))
	})}
}

// markExpiries follows the keys' deadlines, and sets the cause of each delete that one explains.
func (f *burstFinder) markExpiries(hits []hit) {
	for i := range hits {
		switch h := &hits[i]; h.effect {
		case setsDeadline:
			f.deadlines.set(h.key, h.deadline)
		case dropsDeadline:
			f.deadlines.take(h.key)
		case deletes, unlinks:
			switch deadline, now := int64(f.deadlines.take(h.key)), h.tick/ticksPerSecond; {
			case deadline == 0 || h.cause == ByClient:
			case now == 0 || deadline < now-lateExpiry:
				h.cause = ByExpiry
			case deadline <= now+1: // a timestamp is from the server's cached clock
				h.cause = certainExpiry
				f.expired++
			default:
				h.cause = ByEither
			}
		}
	}
}

func (f *burstFinder) observe(h *hit, hash uint64, family []byte) {
	f.hits++
	if h.cause == certainExpiry || h.cause == 0 && len(f.open) == 0 {
		return
	}
	now, b := moment{h.position, h.tick / ticksPerSecond, f.hits}, f.open[h.db]
	if b != nil && b.peak.net > 0 && (now.pausedSince(b.end) || b.net <= b.peak.net/2) {
		f.close(h.db)
		b = nil
	}
	if h.cause == 0 {
		if b != nil && b.net > 0 {
			b.offset(b.families[hash])
		}
		return
	}
	if b == nil {
		if len(f.open) == mostOpenBursts {
			f.closeAll()
		}
		b = &burst{families: map[uint64]*familyDeletes{}}
		f.open[h.db] = b
	}
	b.count(b.family(hash, family), h, now)
}

func (b *burst) family(hash uint64, name []byte) *familyDeletes {
	family := b.families[hash]
	if family != nil {
		return family
	}
	if len(b.families) > mostBurstFamilies {
		if b.peak.net > 0 {
			return &familyDeletes{} // counted, and never offset
		}
		for hash, family := range b.families {
			if family.net == 0 {
				delete(b.families, hash)
			}
		}
	}
	family = &familyDeletes{name: string(name)}
	b.families[hash] = family
	return family
}

func (b *burst) offset(family *familyDeletes) {
	if family == nil || family.net == 0 {
		return
	}
	b.net--
	if family.net--; family.net == 0 && (b.peak.net == 0 || family.keys < burstKeys) {
		b.forget(family)
	}
}

func (b *burst) forget(family *familyDeletes) {
	b.add(family.deleteCounts, -1)
	family.deleteCounts = deleteCounts{}
}

func (b *burst) count(family *familyDeletes, h *hit, now moment) {
	if b.peak.net == 0 && now.pausedSince(family.last) {
		b.forget(family)
	}
	if family.keys == 0 {
		family.first = now
	}
	one := deleteCounts{net: 1, keys: 1}
	switch h.cause {
	case ByClient:
		one.byClient = 1
	case ByExpiry:
		one.mayHaveExpired = 1
	}
	family.last, family.effect = now, h.effect
	family.add(one, 1)
	if b.add(one, 1); b.peak.net == 0 && b.net >= burstKeys {
		b.start = now
		for _, other := range b.families {
			if now.pausedSince(other.last) {
				b.forget(other)
			} else if other.net > 0 && other.first.hits < b.start.hits {
				b.start = other.first
			}
		}
	}
	if b.net >= burstKeys && b.net > b.peak.net {
		if b.peak, b.end = b.deleteCounts, now; family.keys > b.mainFamily.keys {
			b.mainFamily = *family
		}
	}
}

func (f *burstFinder) close(db int32) {
	b := f.open[db]
	if delete(f.open, db); b.peak.net == 0 {
		return
	}
	event := Event{
		Command: "DEL", DB: new(int(db)), Keys: new(b.peak.keys), Position: b.start.position, At: analyze.Time(b.start.seconds),
		LastPosition: b.end.position, Until: analyze.Time(b.end.seconds), Pattern: keyname.Text(b.mainFamily.name),
		Cause: ByEither, ByClient: b.peak.byClient, MayHaveExpired: b.peak.mayHaveExpired,
	}
	if b.mainFamily.effect == unlinks {
		event.Command = "UNLINK"
	}
	if 2*event.ByClient > b.peak.keys {
		event.Cause = ByClient
	} else if 2*event.MayHaveExpired > b.peak.keys {
		event.Cause = ByExpiry
	}
	f.found++
	f.largest.Add(event)
}

func (f *burstFinder) closeAll() {
	for _, db := range slices.Sorted(maps.Keys(f.open)) {
		f.close(db)
	}
}
