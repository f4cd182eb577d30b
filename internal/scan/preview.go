package scan

import (
	"io"

	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/parser"
)

// The limits of a [Preview].
const (
	PreviewBytes    = 256
	PreviewElements = 16

	longestPreviewed = 1 << 20 // an element has to be held whole to be cut
)

// A Preview is the start of a value, with each string cut to PreviewBytes.
type Preview struct {
	Text     []byte           // of a string
	Elements []PreviewElement // the first of a collection; of a list or stream, from its first node
}

// A PreviewElement is a member, or a field with its value. A string of over 1 MiB is left empty.
type PreviewElement struct {
	Name, Value []byte
	Score       float64
}

// Preview returns the start of the value of key i, which is valid until the next
// call. It reads the value again, so it is for a sample of keys, and for [Part.Add] alone.
func (b *Batch) Preview(i int) *Preview {
	w := b.worker
	if w.hasRun {
		if w.matcher != nil {
			i = int(w.passed[i])
		}
		r, _ := w.runs.Open(i)
		_ = r.ReadValue(w.previewer.begin(r)) // damage inside a block, which sizing does not see, just ends the preview
	}
	return &w.previewer.Preview
}

// A previewer is the visitor that makes a Preview.
type previewer struct {
	parser.NopVisitor
	Preview
	reader   *parser.Reader
	elements [PreviewElements]PreviewElement
	opened   bool // a block has been asked for
}

func (p *previewer) begin(r *parser.Reader) parser.Visitor {
	p.reader, p.Text, p.Elements, p.opened = r, p.Text[:0], p.elements[:0], false
	return p
}

func (p *previewer) String(int64) io.Writer { return p }

func (p *previewer) Write(piece []byte) (int, error) {
	if p.Text = append(p.Text, lists.Head(piece, PreviewBytes-len(p.Text))...); len(p.Text) == PreviewBytes {
		return len(piece), parser.SkipRest
	}
	return len(piece), nil
}

func (p *previewer) Table(int64) parser.Detail { return longestPreviewed }

func (p *previewer) Block(*parser.Block) parser.Detail {
	if p.opened {
		return parser.NoElements
	}
	p.opened = true
	return longestPreviewed
}

func (p *previewer) Element(e *parser.Element) {
	if len(p.Elements) == PreviewElements {
		p.reader.OnlyLengths()
		return
	}
	p.Elements = p.elements[:len(p.Elements)+1]
	own := &p.Elements[len(p.Elements)-1]
	own.Name, own.Value, own.Score = startOf(&e.Name, own.Name), startOf(&e.Value, own.Value), e.Score
}

func startOf(text *parser.Text, buffer []byte) []byte {
	if text.Len > longestPreviewed { // another visitor may have asked for more
		return buffer[:0]
	}
	return append(buffer[:0], lists.Head(text.Bytes, PreviewBytes)...)
}
