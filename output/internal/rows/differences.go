package rows

import (
	"bufio"
	"io"
	"strconv"

	"github.com/rdblens/rdblens/analyze/diff"
	"github.com/rdblens/rdblens/keyname"
)

// A DifferenceWriter streams a row for each key that differs.
type DifferenceWriter struct {
	w   *bufio.Writer
	row func(dst []byte, d *diff.Difference) []byte
}

func newDifferenceWriter(w io.Writer, header string, row func([]byte, *diff.Difference) []byte) *DifferenceWriter {
	buffered := bufio.NewWriterSize(w, 64<<10)
	_, _ = buffered.WriteString(header) // it fits
	return &DifferenceWriter{buffered, row}
}

// Write adds a row.
func (r *DifferenceWriter) Write(d *diff.Difference) error {
	_, err := r.w.Write(append(r.row(r.w.AvailableBuffer(), d), '\n'))
	return err
}

// Close writes the last rows.
func (r *DifferenceWriter) Close() error { return r.w.Flush() }

func figuresOf(d *diff.Difference) [4]*int64 {
	return [...]*int64{d.ElementsBefore, d.ElementsAfter, d.ExpiresMsBefore, d.ExpiresMsAfter}
}

// DifferencesCSV lists keys that differ for a spreadsheet.
func DifferencesCSV(w io.Writer) *DifferenceWriter {
	const header = "change,db,key,key_hex,pattern,type,type_before,reason,elements_before,elements_after,expires_ms_before,expires_ms_after\n"
	return newDifferenceWriter(w, header, func(dst []byte, d *diff.Difference) []byte {
		dst = strconv.AppendInt(append(append(dst, d.Change.String()...), ','), int64(d.DB), 10)
		dst = appendCSVName(append(dst, ','), []byte(d.Key))
		for _, text := range [...]string{string(d.Pattern), d.Type, d.TypeBefore, d.Reason} {
			dst, _ = appendCSVText(append(dst, ','), []byte(text))
		}
		for _, figure := range figuresOf(d) {
			if dst = append(dst, ','); figure != nil {
				dst = strconv.AppendInt(dst, *figure, 10)
			}
		}
		return dst
	})
}

// DifferencesJSONLines lists keys that differ as the objects that are examples in JSON, one to a line.
func DifferencesJSONLines(w io.Writer) *DifferenceWriter {
	return newDifferenceWriter(w, "", func(dst []byte, d *diff.Difference) []byte {
		text := func(field, value string, always bool) {
			if always || value != "" {
				dst = keyname.AppendJSON(append(dst, field...), []byte(value))
			}
		}
		text(`{"change":`, d.Change.String(), true)
		dst = strconv.AppendInt(append(dst, `,"db":`...), int64(d.DB), 10)
		text(`,"key":`, string(d.Key), true)
		text(`,"key_hex":`, d.KeyHex, false)
		text(`,"pattern":`, string(d.Pattern), true)
		text(`,"type":`, d.Type, true)
		text(`,"type_before":`, d.TypeBefore, false)
		text(`,"reason":`, d.Reason, false)
		figures := figuresOf(d)
		for i, field := range [...]string{`,"elements_before":`, `,"elements_after":`, `,"expires_ms_before":`, `,"expires_ms_after":`} {
			if figures[i] != nil {
				dst = strconv.AppendInt(append(dst, field...), *figures[i], 10)
			}
		}
		return append(dst, '}')
	})
}
