package traffic

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/internal/shortlist"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// A join holds what the dumps say of the keys in a capture.
type join struct {
	sizes map[string]*Size // by key id, for the keys that may be listed; nil until one is found
	// overflow has the whole-value calls of busy keys that Counter.whole had no room for.
	overflow map[uint64]wholeUse
	touched  *shortlist.List[WholeValue]
}

func (c *Counter) newJoin() *join {
	j := &join{
		sizes: map[string]*Size{}, overflow: map[uint64]wholeUse{},
		touched: shortlist.New(c.options.Top, func(a, b WholeValue) int {
			return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), a.compare(b.KeyName))
		}),
	}
	listed, hot, _ := c.rankKeys()
	for _, key := range append(listed, hot...) {
		j.sizes[key.id()] = nil
	}
	for id, row := range c.keys.All() {
		if c.options.DumpFilter != "" {
			j.sizes[string(id)] = nil
		}
		if hash := keyHash(int(binary.BigEndian.Uint32(id)), id[dbBytes:]); row.Value.whole.calls > c.whole[hash].calls {
			j.overflow[hash] = row.Value.whole
		}
	}
	return j
}

// Join reads a dump to its end for the sizes of the captured keys, and returns
// what stopped it short, if anything. It must follow the last call to Read.
// A key that several dumps hold counts as it is in the first.
func (c *Counter) Join(dump *analyze.Scanner) error {
	scanner := (*scan.Handle)(dump).Scanner()
	if c.join == nil {
		c.join = c.newJoin()
	}
	var (
		j      = c.join
		hash   uint64
		whole  wholeUse
		wanted bool
		key    analyze.Key
		err    error
	)
	scanner.Select = func(e *parser.Entry) bool {
		c.id = appendKeyID(c.id[:0], e.DB, e.Key)
		hash = keyHash(e.DB, e.Key)
		whole = cmp.Or(j.overflow[hash], c.whole[hash])
		size, listed := j.sizes[string(c.id)]
		wanted = listed && size == nil
		return wanted || whole.calls > 0
	}
	for err = scanner.Next(&key); err == nil; err = scanner.Next(&key) {
		if wanted {
			size := sizeOf(&key)
			j.sizes[string(c.id)] = &size
		}
		j.rank(&key, whole)
		delete(j.overflow, hash)
		delete(c.whole, hash)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func sizeOf(key *analyze.Key) Size {
	return Size{Type: key.TypeName(), Elements: max(key.Elements, 0), Memory: key.Memory, Allocated: key.Allocated}
}

func (j *join) rank(key *analyze.Key, whole wholeUse) {
	calls := int64(whole.calls)
	bytes := arith.Product(calls, key.Memory)
	if bar := j.touched.Bar(); bar != nil && bytes < bar.Bytes {
		return
	}
	if commands := whole.commandsOn(key.Type); commands != nil {
		j.touched.Add(WholeValue{newKeyName(int(key.DB), keyname.Text(key.Name)), commands, calls, bytes, sizeOf(key)})
	}
}
