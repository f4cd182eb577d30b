package rows

import (
	"slices"
	"unicode/utf8"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/snappy"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/pattern"
	"github.com/rdblens/rdblens/keyname"
)

// A column is one field of the key rows in Parquet.
type column struct {
	name string
	node parquet.Node
	// fill sets a cell for each key. The cells may borrow bytes until its next call.
	fill func(cells []parquet.Value, keys []analyze.Key, dump *KeySource)
}

func keyColumns(namer *pattern.Namer) []column {
	backlog := func(figure func(*summary.Extra) int64) func(*analyze.Key) (int64, bool) {
		return func(k *analyze.Key) (int64, bool) {
			if k.Extra == nil || k.Extra.Backlog.Groups == 0 {
				return 0, false
			}
			return figure(k.Extra), figure(k.Extra) != summary.Absent
		}
	}
	return []column{
		{"source", textNode(), func(cells []parquet.Value, _ []analyze.Key, dump *KeySource) {
			fillWith(cells, parquet.ByteArrayValue([]byte(dump.Name)))
		}},
		{"saved_at", sparse(parquet.Timestamp(parquet.Millisecond)), func(cells []parquet.Value, _ []analyze.Key, dump *KeySource) {
			if clear(cells); dump.SavedAt != 0 {
				fillWith(cells, presentCell(1000*int64(dump.SavedAt)))
			}
		}},
		numberColumn("db", func(k *analyze.Key) int64 { return int64(k.DB) }),
		{"key", compressed(parquet.Encoded(parquet.Leaf(parquet.ByteArrayType), &parquet.Plain)), func(cells []parquet.Value, keys []analyze.Key, _ *KeySource) {
			for i := range keys {
				cells[i] = parquet.ByteArrayValue(keys[i].Name)
			}
		}},
		textColumn("pattern", func(dst []byte, k *analyze.Key) []byte { return appendPattern(dst, namer.Family(k.Name)) }),
		textColumn("type", func(dst []byte, k *analyze.Key) []byte { return append(dst, k.TypeName()...) }),
		textColumn("encoding", func(dst []byte, k *analyze.Key) []byte { return append(dst, k.Encoding.String()...) }),
		optionalColumn("elements", func(k *analyze.Key) (int64, bool) { return k.Elements, k.Elements != summary.Absent }),
		numberColumn("memory", func(k *analyze.Key) int64 { return k.Memory }),
		numberColumn("allocated", func(k *analyze.Key) int64 { return k.Allocated }),
		numberColumn("disk", func(k *analyze.Key) int64 { return k.Disk }),
		optionalColumn("largest_element", func(k *analyze.Key) (int64, bool) { return k.Largest, k.Largest != summary.Absent }),
		optionalColumn("expires_ms", func(k *analyze.Key) (int64, bool) { return k.ExpiresMs, k.HasExpiry }),
		optionalColumn("idle_s", func(k *analyze.Key) (int64, bool) { return int64(k.Idle), k.Idle != summary.Absent }),
		optionalColumn("freq", func(k *analyze.Key) (int64, bool) { return int64(k.Freq), k.Freq != summary.Absent }),
		optionalColumn("hits", func(k *analyze.Key) (int64, bool) { return int64(k.Hits), k.Freq != summary.Absent }),
		numberColumn("slot", func(k *analyze.Key) int64 { return int64(k.Slot()) }),
		{"rough", parquet.Leaf(parquet.BooleanType), func(cells []parquet.Value, keys []analyze.Key, _ *KeySource) {
			for i := range keys {
				cells[i] = parquet.BooleanValue(keys[i].Rough)
			}
		}},
		optionalColumn("groups", backlog(func(x *summary.Extra) int64 { return x.Backlog.Groups })),
		optionalColumn("pending", backlog(func(x *summary.Extra) int64 { return x.Backlog.Pending })),
		optionalColumn("lag", backlog(func(x *summary.Extra) int64 { return x.Backlog.Lag })),
	}
}

// appendPattern cuts a long pattern, of which the column's dictionary would hold several copies.
func appendPattern(dst, shape []byte) []byte {
	const longest = 1024
	switch start, rest := lists.CutText(shape, longest); {
	case len(rest) > 0:
		return append(appendPattern(dst, start), "…"...)
	case !utf8.Valid(shape):
		return append(dst, keyname.UTF8(string(shape))...)
	}
	return append(dst, shape...)
}

func compressed(node parquet.Node) parquet.Node { return parquet.Compressed(node, &quickSnappy{}) }
func packed(node parquet.Node) parquet.Node     { return parquet.Encoded(node, &parquet.DeltaBinaryPacked) }
func textNode() parquet.Node {
	return compressed(parquet.Encoded(parquet.String(), &parquet.RLEDictionary))
}

// sparse is for a column with nulls, which fastparquet cannot read packed.
func sparse(node parquet.Node) parquet.Node {
	return parquet.Optional(compressed(parquet.Encoded(node, &parquet.Plain)))
}

// quickSnappy compresses in half the time of the library's own Snappy codec, and nearly as well. That saves a list an eighth of its time.
type quickSnappy struct{ snappy.Codec }

func (*quickSnappy) Encode(dst, src []byte) ([]byte, error) {
	return s2.EncodeSnappy(dst[:cap(dst)], src), nil
}

func fillWith(cells []parquet.Value, cell parquet.Value) {
	for i := range cells {
		cells[i] = cell
	}
}

func presentCell(n int64) parquet.Value { return parquet.Int64Value(n).Level(0, 1, 0) }

func numberColumn(name string, figure func(*analyze.Key) int64) column {
	return column{name, packed(parquet.Int(64)), func(cells []parquet.Value, keys []analyze.Key, _ *KeySource) {
		for i := range keys {
			cells[i] = parquet.Int64Value(figure(&keys[i]))
		}
	}}
}

func optionalColumn(name string, figure func(*analyze.Key) (n int64, present bool)) column {
	return column{name, sparse(parquet.Int(64)), func(cells []parquet.Value, keys []analyze.Key, _ *KeySource) {
		clear(cells) // to null
		for i := range keys {
			if n, present := figure(&keys[i]); present {
				cells[i] = presentCell(n)
			}
		}
	}}
}

func textColumn(name string, appendText func([]byte, *analyze.Key) []byte) column {
	var texts []byte
	return column{name, textNode(), func(cells []parquet.Value, keys []analyze.Key, _ *KeySource) {
		texts = texts[:0]
		for i := range keys {
			start := len(texts)
			texts = appendText(texts, &keys[i])
			cells[i] = parquet.ByteArrayValue(texts[start:])
		}
	}}
}

// An orderedGroup keeps its columns in order, where a parquet.Group would sort them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return slices.Clone(g.fields) }

func schemaOf(columns []column) *parquet.Schema {
	group := orderedGroup{Group: parquet.Group{}}
	for _, c := range columns {
		group.Group[c.name] = c.node
		group.fields = append(group.fields, parquet.Group{c.name: c.node}.Fields()...)
	}
	return parquet.NewSchema("key", group)
}
