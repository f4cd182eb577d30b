package export

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/crc64"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// A smaller dump is made of the inputs' own bytes: the chosen keys and the
// records that they may need. Only the header, the database records and the
// checksum are new.

// The first RDB versions to have each part.
const (
	versionWithChecksum = 5
	versionWithResize   = 7
	versionWithAOFBase  = 10
)

type byteRange struct{ start, end int64 }

// A subset is what the inputs must agree on to become one dump.
type subset struct {
	first     *dump
	databases map[int]*databaseSize
	current   *databaseSize
	contents  parser.Info       // the layouts, records, modules and databases that a server must know
	libraries map[string]uint64 // hash of the code, by name
	modules   map[string]*dump  // whose module data is kept
	templates *dump
}

type databaseSize struct {
	db            int
	keys, withTTL uint64
}

func (s *subset) count(e *parser.Entry, db int, withDeadline bool) {
	if s.current == nil || s.current.db != db {
		if s.current = s.databases[db]; s.current == nil {
			s.current = &databaseSize{db: db}
			s.databases = put(s.databases, db, s.current)
		}
	}
	s.current.keys++
	if e.HasExpiry && withDeadline {
		s.current.withTTL++
	}
	s.contents.Seen[e.Layout&0x7f], s.contents.HighestDB = true, max(s.contents.HighestDB, db)
	if e.Module != "" && !slices.Contains(s.contents.Modules, e.Module) {
		s.contents.Modules = append(s.contents.Modules, e.Module)
	}
}

// refuseTarget fails if the server that the user named would not load the smaller dump.
func (s *subset) refuseTarget(server summary.Sizing) error {
	info := s.first.info
	info.Seen, info.HighestDB, info.Modules = s.contents.Seen, s.contents.HighestDB, s.contents.Modules
	if loads, reason := memory.Verdict(&info, server); !loads && (server.Target != "" || server.Config != nil) {
		return fmt.Errorf("%w: %s", ErrTarget, reason)
	}
	return nil
}

// admit is called once d has been read.
func (s *subset) admit(d *dump) error {
	if s.first == nil {
		s.first = d
	}
	if a, b := &s.first.info, &d.info; a.Magic != b.Magic || a.RDBVersion != b.RDBVersion || a.Server != b.Server {
		return fmt.Errorf("%s (%s, RDB version %d) and %s (%s, RDB version %d) %w; use --format resp, or export them one by one",
			s.first.name, a.Server, a.RDBVersion, d.name, b.Server, b.RDBVersion, ErrIncompatible)
	}
	return nil
}

// consider keeps a record if it is still true of the subset. Replication IDs,
// slot counts and used-mem are not.
func (s *subset) consider(d *dump, record *parser.Record) error {
	keep := false
	switch name := string(record.Name); record.Code {
	case parser.OpAux:
		switch name {
		case "redis-ver", "valkey-ver", "df-ver", "redis-bits":
			keep = s.first == nil
		case "lua":
			keep = true
		}
	case parser.OpModuleAux:
		if s.modules[name] == nil {
			s.modules = put(s.modules, name, d)
		}
		keep = s.modules[name] == d
	case parser.OpFunction, parser.OpFunctionRC:
		library, code := libraryName(record.Value), xxh3.Hash(record.Value)
		known, repeated := s.libraries[library]
		if keep = !repeated || s.first == nil; !keep && known != code {
			return fmt.Errorf("its function library %s differs from an earlier dump's, so they %w",
				keyname.Display(library), ErrIncompatible)
		}
		s.libraries = put(s.libraries, library, code)
	case parser.OpTemplate:
		if s.templates != nil && s.templates != d {
			return fmt.Errorf("it and %s each have hash templates, so they %w; use --format resp", s.templates.name, ErrIncompatible)
		}
		s.templates, keep = d, true
	}
	if keep {
		s.contents.Seen[record.Code] = true
		d.keep(record)
	}
	return nil
}

// libraryName reads a first line such as "#!lua name=mylib".
func libraryName(code []byte) string {
	line, _, _ := bytes.Cut(code, []byte("\n"))
	for _, word := range bytes.Fields(line) {
		if name, found := bytes.CutPrefix(word, []byte("name=")); found {
			return string(name)
		}
	}
	return string(line)
}

func (d *dump) keep(record *parser.Record) {
	if n := len(d.kept); n > 0 && d.kept[n-1].end == record.Offset {
		d.kept[n-1].end += record.Size
		return
	}
	d.kept = append(d.kept, byteRange{record.Offset, record.Offset + record.Size})
}

type rdbWriter struct {
	out *bufio.Writer
	crc uint64
	db  int
}

