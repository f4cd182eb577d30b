// Package keyjoin pairs up the keys of two snapshots by database and name, in
// flat memory. While dumps are summarized, each key's name and digest go into
// one of many buckets in a temporary file. Each bucket then fits in memory.
package keyjoin

import (
	"encoding/binary"
	"io"
	"slices"
	"sync"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/collect"
	"github.com/rdblens/rdblens/internal/digest"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/internal/spill"
	"github.com/rdblens/rdblens/parser"
)

const (
	bucketBits = 10
	// Buckets is the number of parts into which names are divided.
	Buckets = 1 << bucketBits

	// One more bucket holds the fields with deadlines, since only both sides tell which were due.
	// Each key's are a chain of pieces: the place of the piece before or 0, a count, and the fields.
	fieldBucket   = Buckets
	pieceHeader   = 12
	fieldsInPiece = 2048
)

// A Store keeps the keys of the dumps of two sides, 0 and 1. The zero value is empty.
type Store struct {
	// NamesOnly leaves out the digests of values, where they do not tell whether a key has expired.
	NamesOnly bool

	prefixes prefixTable

	mutex   sync.Mutex // guards what follows
	buckets spill.Buckets
	dumps   []dump
}

type dump struct {
	side    int
	name    string
	counted bool
}

// Close removes the temporary file.
func (s *Store) Close() { s.buckets.Close() }

// failure returns the failure, if any, to keep the keys.
func (s *Store) failure() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.buckets.Err()
}

// Summarize is [collect.Summarize] that also keeps a dump's keys. Calls may
// overlap. The summary is nil if the keys could not be kept.
func (s *Store) Summarize(side int, src io.Reader, settings summary.Settings, options summary.Options) (*aggregate.Summary, error) {
	s.mutex.Lock()
	number := len(s.dumps)
	s.dumps = append(s.dumps, dump{side: side})
	s.mutex.Unlock()
	sum, err := collect.Summarize(src, settings, options, func(scanner *scan.Scanner) collect.Collector {
		return &collector{s, scanner, number}
	})
	if failure := s.failure(); failure != nil {
		return nil, failure
	}
	if sum != nil {
		s.mutex.Lock()
		s.dumps[number].name = sum.Sources[0].Name
		s.mutex.Unlock()
	}
	return sum, err
}

// Admit picks the dumps of a side that its summary lists: of those with one name, as in an
// archive that was updated, the last. It reports whether they hold all the summary's keys.
func (s *Store) Admit(side int, sum *aggregate.Summary) bool {
	unmatched := slices.Clone(sum.Sources)
	for i := range slices.Backward(s.dumps) {
		if d := &s.dumps[i]; d.side == side {
			at := slices.IndexFunc(unmatched, func(source aggregate.SourceSummary) bool { return source.Name == d.name })
			if d.counted = at >= 0; d.counted {
				unmatched = slices.Delete(unmatched, at, at+1)
			}
		}
	}
	return !slices.ContainsFunc(unmatched, func(source aggregate.SourceSummary) bool { return source.Keys > 0 })
}

type collector struct {
	store   *Store
	scanner *scan.Scanner
	dump    int
}

// A part is a [scan.Watcher] that makes a record of each key of a batch.
type part struct {
	*collector
	hasher  digest.Hasher
	records []byte
	buckets []uint16 // of each record
	body    []byte

	// Of the key being read.
	fields    []byte
	lastPiece int64
}

func (c *collector) Part() scan.Part {
	p := &part{collector: c, fields: make([]byte, pieceHeader)}
	p.hasher.OnField = func(field digest.Field) {
		if p.fields = field.Append(p.fields); len(p.fields) == pieceHeader+fieldsInPiece*digest.FieldSize {
			p.writePiece()
		}
	}
	return p
}

func (p *part) writePiece() {
	binary.LittleEndian.PutUint64(p.fields, uint64(p.lastPiece))
	binary.LittleEndian.PutUint32(p.fields[8:], uint32(len(p.fields)-pieceHeader))
	p.store.mutex.Lock()
	defer p.store.mutex.Unlock()
	p.lastPiece = p.store.buckets.Size(fieldBucket) + 1
	p.store.buckets.Append(fieldBucket, p.fields)
	p.fields = p.fields[:pieceHeader]
}

func (p *part) Watch(visitors []parser.Visitor, e *parser.Entry) []parser.Visitor {
	p.fields, p.lastPiece = p.fields[:pieceHeader], 0
	if p.hasher.Begin(e); p.store.NamesOnly && !e.Layout.HasFieldTTLs() {
		return visitors
	}
	return append(visitors, &p.hasher)
}

func (p *part) Watched(e *parser.Entry) {
	if len(p.fields) > pieceHeader {
		p.writePiece()
	}
	id := p.store.prefixes.appendID(p.body[:0], e.DB, e.Key)
	p.body = appendKey(id, p.dump, e, p.hasher.Finish(e), p.lastPiece)
	p.records = appendRecord(p.records, p.body, len(id))
	p.buckets = append(p.buckets, uint16(HashOf(e.DB, e.Key).Hi>>(64-bucketBits)))
}

func (*part) Add(*scan.Batch) {}

func (c *collector) Merge(batch scan.Part) {
	p := batch.(*part)
	c.store.mutex.Lock()
	defer c.store.mutex.Unlock()
	records := p.records
	for _, bucket := range p.buckets {
		_, rest := cutSized(records)
		c.store.buckets.Append(int(bucket), records[:len(records)-len(rest)])
		records = rest
	}
	if p.records, p.buckets = p.records[:0], p.buckets[:0]; cap(p.records) > mostJoined {
		p.records, p.body = nil, nil // it held a huge name
	}
	if c.store.buckets.Err() != nil {
		c.scanner.Stop()
	}
}

func (*collector) Finish(*aggregate.Summary) {}
