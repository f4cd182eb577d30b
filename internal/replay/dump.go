package replay

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"

	"github.com/rdblens/rdblens/internal/crc64"
	"github.com/rdblens/rdblens/parser"
)

const (
	magicSize    = 9
	checksumSize = 8
	length32     = 0x80 // opens a length of four bytes
)

// A Dump is what the server saved. It lasts until the Replay is closed.
type Dump struct {
	Moment
	Server string // such as "Redis 7.2.11"
	Info   parser.Info
	Keys   int64
	// Doubt is set if the server answered commands with errors, so that their writes are missing.
	Doubt error

	path   string
	header []byte // the records that follow the magic
	rest   int64  // the offset from which it is copied unchanged
}

// survey verifies the server's dump, and makes it a header that is true of the moment.
func (d *Dump) survey() error {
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
			d.addRecord(parser.OpAux, record.Name, record.Value)
		}
	}})
	for _, err = reader.Next(); err == nil; _, err = reader.Next() {
		d.Keys++
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	if d.Info = *reader.Info(); d.Time != 0 {
		d.addRecord(parser.OpAux, []byte("ctime"), strconv.AppendInt(nil, d.Time, 10))
	}
	for _, name := range slices.Sorted(maps.Keys(d.libraries)) {
		d.addRecord(parser.OpFunction, d.libraries[name])
	}
	return nil
}

func (d *Dump) addRecord(code byte, texts ...[]byte) {
	d.header = append(d.header, code)
	for _, text := range texts {
		if len(text) < 64 {
			d.header = append(d.header, byte(len(text)))
		} else {
			d.header = binary.BigEndian.AppendUint32(append(d.header, length32), uint32(len(text)))
		}
		d.header = append(d.header, text...)
	}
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
	var sum checksum
	content := io.MultiReader(io.NewSectionReader(file, 0, magicSize), bytes.NewReader(d.header), io.NewSectionReader(file, d.rest, size-checksumSize-d.rest))
	if _, err := io.Copy(io.MultiWriter(w, &sum), content); err != nil {
		return err
	}
	return binary.Write(w, binary.LittleEndian, sum)
}

type checksum uint64

func (c *checksum) Write(p []byte) (int, error) {
	*c = checksum(crc64.Update(uint64(*c), p))
	return len(p), nil
}