func (p *Plan) writeRDB(out *bufio.Writer) error {
	w, info := &rdbWriter{out: out, db: -1}, &p.subset.first.info
	const headerSize = 9
	w.write(fmt.Appendf(nil, "%s%0*d", info.Magic, headerSize-len(info.Magic), info.RDBVersion))
	var oldest int64 // so that a stale shard still shows
	for d := range p.dumps {
		if saved := d.info.SavedAt; saved != 0 && (oldest == 0 || saved < oldest) {
			oldest = saved
		}
	}
	if oldest != 0 {
		w.aux("ctime", strconv.FormatInt(oldest, 10))
	}
	if len(p.AOFBases) > 0 && info.RDBVersion >= versionWithAOFBase {
		w.aux("aof-base", "1")
	}
	if err := p.reread(true, func(d *dump, src io.Reader) error { return d.blame(p.copyRanges(w, d, src)) }); err != nil {
		return err
	}
	w.write([]byte{parser.OpEnd})
	if len(p.Damage) > 0 || p.NoChecksum || len(p.AOFBases) > 0 && info.RDBVersion < versionWithAOFBase {
		w.crc = 0 // "not computed": a new checksum would vouch for what none did
	}
	if info.RDBVersion >= versionWithChecksum {
		w.write(binary.LittleEndian.AppendUint64(nil, w.crc))
	}
	return nil
}

func (p *Plan) copyRanges(w *rdbWriter, d *dump, src io.Reader) error {
	in := &rangeReader{src: bufio.NewReaderSize(src, blockBytes)}
	kept := d.kept
	copyKept := func(before int64) {
		for ; len(kept) > 0 && kept[0].start < before; kept = kept[1:] {
			in.copy(w, kept[0])
		}
	}
	for keys := p.chosen.Scan(d.chosen); !keys.Done && int64(keys.Row[0]) < d.cut && in.err == nil; keys.Advance() {
		copyKept(int64(keys.Row[0]))
		if db := int(keys.Row[2]); db != w.db {
			w.selectDB(p.subset.databases[db], d.info.RDBVersion)
		}
		start := int64(keys.Row[0])
		if old := int64(keys.Row[3]); old != 0 {
			start += in.deadlineSize(w, start)
			if deadline := p.deadline(d, true, old); deadline != 0 {
				w.write(binary.LittleEndian.AppendUint64([]byte{parser.OpExpiryMs}, uint64(deadline)))
			}
		}
		in.copy(w, byteRange{start, min(int64(keys.Row[1]), d.cut)})
	}
	copyKept(math.MaxInt64)
	return in.err
}

func (w *rdbWriter) selectDB(size *databaseSize, version int) {
	w.db = size.db
	record := appendNumber([]byte{parser.OpSelectDB}, uint64(size.db))
	if version >= versionWithResize {
		record = appendNumber(appendNumber(append(record, parser.OpResize), size.keys), size.withTTL)
	}
	w.write(record)
}

func (w *rdbWriter) aux(name, value string) {
	w.write(fmt.Appendf([]byte{parser.OpAux}, "%c%s%c%s", len(name), name, len(value), value))
}

func (w *rdbWriter) write(p []byte) {
	w.crc = crc64.Update(w.crc, p)
	_, _ = w.out.Write(p) // its error sticks
}

// appendNumber encodes a length as a dump does.
func appendNumber(b []byte, n uint64) []byte {
	switch {
	case n < 1<<6:
		return append(b, byte(n))
	case n < 1<<14:
		return binary.BigEndian.AppendUint16(b, 1<<14|uint16(n))
	case n < 1<<32:
		return binary.BigEndian.AppendUint32(append(b, 0x80), uint32(n))
	}
	return binary.BigEndian.AppendUint64(append(b, 0x81), n)
}

// A rangeReader copies ascending ranges of its source, no byte twice.
type rangeReader struct {
	src    *bufio.Reader
	offset int64
	err    error
}

func (r *rangeReader) copy(w *rdbWriter, wanted byteRange) {
	for r.offset < wanted.end && r.err == nil {
		if _, r.err = r.src.Peek(1); r.err != nil {
			return
		}
		piece, _ := r.src.Peek(int(min(wanted.end-r.offset, int64(r.src.Buffered()))))
		if skip := max(wanted.start-r.offset, 0); skip < int64(len(piece)) {
			w.write(piece[skip:])
		}
		_, _ = r.src.Discard(len(piece)) // cannot fail, as they are buffered
		r.offset += int64(len(piece))
		r.err = writeErr(w.out)
	}
}

// deadlineSize returns the size of the deadline that opens the key at offset.
func (r *rangeReader) deadlineSize(w *rdbWriter, offset int64) int64 {
	r.copy(w, byteRange{offset, offset})
	switch code, err := r.src.Peek(1); {
	case err != nil:
		r.err = err
	case code[0] == parser.OpExpiryMs:
		return 9
	case code[0] == parser.OpExpirySeconds:
		return 5
	default:
		r.err = errors.New("a key does not open with its deadline, so that cannot be changed; use --format resp")
	}
	return 0
}

// writeErr returns the error that has stuck in out.
func writeErr(out *bufio.Writer) error {
	_, err := out.Write(nil)
	return err
}
