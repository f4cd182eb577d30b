package rows

import (
	"bytes"
	"encoding/hex"
	"io"
	"strconv"
	"unicode/utf8"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/keyname"
)

// CSV lists keys for a spreadsheet.
func CSV(w io.Writer, settings *analyze.Settings) KeyWriter {
	return (&lineWriter{w: w, header: keyCSVHeader + "\n", row: appendKeyCSV}).withOwners(settings, keyCSVHeader+",owner\n")
}

const keyCSVHeader = "db,key,key_hex,type,encoding,elements,memory,allocated,disk,largest_element,expires_ms,idle_s,freq,slot,rough,source"

func appendKeyCSV(dst []byte, k *analyze.Key, dump *KeySource, owner []byte) []byte {
	number := func(n int64, present bool) {
		if dst = append(dst, ','); present {
			dst = strconv.AppendInt(dst, n, 10)
		}
	}
	dst = appendCSVName(append(strconv.AppendInt(dst, int64(k.DB), 10), ','), k.Name)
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
	if owner != nil {
		dst, _ = appendCSVText(append(dst, ','), owner)
	}
	return dst
}

// appendCSVName appends two cells: a name, and its bytes in hexadecimal if the first cannot hold them exactly.
func appendCSVName(dst, name []byte) []byte {
	dst, exact := appendCSVText(dst, name)
	if dst = append(dst, ','); !exact {
		dst = hex.AppendEncode(dst, name)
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
