package scan

import (
	"errors"
	"io"
	"sync/atomic"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/internal/module"
	"github.com/rdblens/rdblens/parser"
)

// A Scanner yields the keys of one dump that pass the filter, sized by the
// memory model. Every command reads dumps through one.
type Scanner struct {
	// Select, if set, is asked by Next about each key before its value is read, and can pass it over.
	Select func(*parser.Entry) bool
	// Watch, if set, may give Next a visitor to see inside a value while it is sized.
	Watch func(*parser.Entry) parser.Visitor

	// NamesOnly has Run step over values, unless the filter tests them. Of a key, only the name is then to be trusted.
	NamesOnly bool
	// Timed has Run keep its [Times].
	Timed bool

	Settings *summary.Settings
	// Indexes are the search indexes that have been read. Some may be unlisted.
	Indexes         []summary.Index
	UnlistedIndexes bool

	reader   *parser.Reader
	model    *memory.Model
	hits     [256]int32
	keys     keyReader // for Next
	entry    *parser.Entry
	keysRead int64
	stopped  atomic.Bool
	times    Times
}

// A Handle is a Scanner with its fields hidden, for the public type that is defined on it.
type Handle struct{ scanner *Scanner }

// Handle returns one for s.
func (s *Scanner) Handle() *Handle { return &Handle{s} }

// Scanner returns what the handle hides.
func (h *Handle) Scanner() *Scanner { return h.scanner }

// NewScanner returns a Scanner of the dump in src. Close it if options.ReadAhead is set.
func NewScanner(src io.Reader, settings summary.Settings, options parser.Options) (*Scanner, error) {
	if err := aggregate.CheckSettings(&settings); err != nil {
		return nil, err
	}
	if len(settings.Filter.Families) > 0 && settings.Naming == nil {
		return nil, errors.New("a filter by family needs the Naming of an earlier pass")
	}
	s := &Scanner{Settings: &settings}
	options.OnModuleData = s.noteIndexes
	src, isNode := peekAtSlots(src)
	s.reader = parser.NewReaderOptions(src, options)
	s.Info().Cluster = isNode
	for counter := range s.hits {
		s.hits[counter] = aggregate.EstimateHits(counter, aggregate.LFULogFactor(&settings))
	}
	return s, nil
}

func (s *Scanner) noteIndexes(data *parser.ModuleData) {
	indexes, all := module.ReadIndexes(data)
	s.UnlistedIndexes = s.UnlistedIndexes || !all || len(s.Indexes)+len(indexes) > module.MaxIndexes
	s.Indexes = lists.Head(append(s.Indexes, indexes...), module.MaxIndexes)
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
func (s *Scanner) Next(key *summary.Key) (err error) {
	for passes := false; !passes && err == nil; {
		if s.entry, err = s.nextKey(); err != nil {
			break
		}
		if s.keysRead++; !s.keys.wants(s.entry) || s.Select != nil && !s.Select(s.entry) {
			continue
		}
		if s.Watch != nil {
			s.keys.visitors = append(s.keys.visitors, s.Watch(s.entry))
		}
		passes, err = s.keys.measure(s.reader, s.entry, key)
	}
	return err
}

func (s *Scanner) nextKey() (*parser.Entry, error) {
	entry, err := s.reader.NextKey()
	if s.model == nil {
		if err := s.start(entry, err == nil); err != nil {
			return nil, err
		}
	}
	return entry, err
}

// start chooses the model, once the fields ahead of the first key are known.
func (s *Scanner) start(first *parser.Entry, hasKeys bool) error {
	if hasKeys {
		if err := refuseFilter(&s.Settings.Filter, s.Now(), first); err != nil {
			return err
		}
	}
	model, err := memory.NewModel(s.Info(), s.Settings.Sizing)
	if err == nil {
		s.model = model
		s.keys = s.newKeyReader()
	}
	return err
}
