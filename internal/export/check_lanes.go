package export

import (
	"cmp"
	"io"
	"sync"

	"github.com/rdblens/rdblens/parser"
)

// checkInLanes has the first lane do all the bookkeeping. The others only
// relieve it of expanding plain values.
func (p *Plan) checkInLanes(lanes int, repeated map[uint64]bool) error {
	c := &checker{plan: p, lane: lane{of: lanes}, repeated: repeated, firstIn: map[fullName]*dump{}}
	c.streamCheck = streamCheck{features: &p.Features, ghosts: &p.ghosts, wanted: p.options.Format == RESP}
	defer c.present.Close()
	errs := make([]error, lanes)
	var running sync.WaitGroup
	for i := 1; i < lanes; i++ {
		running.Go(func() { errs[i] = p.expandPlain(&lane{number: i, of: lanes}) })
	}
	errs[0] = cmp.Or(p.reread(true, c.checkDump), c.present.Err())
	running.Wait()
	return cmp.Or(errs...)
}

// isPlain reports whether expanding a value can show nothing but damage.
func isPlain(e *parser.Entry) bool {
	return (e.Type == parser.TypeString || e.Type == parser.TypeList || e.Type == parser.TypeSet || e.Type == parser.TypeHash) &&
		!e.Layout.HasFieldTTLs()
}

func (p *Plan) expandPlain(l *lane) error {
	return p.reread(false, func(d *dump, src io.Reader) error {
		r := parser.NewReaderOptions(src, p.parserOptions(nil))
		defer r.Close()
		return d.blame(p.eachChosen(d, r, func(e *parser.Entry) error {
			if l.owns(d, e) && isPlain(e) {
				return r.ReadValue(expander{})
			}
			return r.ReadValue(nil)
		}))
	})
}

// An expander has the parser decode all of a value.
type expander struct{ parser.NopVisitor }

func (expander) String(int64) io.Writer { return io.Discard }

// Table asks for the bytes, since compressed ones are otherwise not expanded.
func (expander) Table(int64) parser.Detail { return parser.AllBytes }

func (expander) Block(block *parser.Block) parser.Detail {
	if block.Format == parser.Bare {
		return parser.AllBytes
	}
	return parser.NoBytes
}
