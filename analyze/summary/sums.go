package summary

import "github.com/rdblens/rdblens/internal/arith"

// Tally counts keys and their memory.
type Tally struct {
	Keys   int64 `json:"keys"`
	Memory int64 `json:"memory"`
}

// AddKey counts one key.
func (t *Tally) AddKey(memory int64) {
	t.Keys++
	t.Memory += memory
}

// Add adds another tally to t.
func (t *Tally) Add(other Tally) {
	t.Keys += other.Keys
	t.Memory += other.Memory
}

// Average returns the memory of an average key.
func (t Tally) Average() int64 { return arith.Average(t.Memory, t.Keys) }

// Less returns t without a part of it.
func (t Tally) Less(part Tally) Tally { return Tally{t.Keys - part.Keys, t.Memory - part.Memory} }

// A Bucket tallies the keys whose figure is at least From and less than Below.
type Bucket struct {
	From  int64 `json:"from"`
	Below int64 `json:"below,omitempty"` // 0 if there is no upper end
	Tally
}

// A Histogram lists the buckets that hold keys, in ascending order.
type Histogram []Bucket

// Total returns the sum of the buckets.
func (h Histogram) Total() (total Tally) {
	for _, bucket := range h {
		total.Add(bucket.Tally)
	}
	return total
}

// Distributions tally keys by one figure each.
type Distributions struct {
	Memory   Histogram `json:"memory"`   // bytes
	Elements Histogram `json:"elements"` // of collections
	TTL      Histogram `json:"ttl"`      // seconds left, of keys not yet expired
	Idle     Histogram `json:"idle"`     // seconds
	Freq     Histogram `json:"freq"`     // LFU counter
}

// Totals are sums over all keys.
type Totals struct {
	Keys             int64 `json:"keys"`
	Memory           int64 `json:"memory"`
	Allocated        int64 `json:"allocated"`
	Disk             int64 `json:"disk"`
	WithoutTTL       int64 `json:"without_ttl"`
	WithoutTTLMemory int64 `json:"without_ttl_memory"`
	Expired          int64 `json:"expired"`
	ExpiredMemory    int64 `json:"expired_memory"`
	Rough            int64 `json:"rough"` // keys whose memory is a rough figure
	RoughMemory      int64 `json:"rough_memory"`
}

// Add adds other to t.
func (t *Totals) Add(other *Totals) {
	t.Keys += other.Keys
	t.Memory += other.Memory
	t.Allocated += other.Allocated
	t.Disk += other.Disk
	t.WithoutTTL += other.WithoutTTL
	t.WithoutTTLMemory += other.WithoutTTLMemory
	t.Expired += other.Expired
	t.ExpiredMemory += other.ExpiredMemory
	t.Rough += other.Rough
	t.RoughMemory += other.RoughMemory
}

// Sums are the figures of a group of keys.
type Sums struct {
	Tally
	Elements int64 `json:"elements"`
	Rough    int64 `json:"rough,omitempty"` // keys whose memory is a rough figure
}

// AddSums adds all the figures of other.
func (s *Sums) AddSums(other *Sums) {
	s.Add(other.Tally)
	s.Elements += other.Elements
	s.Rough += other.Rough
}

// Idle sums the idle times of the keys that have one.
type Idle struct {
	Keys    int64 `json:"keys"`
	Seconds int64 `json:"seconds"`
}

// Add adds other to i.
func (i *Idle) Add(other Idle) {
	i.Keys += other.Keys
	i.Seconds += other.Seconds
}

// Average returns the seconds that an average key was idle, or nil if no key has an idle time.
func (i Idle) Average() *int64 {
	if i.Keys == 0 {
		return nil
	}
	return new(arith.Average(i.Seconds, i.Keys))
}

// Retention says how long the keys of a prefix stay, and how long they have gone unused.
type Retention struct {
	WithoutTTL int64 `json:"without_ttl,omitempty"`
	Idle       Idle  `json:"idle,omitzero"`
}

// OwnerSums are the figures of an owner's keys.
type OwnerSums struct {
	Tally
	RestoreBytes int64 `json:"restore_bytes"` // of its live keys, with their share of the server's tables
	WithoutTTL   int64 `json:"without_ttl"`
}

// AddSums adds other to s.
func (s *OwnerSums) AddSums(other *OwnerSums) {
	s.Add(other.Tally)
	s.RestoreBytes += other.RestoreBytes
	s.WithoutTTL += other.WithoutTTL
}
