package analyze

import (
	"io"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/parser"
)

// A Scanner yields the keys of one dump that pass the filter, sized by the memory model.
type Scanner scan.Handle

// NewScanner returns a Scanner of the dump in src. Close it if options.ReadAhead is set.
func NewScanner(src io.Reader, settings Settings, options parser.Options) (*Scanner, error) {
	s, err := scan.NewScanner(src, settings, options)
	if err != nil {
		return nil, err
	}
	return (*Scanner)(s.Handle()), nil
}

func (s *Scanner) inner() *scan.Scanner { return (*scan.Handle)(s).Scanner() }

// Next fills in the next key, whose Name and Extra are valid until the next
// call. It returns io.EOF at the verified end of the dump.
func (s *Scanner) Next(key *Key) error { return s.inner().Next(key) }

// Info describes the dump as far as it has been read.
func (s *Scanner) Info() *parser.Info { return s.inner().Info() }

// Now returns the time at which the dump was saved, or 0.
func (s *Scanner) Now() Time { return s.inner().Now() }

// Describe returns the Source of the dump that has been read. The failure is what stopped it short, or nil.
func (s *Scanner) Describe(name string, failure error) summary.Source {
	return s.inner().Describe(name, failure)
}

// Close stops reading ahead.
func (s *Scanner) Close() { s.inner().Close() }
