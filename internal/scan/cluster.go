package scan

import (
	"bytes"
	"io"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// peekAtSlots reports whether a dump that is too old to record cluster mode is of a cluster
// node, and returns a reader of the whole dump.
//
// The model must know from the first key on. Such a dump lists keys in the order of a hash table, so its first
// ones are a fair sample. If too few of them fit in mostBytes, they are so large that the mode hardly adds to them.
func peekAtSlots(src io.Reader) (whole io.Reader, isNode bool) {
	const mostKeys, mostBytes, firstWithMode = 4096, 4 << 20, "REDIS0012"
	kept := bytes.NewBuffer(make([]byte, 0, mostBytes)) // pages that stay unused cost nothing, unlike growing
	rest := &stickyReader{src: src}
	head, header := io.TeeReader(io.LimitReader(rest, mostBytes), kept), make([]byte, len(firstWithMode))
	whole = io.MultiReader(kept, rest)
	if _, err := io.ReadFull(head, header); err != nil || string(header) >= firstWithMode {
		return whole, false
	}
	var used [keyname.Slots]bool
	r := parser.NewReader(io.MultiReader(bytes.NewReader(header), head))
	for range mostKeys {
		e, err := r.NextKey()
		if err != nil { // the second reading meets any damage again
			break
		} else if e.DB != 0 {
			return whole, false
		}
		slot, _ := keyname.Slot(e.Key)
		used[slot] = true
	}
	var slots aggregate.Slots
	for slot := range used {
		if used[slot] {
			slots = append(slots, summary.SlotRow{Slot: slot})
		}
	}
	return whole, slots.AreOfOneNode()
}

// A stickyReader repeats its source's first error.
type stickyReader struct {
	src io.Reader
	err error
}

func (r *stickyReader) Read(p []byte) (n int, err error) {
	if r.err == nil {
		n, r.err = r.src.Read(p)
	}
	return n, r.err
}
