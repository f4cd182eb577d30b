package export

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/rdblens/rdblens/internal/rdbwrite"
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

type rdbWriter struct {
	rdbwrite.Writer
	db  int
	err error
}

func (p *Plan) writeRDB(out *bufio.Writer) error {
	w, info := &rdbWriter{Writer: rdbwrite.Writer{To: out}, db: -1}, &p.subset.first.info
	const headerSize = 9
	w.write(fmt.Appendf(nil, "%s%0*d", info.Magic, headerSize-len(info.Magic), info.RDBVersion))
	var oldest int64 // so that a stale shard still shows
	for d := range p.dumps {
		if saved := d.info.SavedAt; saved != 0 && (oldest == 0 || saved < oldest) {
			oldest = saved
		}
	}
	if oldest != 0 {
		w.write(rdbwrite.AppendRecord(nil, parser.OpAux, "ctime", strconv.FormatInt(oldest, 10)))
	}
	if len(p.AOFBases) > 0 && info.RDBVersion >= versionWithAOFBase {
		w.write(rdbwrite.AppendRecord(nil, parser.OpAux, "aof-base", "1"))
	}
	if err := p.reread(true, func(d *dump, src io.Reader) error { return d.named(p.copyRanges(w, d, src)) }); err != nil {
		return err
	}
	w.write([]byte{parser.OpEnd})
	if len(p.Damage) > 0 || p.NoChecksum || len(p.AOFBases) > 0 && info.RDBVersion < versionWithAOFBase {
		w.CRC = 0 // "not computed": a new checksum would vouch for what none did
	}
	if info.RDBVersion >= versionWithChecksum {
		return w.WriteChecksum()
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
	record := rdbwrite.AppendLength([]byte{parser.OpSelectDB}, uint64(size.db))
	if version >= versionWithResize {
		record = rdbwrite.AppendLength(rdbwrite.AppendLength(append(record, parser.OpResize), size.keys), size.withTTL)
	}
	w.write(record)
}

func (w *rdbWriter) write(p []byte) { _, w.err = w.Write(p) } // an error sticks in the bufio.Writer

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
		r.err = w.err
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
		r.err = errors.New("a key does not open with its deadline, so that cannot be changed; " + useFormat("resp"))
	}
	return 0
}
