package traffic

import "math"

// A deadlineTable remembers the deadlines of up to two million keys, by their
// hashes, in 16 MiB. When crowded it forgets the latest, which are least likely to come due.
type deadlineTable struct {
	buckets *[1 << 18]deadlineBucket
}

type deadlineBucket [8]struct{ tag, deadline uint32 } // a cache line

func deadlineOf(unixMs int64) uint32 { return uint32(min(max(unixMs/1000, 1), math.MaxUint32)) }

func (t *deadlineTable) bucket(hash uint64) (*deadlineBucket, uint32) {
	return &t.buckets[hash%uint64(len(t.buckets))], uint32(hash >> 32)
}

func (t *deadlineTable) set(hash uint64, deadline uint32) {
	if t.buckets == nil {
		t.buckets = new([len(t.buckets)]deadlineBucket)
	}
	bucket, tag := t.bucket(hash)
	place := &bucket[0]
	for i := range bucket {
		if bucket[i].tag == tag {
			place = &bucket[i]
			break
		} else if bucket[i].deadline-1 > place.deadline-1 { // an empty place comes out latest
			place = &bucket[i]
		}
	}
	place.tag, place.deadline = tag, deadline
}

// take returns a key's deadline, or 0, and forgets it.
func (t *deadlineTable) take(hash uint64) (deadline uint32) {
	if t.buckets == nil {
		return 0
	}
	bucket, tag := t.bucket(hash)
	for i := range bucket {
		if bucket[i].tag == tag {
			deadline, bucket[i].deadline = bucket[i].deadline, 0
			break
		}
	}
	return deadline
}
