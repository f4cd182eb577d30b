package output

import (
	"io"

	"github.com/rdblens/rdblens/output/internal/rows"
)

// A DifferenceWriter streams a row for each key that differs: Write each, and then Close.
type DifferenceWriter = rows.DifferenceWriter

type differenceRenderer = func(io.Writer) *DifferenceWriter

// DifferenceFormats names the formats of a list of keys that differ.
func DifferenceFormats() []string { return namesWith(find[differenceRenderer]) }

// NewDifferenceWriter starts a list in one of the [DifferenceFormats].
func NewDifferenceWriter(w io.Writer, format string) (*DifferenceWriter, error) {
	open, ok := find[differenceRenderer](format)
	if !ok {
		return nil, unknownFormat(format, DifferenceFormats())
	}
	return open(w), nil
}
