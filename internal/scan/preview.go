package scan

import (
	"io"

	"github.com/rdblens/rdblens/internal/content"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/parser"
)

// The limits of a preview. The first member is whole, but an element of over 1 MiB is left empty.
const (
	PreviewBytes    = 256
	PreviewElements = 32

	longestPreviewed = 1 << 20 // an element has to be held whole to be cut
)

// Preview returns the start of the value of key i, which is valid until the next
// call. Of a list or stream, that is from its first node. It reads the value again,
// so it is for a sample of keys, in [Part.Add] or the Merge that follows.
func (b *Batch) Preview(i int) *content.Value {
	if b.whole != nil {
		return b.whole.Preview(b.places[i])
	}
	w, k := b.worker, &b.Keys[i]
	if w.hasRun {
		if w.matcher != nil {
			i = int(w.passed[i])
		}
		r, _ := w.runs.Open(i)
		_ = r.ReadValue(w.previewer.begin()) // damage inside a block, which sizing does not see, just ends the preview
	}
	v := &w.previewer.Value
	v.Name, v.Type, v.Expires = k.Name, k.Type, k.HasExpiry
	return v
}

// A previewer is the visitor that makes a preview.
type previewer struct {
	parser.NopVisitor
	content.Value
	elements [PreviewElements]content.Element
	opened   bool // a block has been asked for
}

func (p *previewer) begin() parser.Visitor {
	p.Text, p.Len, p.Elements, p.opened = p.Text[:0], 0, p.elements[:0], false
	return p
}

func (p *previewer) String(length int64) io.Writer {
	p.Len = length
	return p
}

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

// OnlyLengths implements records.Quitter.
func (p *previewer) OnlyLengths() bool { return len(p.Elements) == PreviewElements }

func (p *previewer) Element(e *parser.Element) {
	if p.OnlyLengths() {
		return
	}
	p.Elements = p.elements[:len(p.Elements)+1]
	own := &p.Elements[len(p.Elements)-1]
	longest := PreviewBytes
	if len(p.Elements) == 1 {
		longest = longestPreviewed // a job names its framework after its arguments
	}
	*own = content.Element{
		Name: startOf(&e.Name, own.Name, longest), Value: startOf(&e.Value, own.Value, PreviewBytes),
		NameLen: e.Name.Len, ValueLen: e.Value.Len, Score: e.Score,
	}
}

func startOf(text *parser.Text, buffer []byte, longest int) []byte {
	if text.Len > longestPreviewed { // another visitor may have asked for more
		return buffer[:0]
	}
	return append(buffer[:0], lists.Head(text.Bytes, longest)...)
}
