package module

import (
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// valkey-search saves sections after the keys, each a string of protobuf. An
// index's contents follow it as supplements: a header, and chunks up to an empty one.

func readValkeyIndexes(in *parser.ModuleData) (indexes []summary.Index) {
	const longestSection, indexSection = 1 << 20, 1
	in.Skip(1) // the module's release
	for n := readCount(in); n > 0 && len(indexes) < MaxIndexes && in.OK(); n-- {
		if size, _ := in.OpenString(); size > longestSection {
			in.Reject()
		}
		section := parseMessage(appendStart(nil, in, longestSection))
		if section.number(1) == indexSection && in.OK() {
			indexes = append(indexes, valkeyIndex(section.message(3)))
		}
		for supplements := section.number(2); supplements > 0 && in.OK(); supplements-- {
			in.Skip(1)
			for size := int64(1); size > 0; {
				size, _ = in.OpenString()
			}
		}
	}
	return indexes
}

func valkeyIndex(schema message) summary.Index {
	x := summary.Index{Name: schema.text(1), DB: int(min(schema.number(8), parser.MaxDB)), On: "hash", Fields: []summary.IndexField{}}
	if schema.number(3) == 2 {
		x.On = "json"
	}
	for _, field := range schema {
		switch {
		case field.id == 2 && len(x.Prefixes) < mostListed:
			x.Prefixes = append(x.Prefixes, field.text())
		case field.id == 6 && len(x.Fields) < mostListed:
			x.Fields = append(x.Fields, valkeyField(parseMessage(field.bytes)))
		}
	}
	if x.Prefixes == nil {
		x.Prefixes = []keyname.Bytes{""}
	}
	SetIndexKeys(&x, schema.message(7).number(1))
	return x
}

func valkeyField(attribute message) summary.IndexField {
	f, index := summary.IndexField{Name: attribute.text(1), Type: "unknown"}, attribute.message(3)
	for i, typ := range [...]string{"vector", "numeric", "tag", "text"} {
		if index.field(uint64(i+1)).id != 0 {
			f.Type = typ
		}
	}
	if vector := index.message(1); f.Type == "vector" {
		f.Algorithm, f.Dimension = "flat", min(vector.number(1), largestDimension)
		if f.VectorSize = 4 * f.Dimension; vector.field(6).id != 0 {
			f.Algorithm, f.VectorSize = "hnsw", f.VectorSize+8*min(vector.message(6).number(1), largestDimension)+78
		}
	}
	return f
}

// A message is the fields of a protobuf message, up to the first that is damaged.
type message []messageField

type messageField struct {
	id, number uint64
	bytes      []byte
}

func parseMessage(data []byte) (m message) {
	for len(m) < 4*mostListed {
		id, typ, size := protowire.ConsumeField(data)
		if size < 0 {
			break
		}
		field, value := messageField{id: uint64(id)}, data[protowire.SizeTag(id):size]
		switch typ {
		case protowire.VarintType:
			field.number, _ = protowire.ConsumeVarint(value)
		case protowire.BytesType:
			field.bytes, _ = protowire.ConsumeBytes(value)
		}
		m, data = append(m, field), data[size:]
	}
	return m
}

func (m message) field(id uint64) messageField {
	for _, field := range m {
		if field.id == id {
			return field
		}
	}
	return messageField{}
}

func (f messageField) text() keyname.Bytes {
	return keyname.Bytes(lists.Head(f.bytes, longestName))
}

func (m message) number(id uint64) int64       { return int64(min(m.field(id).number, 1<<32-1)) }
func (m message) text(id uint64) keyname.Bytes { return m.field(id).text() }
func (m message) message(id uint64) message    { return parseMessage(m.field(id).bytes) }
