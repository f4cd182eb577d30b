package scan

import (
	"errors"
	"io"
	"math"
	"sync/atomic"

	"github.com/rdblens/rdblens/analyze/memory"
	"github.com/rdblens/rdblens/analyze/redisconf"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/parser"
)

// ErrNoSaveTime refuses to tell live keys from expired ones in a dump that does not say when it was saved.
var ErrNoSaveTime = errors.New("the dump does not record when it was saved, so --ttl cannot tell live keys from expired ones")

// A Scanner yields the keys of one dump that pass the filter, sized by the
// memory model. Every command reads dumps through one.
type Scanner struct {
	// Select, if set, is asked about each key before its value is read, and can pass it over.
	Select func(*parser.Entry) bool
	// Watch, if set, may return a visitor to see inside a value while it is sized.
	Watch func(*parser.Entry) parser.Visitor

	Passed   func(*summary.Key) // if set, is told of each key that Next gives
	reader   *parser.Reader
	Settings *summary.Settings
	matcher  *matcher
	entry    *parser.Entry
	short    parser.Entry
	keysRead int64
	stopped  atomic.Bool

	model *memory.Model
	sizer *memory.Sizer
	size  memory.Size
	extra summary.Extra
	hits  [256]int32
}

// NewScanner returns a Scanner of the dump in src. Close it if options.ReadAhead is set.
func NewScanner(src io.Reader, settings summary.Settings, options parser.Options) (*Scanner, error) {
	if err := settings.Validate(); err != nil {
		return nil, err
	}
	s := &Scanner{reader: parser.NewReaderOptions(src, options), Settings: &settings, matcher: newMatcher(&settings.Filter)}
	for counter := range s.hits {
		s.hits[counter] = summary.EstimateHits(counter, settings.LfuLogFactor())
	}
	return s, nil
}

// Close stops reading ahead.
func (s *Scanner) Close() { _ = s.reader.Close() }

// Info describes the dump as far as it has been read.
func (s *Scanner) Info() *parser.Info { return s.reader.Info() }

// Entry returns the parser's view of the key that Next last gave.
func (s *Scanner) Entry() *parser.Entry { return s.entry }

// Model returns the memory model in use. It is nil until Next has been called.
func (s *Scanner) Model() *memory.Model { return s.model }

// Now returns the time at which the dump was saved, or 0.
func (s *Scanner) Now() summary.Time { return summary.Time(s.Info().SavedAt) }

// Next fills in the next key, whose Name and Extra are valid until the next
// call. It returns io.EOF at the verified end of the dump.
func (s *Scanner) Next(key *summary.Key) error {
	for {
		entry, err := s.reader.NextKey()
		if s.model == nil {
			if err := s.start(err == nil); err != nil {
				return err
			}
		}
		if err != nil {
			return err
		}
		s.entry = entry
		s.keysRead++
		if s.matcher != nil && !s.matcher.passesEntry(entry) || s.Select != nil && !s.Select(entry) {
			continue
		}
		if s.Watch != nil {
			s.reader.Watch(s.Watch(entry))
		}
		if err := s.sizer.Measure(s.reader, entry, &s.size); err != nil {
			return err
		}
		s.fill(key, entry)
		if s.matcher == nil || s.matcher.passesKey(key, s.Now()) {
			if s.Passed != nil {
				s.Passed(key)
			}
			return nil
		}
	}
}

// nextShort is [parser.Reader.NextShort], unless each key has to be looked at by itself.
func (s *Scanner) nextShort(most int) (keys []parser.ShortKey, text []byte) {
	if s.model == nil || s.matcher != nil || s.Select != nil || s.Watch != nil || s.Passed != nil {
		return nil, nil
	}
	keys, text = s.reader.NextShort(most)
	s.keysRead += int64(len(keys))
	return keys, text
}

// start chooses the model, once the fields ahead of the first key are known.
func (s *Scanner) start(hasKeys bool) error {
	if ttl := s.Settings.Filter.TTL; hasKeys && s.Now() == 0 && (ttl == summary.TTLLive || ttl == summary.TTLExpired) {
		return ErrNoSaveTime
	}
	model, err := memory.NewModel(s.Info(), s.Settings.Sizing)
	if err == nil {
		s.model, s.sizer = model, memory.NewSizer(model)
	}
	return err
}

func (s *Scanner) fill(k *summary.Key, e *parser.Entry) {
	size := &s.size
	k.Name, k.DB, k.Type, k.Encoding = e.Key, int32(e.DB), e.Type, size.Encoding
	k.Memory, k.Allocated, k.Disk = size.Memory, size.Allocated, e.Disk
	k.Padding = int32(min(size.Padding, math.MaxInt32))
	k.Elements, k.Largest = e.Elements, e.Largest
	k.HasExpiry, k.ExpiresMs = e.HasExpiry, e.ExpiresMs
	k.Idle, k.Freq, k.Hits = int32(min(e.Idle, math.MaxInt32)), int16(e.Freq), s.hits[uint8(max(e.Freq, 0))]
	k.Rough, k.FieldTTLs, k.Extra = size.Rough, size.FieldTTLs, nil
	if e.Type == parser.TypeModule || e.Backlog.Groups > 0 || size.Packing.Limit != redisconf.NoLimit {
		s.extra = summary.Extra{Module: e.Module, Backlog: e.Backlog, Packing: size.Packing}
		k.Extra = &s.extra
	}
}

// expand fills in a key that nextShort has just given.
func (s *Scanner) expand(short *parser.ShortKey, key *summary.Key) {
	s.reader.Expand(short, &s.short)
	s.sizer.SizeString(&s.short, &s.size)
	s.fill(key, &s.short)
}
