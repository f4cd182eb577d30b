package analyze

import (
	"io"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/parser"
)

// A Scanner yields the keys of one dump that pass the filter, sized by the memory model.
type Scanner scan.Scanner

// NewScanner returns a Scanner of the dump in src. Close it if options.ReadAhead is set.
func NewScanner(src io.Reader, settings Settings, options parser.Options) (*Scanner, error) {
	s, err := scan.NewScanner(src, settings, options)
	return (*Scanner)(s), err
}

// Next fills in the next key, whose Name and Extra are valid until the next
// call. It returns io.EOF at the verified end of the dump.
func (s *Scanner) Next(key *Key) error { return (*scan.Scanner)(s).Next(key) }

// Info describes the dump as far as it has been read.
func (s *Scanner) Info() *parser.Info { return (*scan.Scanner)(s).Info() }

// Now returns the time at which the dump was saved, or 0.
func (s *Scanner) Now() Time { return (*scan.Scanner)(s).Now() }

// Describe returns the Source of the dump that has been read. The failure is what stopped it short, or nil.
func (s *Scanner) Describe(name string, failure error) summary.Source {
	return (*scan.Scanner)(s).Describe(name, failure)
}

// Close stops reading ahead.
func (s *Scanner) Close() { (*scan.Scanner)(s).Close() }
