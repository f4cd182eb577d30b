package replay

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"

	"github.com/rdblens/rdblens/internal/rdbwrite"
	"github.com/rdblens/rdblens/parser"
)

const (
	magicSize    = 9
	checksumSize = 8
)

// A Dump is what the server saved. It lasts until the Replay is closed.
type Dump struct {
	Moment
	Server string // such as "Redis 7.2.11"
	Info   parser.Info
	Keys   int64
	// Doubt is set if the server answered commands with errors, so that their writes are missing.
	Doubt error

	unverified bool // the log's snapshot had no checksum, so the dump gets none
	path       string
	header     []byte // the records that follow the magic
	rest       int64  // the offset from which it is copied unchanged
}

// verify reads the server's dump to its end, and makes it a header that is true of the moment and not of today.
func (d *Dump) verify() error {
	file, err := os.Open(d.path)
	if err != nil {
		return err
	}
	defer file.Close()
	d.rest = magicSize
	reader := parser.NewReaderOptions(file, parser.Options{OnRecord: func(record *parser.Record) {
		if record.Code != parser.OpAux || record.Offset != d.rest {
			return
		}
		if d.rest += record.Size; string(record.Name) != "ctime" && string(record.Name) != "used-mem" {
			d.header = rdbwrite.AppendRecord(d.header, parser.OpAux, string(record.Name), string(record.Value))
		}
	}})
	for _, err = reader.Next(); err == nil; _, err = reader.Next() {
		d.Keys++
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	if d.Info = *reader.Info(); d.Time != 0 {
		d.header = rdbwrite.AppendRecord(d.header, parser.OpAux, "ctime", strconv.FormatInt(d.Time, 10))
	}
	for _, name := range slices.Sorted(maps.Keys(d.libraries)) {
		d.header = rdbwrite.AppendRecord(d.header, parser.OpFunction, d.libraries[name])
	}
	return nil
}

// Copy writes the dump to w.
func (d *Dump) Copy(w io.Writer) error {
	file, err := os.Open(d.path)
	if err != nil {
		return err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	out := &rdbwrite.Writer{To: w}
	content := io.MultiReader(io.NewSectionReader(file, 0, magicSize), bytes.NewReader(d.header), io.NewSectionReader(file, d.rest, size-checksumSize-d.rest))
	if _, err := io.Copy(out, content); err != nil {
		return err
	}
	if d.unverified {
		out.CRC = 0 // "not computed"
	}
	return out.WriteChecksum()
}
