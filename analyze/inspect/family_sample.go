package inspect

import (
	"math"

	"github.com/zeebo/xxh3"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/internal/content"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/internal/shortlist"
	"github.com/rdblens/rdblens/parser"
)

const (
	sampledKeys      = 500
	sampledFields    = 128 // of each hash
	longestFieldName = 128
)

type sampledKey struct {
	order  uint64
	memory int64
	format content.Format
	fields []sampledField
}

type sampledField struct {
	name   string
	length int64 // of its value
}

// A keySampler keeps the keys whose names have the lowest hashes.
type keySampler struct{ sample *shortlist.List[sampledKey] }

type keySamplerPart struct {
	parser.NopVisitor
	limit  uint64 // the highest order that the sample still took at the last merge
	keys   []sampledKey
	fields []sampledField // of the hash being read
}

func (keySampler) Part() scan.Part { return &keySamplerPart{limit: math.MaxUint64} }

func (p *keySamplerPart) Add(b *scan.Batch) {
	for i := range b.Keys {
		k := &b.Keys[i]
		order := xxh3.HashSeed(k.Name, uint64(k.DB))
		if order > p.limit {
			continue
		}
		value := b.Preview(i)
		key := sampledKey{order: order, memory: k.Memory, format: value.Format()}
		if p.fields = nil; k.Type == parser.TypeHash {
			if r, _, ok := b.Reread(i); ok {
				_ = r.ReadValue(p) // damage inside a block just ends the fields
			} else {
				for _, e := range value.Elements {
					p.addField(e.Name, e.ValueLen)
				}
			}
		}
		key.fields = p.fields
		p.keys = append(p.keys, key)
	}
}

func (*keySamplerPart) Table(int64) parser.Detail         { return longestFieldName }
func (*keySamplerPart) Block(*parser.Block) parser.Detail { return longestFieldName }
func (p *keySamplerPart) Element(e *parser.Element)       { p.addField(e.Name.Bytes, e.Value.Len) }

func (p *keySamplerPart) addField(name []byte, length int64) {
	if len(p.fields) < sampledFields && len(name) > 0 {
		p.fields = append(p.fields, sampledField{string(lists.Head(name, longestFieldName)), length})
	}
}

func (s keySampler) Merge(part scan.Part) {
	p := part.(*keySamplerPart)
	for _, key := range p.keys {
		s.sample.Add(key)
	}
	if p.keys = nil; s.sample.Bar() != nil {
		p.limit = s.sample.Bar().order
	}
}

func (keySampler) Finish(*analyze.Summary) {}
