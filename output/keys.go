package output

import (
	"bytes"
	"encoding/hex"
	"io"
	"strconv"
	"unicode/utf8"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
)

// A KeyWriter streams one row for each key.
type KeyWriter interface {
	// Encode appends what Write needs beside the keys to dst. Calls may overlap.
	Encode(dst []byte, dump *KeySource, keys []analyze.Key) []byte
	// Write adds the next keys of a dump, which are valid only during the call.
	Write(dump KeySource, keys []analyze.Key, encoded []byte) error
	// Close ends the rows. They are complete if every dump was read to a verified end.
	Close(complete bool) error
}

// A KeySource is the dump that keys come from.
type KeySource struct {
	Name      string
	OneOfMany bool
	SavedAt   analyze.Time
}

// A KeyFormat is one way to write rows of keys.
type KeyFormat struct {
	Name   string
	Binary bool
	New    func(io.Writer, *analyze.Settings) KeyWriter
}

// KeyFormats are the ways to write rows of keys, the default first.
var KeyFormats = []KeyFormat{
	{Name: "text", New: rowFormat{header: keyTextHeader, row: appendKeyText, incomplete: "INCOMPLETE: this list stops where the damage is\n"}.open},
	{Name: "csv", New: rowFormat{header: keyCSVHeader, row: appendKeyCSV}.open},
	{Name: "jsonl", New: rowFormat{row: appendKeyJSON}.open},
	{Name: "parquet", Binary: true, New: newParquetWriter},
}

type rowFormat struct {
	header     string
	row        func(dst []byte, k *analyze.Key, dump *KeySource) []byte
	incomplete string
}

type rowWriter struct {
	rowFormat
	w io.Writer
}

func (f rowFormat) open(w io.Writer, _ *analyze.Settings) KeyWriter { return &rowWriter{f, w} }

func (r *rowWriter) Encode(dst []byte, dump *KeySource, keys []analyze.Key) []byte {
	for i := range keys {
		dst = append(r.row(dst, &keys[i], dump), '\n')
	}
	return dst
}

func (r *rowWriter) Write(_ KeySource, keys []analyze.Key, encoded []byte) error {
	if len(keys) == 0 {
		return nil
	}
	return r.write(encoded)
}

func (r *rowWriter) Close(complete bool) error {
	if complete {
		return r.write(nil)
	}
	return r.write([]byte(r.incomplete))
}

// write puts the header ahead of the first text.
func (r *rowWriter) write(text []byte) error {
	if r.header != "" {
		text, r.header = append([]byte(r.header), text...), ""
	}
	_, err := r.w.Write(text)
	return err
}

func appendKeyJSON(dst []byte, k *analyze.Key, dump *KeySource) []byte {
	dst = k.AppendJSON(dst)
	if dump.OneOfMany {
		dst = append(keyname.AppendJSON(append(dst[:len(dst)-1], `,"source":`...), []byte(dump.Name)), '}')
	}
	return dst
}

// The name comes last, so that rows line up without knowing the longest.
const keyTextHeader = " db  type       encoding         elements       memory          TTL  key\n"

func appendKeyText(dst []byte, k *analyze.Key, dump *KeySource) []byte {
	const spaces = "             "
	right := func(text string, columns int) {
		dst = append(append(dst, spaces[:max(columns-len(text), 0)]...), text...)
	}
	left := func(text string, columns int) {
		dst = append(append(append(dst, gap...), text...), spaces[:max(columns-len(text), 0)]...)
	}
	right(strconv.Itoa(int(k.DB)), 3)
	left(k.TypeName(), 9)
	left(k.Encoding.String(), 12)
	right(optional(k.Elements, units.Count), 13)
	right(memoryOf(k.Memory, k.Rough), 13)
	right(timeToLive(k, dump.SavedAt), 13)
	dst = keyname.AppendDisplay(append(dst, gap...), k.Name)
	if dump.OneOfMany {
		dst = append(append(append(dst, "  ("...), keyname.Display(dump.Name)...), ')')
	}
	return dst
}

func timeToLive(k *analyze.Key, now analyze.Time) string {
	switch {
	case !k.HasExpiry:
		return "-"
	case now == 0:
		return "unknown"
	case k.ExpiredAt(now):
		return "expired"
	}
	return units.Span(k.ExpiresMs/1000 - int64(now))
}

const keyCSVHeader = "db,key,key_hex,type,encoding,elements,memory,allocated,disk,largest_element,expires_ms,idle_s,freq,slot,rough,source\n"

func appendKeyCSV(dst []byte, k *analyze.Key, dump *KeySource) []byte {
	number := func(n int64, present bool) {
		if dst = append(dst, ','); present {
			dst = strconv.AppendInt(dst, n, 10)
		}
	}
	dst = append(strconv.AppendInt(dst, int64(k.DB), 10), ',')
	dst, exact := appendCSVText(dst, k.Name)
	if dst = append(dst, ','); !exact {
		dst = hex.AppendEncode(dst, k.Name)
	}
	if dst = append(dst, ','); k.Extra == nil {
		dst = append(dst, k.TypeName()...)
	} else {
		dst, _ = appendCSVText(dst, []byte(k.TypeName())) // a module names its own type
	}
	dst = append(append(dst, ','), k.Encoding.String()...)
	number(k.Elements, k.Elements != summary.Absent)
	number(k.Memory, true)
	number(k.Allocated, true)
	number(k.Disk, true)
	number(k.Largest, k.Largest != summary.Absent)
	number(k.ExpiresMs, k.HasExpiry)
	number(int64(k.Idle), k.Idle != summary.Absent)
	number(int64(k.Freq), k.Freq != summary.Absent)
	number(int64(k.Slot()), true)
	if dst = append(dst, ','); k.Rough {
		dst = append(dst, "true"...)
	}
	if dst = append(dst, ','); dump.OneOfMany {
		dst, _ = appendCSVText(dst, []byte(dump.Name))
	}
	return dst
}

var needsCareInCSV = func() (care [256]byte) {
	for c := range care {
		if c <= ' ' || c > '~' || c == '"' || c == ',' || c == ';' {
			care[c] = 1
		}
	}
	return care
}()

// appendCSVText appends a cell that no spreadsheet or terminal will act on, and
// reports whether it holds the exact bytes.
func appendCSVText(dst, text []byte) (_ []byte, exact bool) {
	var care byte
	for _, c := range text {
		care |= needsCareInCSV[c]
	}
	if care == 0 && !opensFormula(text) {
		return append(dst, text...), true
	}
	safe := text
	if !utf8.Valid(text) || keyname.Printable(string(text)) != string(text) {
		safe = []byte(keyname.Escape(string(text)))
	}
	if opensFormula(bytes.TrimSpace(safe)) {
		safe = append([]byte{'\''}, safe...)
	}
	dst = append(append(append(dst, '"'), bytes.ReplaceAll(safe, []byte(`"`), []byte(`""`))...), '"')
	return dst, bytes.Equal(safe, text)
}

func opensFormula(text []byte) bool {
	switch first, _ := utf8.DecodeRune(text); first {
	case '=', '+', '-', '@', '＝', '＋', '－', '＠':
		return true
	}
	return false
}
