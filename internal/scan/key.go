package scan

import (
	"math"

	"github.com/rdblens/rdblens/analyze/redisconf"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/parser"
)

// A keyReader filters and sizes one key after another.
type keyReader struct {
	matcher  *matcher // or nil
	sizer    *memory.Sizer
	watchers []Watcher
	visitors []parser.Visitor // of the value that is read next
	hits     *[256]int32      // for each LFU counter
	now      summary.Time

	size  memory.Size
	extra summary.Extra
}

func (s *Scanner) newKeyReader() keyReader {
	return keyReader{matcher: newMatcher(s.Settings), sizer: memory.NewSizer(s.model), hits: &s.hits, now: s.Now()}
}

// read reads the value of the key that r has just opened, given whether it is wanted so far, and
// reports whether the key passes the filter. If so it has filled in k, which is valid until the next call.
func (kr *keyReader) read(r *parser.Reader, e *parser.Entry, wanted bool, k *summary.Key) (passes bool, err error) {
	if !wanted {
		return false, r.ReadValue(kr.takeVisitors()...)
	}
	for _, watcher := range kr.watchers {
		kr.visitors = watcher.Watch(kr.visitors, e)
	}
	if passes, err = kr.measure(r, e, k); passes {
		for _, watcher := range kr.watchers {
			watcher.Watched(e)
		}
	}
	return passes, err
}

// show is read for a key that is already sized, and has passed the filter.
func (kr *keyReader) show(r *parser.Reader, e *parser.Entry) error {
	for _, watcher := range kr.watchers {
		kr.visitors = watcher.Watch(kr.visitors, e)
	}
	if err := r.ReadValue(kr.takeVisitors()...); err != nil {
		return err
	}
	for _, watcher := range kr.watchers {
		watcher.Watched(e)
	}
	return nil
}

func (kr *keyReader) takeVisitors() (visitors []parser.Visitor) {
	visitors, kr.visitors = kr.visitors, kr.visitors[:0]
	return visitors
}

func (kr *keyReader) wants(e *parser.Entry) bool {
	return kr.matcher == nil || kr.matcher.passesHead(e.DB, e.Key, e.Type, e.HasExpiry)
}

// measure is read for a key that is wanted so far.
func (kr *keyReader) measure(r *parser.Reader, e *parser.Entry, k *summary.Key) (passes bool, err error) {
	size := &kr.size
	if err := kr.sizer.Measure(r, e, size, kr.takeVisitors()...); err != nil {
		return false, err
	}
	k.Name, k.DB, k.Type, k.Extra = e.Key, int32(e.DB), e.Type, nil
	k.Disk, k.Elements, k.Largest = e.Disk, e.Elements, e.Largest
	k.HasExpiry, k.ExpiresMs = e.HasExpiry, e.ExpiresMs
	k.Idle, k.Freq, k.Hits = int32(min(e.Idle, math.MaxInt32)), int16(e.Freq), kr.hits[uint8(max(e.Freq, 0))]
	k.Memory, k.Allocated, k.Padding = size.Memory, size.Allocated, int32(min(size.Padding, math.MaxInt32))
	k.Encoding, k.Rough, k.FieldTTLs = size.Encoding, size.Rough, size.FieldTTLs
	if e.Type == parser.TypeModule || e.Backlog.Groups > 0 || size.Packing.Limit != redisconf.NoLimit {
		kr.extra = summary.Extra{Module: e.Module, Backlog: e.Backlog, Packing: size.Packing}
		k.Extra = &kr.extra
	}
	passes = kr.matcher == nil || kr.matcher.passesKey(k, kr.now)
	if e.Type == parser.TypeModule && passes && !k.ExpiredAt(kr.now) {
		kr.sizer.KeepShared()
	}
	return passes, nil
}
