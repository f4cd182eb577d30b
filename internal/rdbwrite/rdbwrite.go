// Package rdbwrite has the parts of the RDB format that it takes to put a dump together from the records of others.
package rdbwrite

import (
	"bytes"
	"encoding/binary"
	"io"
	"strings"

	"github.com/rdblens/rdblens/internal/crc64"
)

// A Writer passes bytes on, and keeps their checksum.
type Writer struct {
	To  io.Writer
	CRC uint64
}

func (w *Writer) Write(p []byte) (int, error) {
	w.CRC = crc64.Update(w.CRC, p)
	return w.To.Write(p)
}

// WriteChecksum ends a dump, or a payload of RESTORE.
func (w *Writer) WriteChecksum() error {
	_, err := w.To.Write(binary.LittleEndian.AppendUint64(nil, w.CRC))
	return err
}

// The bytes that open a length of 32 and of 64 bits.
const (
	Length32 = 0x80
	length64 = 0x81
)

// AppendLength appends a length, or any other number, in its shortest form.
func AppendLength(b []byte, n uint64) []byte {
	switch {
	case n < 1<<6:
		return append(b, byte(n))
	case n < 1<<14:
		return binary.BigEndian.AppendUint16(b, 1<<14|uint16(n))
	case n < 1<<32:
		return binary.BigEndian.AppendUint32(append(b, Length32), uint32(n))
	}
	return AppendLength64(b, n)
}

// AppendLength64 appends a number in its longest form, as servers write a module's id.
func AppendLength64(b []byte, n uint64) []byte {
	return binary.BigEndian.AppendUint64(append(b, length64), n)
}

// AppendRecord appends an opcode and its strings.
func AppendRecord(b []byte, code byte, texts ...string) []byte {
	return AppendStrings(append(b, code), texts...)
}

// AppendStrings appends strings, uncompressed.
func AppendStrings(b []byte, texts ...string) []byte {
	for _, text := range texts {
		b = append(AppendLength(b, uint64(len(text))), text...)
	}
	return b
}

// LibraryName returns the name that a dump may hold only one function library under. Its code opens with
// a line like "#!lua name=mylib", of which a server takes the option in any case and the value in quotes too.
func LibraryName(code []byte) string {
	line, _, _ := bytes.Cut(code, []byte("\n"))
	for word := range strings.FieldsSeq(strings.NewReplacer(`"`, "", "'", "").Replace(string(line))) {
		if option, name, _ := strings.Cut(word, "="); strings.EqualFold(option, "name") {
			return name
		}
	}
	return string(line)
}
