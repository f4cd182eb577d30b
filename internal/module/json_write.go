package module

import (
	"bytes"
	"strconv"

	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/parser"
)

// A JSONWriter takes JSON text in pieces.
type JSONWriter interface {
	// Raw writes ASCII as it is.
	Raw(text []byte)
	// Text writes a part of a string, and escapes it.
	Text(part []byte)
}

// WriteJSON writes a document as it is, and a series as an object with its
// retention, labels and samples. It reports whether the value was one of those, and whole.
func WriteJSON(in *parser.ModuleData, out JSONWriter) bool {
	w := &jsonWriter{out: out, in: in}
	switch {
	case !isDecoded(in):
		return false
	case in.Type == JSONType:
		new(documentWalker).walk(in, w)
	case in.Type == SeriesType:
		var series Series
		w.raw(`{"labels":{`)
		series.walk(in, w)
		w.startSamples()
		w.raw(`],"retention_ms":` + strconv.FormatInt(series.RetentionMs, 10) + "}")
	default:
		return false
	}
	return isWhole(in)
}

type jsonWriter struct {
	out       JSONWriter
	in        *parser.ModuleData
	buf       []byte
	closers   []byte
	separator string // goes ahead of the next name or value
	inString  bool
	inSamples bool
}

func (w *jsonWriter) raw(text string) {
	w.buf = append(w.buf[:0], text...)
	w.out.Raw(w.buf)
}

// start returns a buffer that opens a value, which the separator next will follow.
func (w *jsonWriter) start(next string) []byte {
	w.buf, w.separator = append(w.buf[:0], w.separator...), next
	return w.buf
}

func (w *jsonWriter) open(isObject bool, _ int64) {
	brackets := "[]"
	if isObject {
		brackets = "{}"
	}
	w.out.Raw(append(w.start(""), brackets[0]))
	w.closers = append(w.closers, brackets[1])
}

func (w *jsonWriter) close() {
	last := len(w.closers) - 1
	w.out.Raw(w.closers[last:])
	w.closers, w.separator = w.closers[:last], ","
}

func (w *jsonWriter) packed(numberType, int64) bool { return true }

func (w *jsonWriter) text(part []byte, isName, isLast bool) {
	if !w.inString {
		w.out.Raw(append(w.start(","), '"'))
	}
	if w.out.Text(part); isLast {
		w.raw(`"`)
	}
	if w.inString = !isLast; isName {
		w.separator = ":"
	}
}

func (w *jsonWriter) number(n *number) {
	switch w.start(","); {
	case n.text != nil:
		w.buf = append(w.buf, n.text...)
	case n.isFloat:
		start := len(w.buf)
		if w.buf = units.AppendJSONFloat(w.buf, n.float); !bytes.ContainsAny(w.buf[start:], ".e") {
			w.buf = append(w.buf, ".0"...) // or it would be read back as an integer
		}
	case n.negative:
		w.buf = strconv.AppendUint(append(w.buf, '-'), n.magnitude, 10)
	default:
		w.buf = strconv.AppendUint(w.buf, n.magnitude, 10)
	}
	w.out.Raw(w.buf)
}

func (w *jsonWriter) literal(word string) { w.out.Raw(append(w.start(","), word...)) }

func (w *jsonWriter) reference(int64, bool) {}
func (w *jsonWriter) rule(rule)             {}

func (w *jsonWriter) label(int64, bool) {
	isName := w.separator != ":"
	for piece := w.in.Piece(); len(piece) > 0; piece = w.in.Piece() {
		w.text(piece, isName, false)
	}
	w.text(nil, isName, true)
}

func (w *jsonWriter) startSamples() {
	if !w.inSamples {
		w.raw(`},"samples":[`)
		w.inSamples, w.separator = true, ""
	}
}

func (w *jsonWriter) chunk(uint64, int64) bool {
	w.startSamples()
	return true
}

func (w *jsonWriter) sample(ms uint64, value float64) {
	w.buf = append(strconv.AppendUint(append(w.start(","), '['), ms, 10), ',')
	w.buf = append(units.AppendJSONFloat(w.buf, value), ']')
	w.out.Raw(w.buf)
}
