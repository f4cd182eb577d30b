package export

import (
	"bufio"
	"bytes"
	"io"
	"unicode/utf8"

	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// longestHeldString is the longest string value that a writer reads whole
// before writing it. Longer ones pass through in pieces.
const longestHeldString = 1 << 20

// A jsonlWriter writes each key as one line, element by element.
type jsonlWriter struct {
	allBytes
	jsonBuffer
	plan   *Plan
	dump   *dump
	entry  *parser.Entry
	held   bytes.Buffer
	ending string // the text that would end the value from where it is
}

func (p *Plan) writeJSONL(out *bufio.Writer) error {
	return p.writeKeys(out, func(out *bufio.Writer) keyWriter {
		return &jsonlWriter{plan: p, jsonBuffer: jsonBuffer{out: out}}
	})
}

func (w *jsonlWriter) close() { w.flush() }

func (w *jsonlWriter) begin(d *dump, e *parser.Entry) {
	w.dump, w.entry, w.ending = d, e, ""
	w.int(`{"db":`, int64(w.plan.options.db(e)))
	if utf8.Valid(e.Key) {
		w.bytes(`,"key":`, e.Key)
	} else {
		w.bytes(`,"key":`, []byte(keyname.Escape(string(e.Key))))
		w.raw(`,"key_hex":"`)
		w.hex(e.Key)
		w.raw(`"`)
	}
	if e.Type != parser.TypeModule { // whose value names its type
		w.describe(e.Type.String())
	}
	switch e.Type {
	case parser.TypeString, parser.TypeModule:
	case parser.TypeStream:
		w.raw(`,"value":{"entries":[`)
		w.ending = afterEntries
	default:
		w.raw(`,"value":[`)
		w.ending = "]"
	}
}

func (w *jsonlWriter) describe(typeName string) {
	w.raw(`,"type":"`)
	w.raw(typeName)
	w.raw(`"`)
	w.deadline(w.entry.HasExpiry, w.entry.ExpiresMs)
}

func (w *jsonlWriter) end() error {
	if w.raw(w.ending); w.entry.Type == parser.TypeString && w.ending == "" {
		w.bytes(`,"value":`, w.held.Bytes())
	} else if w.entry.HasCursor {
		w.uint(`,"next_index":`, w.entry.Cursor+1)
	}
	w.raw("}\n")
	w.flushIfFull()
	return w.err
}

func (w *jsonlWriter) String(size int64) io.Writer {
	switch {
	case size <= longestHeldString:
		w.held.Reset()
		return &w.held
	case w.dump.notText[w.entry.Offset]:
		w.raw(`,"value":{"hex":"`)
		w.ending = `"}`
		return pieceWriter(w.hex)
	}
	w.raw(`,"value":"`)
	w.ending = `"`
	return pieceWriter(w.text)
}

func (w *jsonlWriter) Element(element *parser.Element) {
	if w.dump.expiredAtSave(element.ExpiresMs) && !w.plan.options.keepsDeadlines() {
		return // it would come back to life
	}
	w.separate()
	switch name := element.Name.Bytes; w.entry.Type {
	case parser.TypeHash:
		w.bytes(`{"field":`, name)
		w.bytes(`,"value":`, element.Value.Bytes)
	case parser.TypeZSet:
		w.bytes(`{"member":`, name)
		w.buf = units.AppendJSONFloat(append(w.buf, `,"score":`...), element.Score)
	case parser.TypeArray:
		w.uint(`{"index":`, element.Index)
		w.bytes(`,"value":`, name)
	case parser.TypeStream:
		w.bytes("[", name)
		w.bytes(",", element.Value.Bytes)
		w.raw("]")
		return
	default:
		if element.ExpiresMs == 0 || w.plan.options.Deadlines == Drop {
			w.bytes("", name)
			return
		}
		w.bytes(`{"member":`, name)
	}
	w.deadline(element.ExpiresMs != 0, element.ExpiresMs)
	w.raw("}")
}

func (w *jsonlWriter) deadline(has bool, ms int64) {
	if changed := w.plan.deadline(w.dump, has, ms); changed != 0 {
		if !w.plan.options.keepsDeadlines() {
			ms = changed
		}
		w.int(`,"expires_ms":`, ms)
	}
}

type pieceWriter func([]byte)

func (write pieceWriter) Write(p []byte) (int, error) {
	write(p)
	return len(p), nil
}
