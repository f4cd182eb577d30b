package rows

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/owner"
	"github.com/rdblens/rdblens/internal/pattern"
)

// A row group is held in memory until it ends, which it does at either limit.
const (
	groupRows      = 1 << 18
	groupNameBytes = 8 << 20
)

// completeKey is the entry of a Parquet file's metadata that says whether it holds every key.
const completeKey = "rdblens.complete"

// A parquetWriter writes each batch of keys a column at a time.
type parquetWriter struct {
	out     *redirect
	file    *parquet.GenericWriter[any]
	columns []column
	cells   [2][]parquet.Value

	rows, nameBytes int // of the open row group
}

// Parquet lists keys for a query engine. Without a Naming in the settings, a key's pattern has only the ids that show in its name.
func Parquet(w io.Writer, settings *analyze.Settings) KeyWriter {
	naming := settings.Naming
	if naming == nil {
		naming = pattern.FromNames(nil, aggregate.PatternOptions(settings))
	}
	columns := keyColumns(naming.Namer())
	if settings.Owners != nil {
		assigner := owner.NewAssigner(settings.Owners)
		columns = append(columns, textColumn("owner", func(dst []byte, k *analyze.Key) []byte { return appendPattern(dst, assigner.Owner(k.Name)) }))
	}
	// Statistics hold whole values, and a name may be huge.
	out := &redirect{w}
	file := parquet.NewGenericWriter[any](out, schemaOf(columns), parquet.DataPageStatistics(false),
		parquet.SkipPageBounds("key"), parquet.SkipPageBounds("pattern"))
	return &parquetWriter{out: out, file: file, columns: columns}
}

func (*parquetWriter) Encode(dst []byte, _ *KeySource, _ []analyze.Key) []byte { return dst }

func (p *parquetWriter) WriteEncoded(dump KeySource, keys []analyze.Key, _ []byte) error {
	if len(keys) == 0 {
		return nil // parquet-go does pointer arithmetic on the first value
	}
	// Columns are independent until their row group ends, so another core can take the first few.
	const firstFew = 7
	first := make(chan error, 1)
	go func() { first <- p.writeColumns(0, firstFew, &p.cells[0], keys, &dump) }()
	err := p.writeColumns(firstFew, len(p.columns), &p.cells[1], keys, &dump)
	if err = cmp.Or(<-first, err); err != nil {
		return err
	}
	p.rows += len(keys)
	for i := range keys {
		p.nameBytes += len(keys[i].Name)
	}
	if p.rows < groupRows && p.nameBytes < groupNameBytes {
		return nil
	}
	p.rows, p.nameBytes = 0, 0
	return p.file.Flush()
}

func (p *parquetWriter) writeColumns(from, to int, cells *[]parquet.Value, keys []analyze.Key, dump *KeySource) error {
	*cells = slices.Grow((*cells)[:0], len(keys))[:len(keys)]
	for i := from; i < to; i++ {
		p.columns[i].fill(*cells, keys, dump)
		if _, err := p.file.ColumnWriters()[i].WriteRowValues(*cells); err != nil {
			return err
		}
	}
	return nil
}

// Close leaves an incomplete stream without the footer that every reader needs,
// since no query would notice that rows are missing. Only a file that is about
// to be named as partial is made readable.
func (p *parquetWriter) Close(complete bool) error {
	file, isFile := p.out.Writer.(interface{ Direct() bool })
	if !complete && (!isFile || file.Direct()) {
		return nil
	}
	p.file.SetKeyValueMetadata(completeKey, strconv.FormatBool(complete))
	return p.writeFooter()
}

// A redirect is a writer whose destination can be changed.
type redirect struct{ io.Writer }

// writeFooter ends the file with a footer that points to no column index.
// parquet-go writes one even for a column without bounds, in which every page
// then claims to hold only empty strings, and Spark skips them all.
func (p *parquetWriter) writeFooter() error {
	const magic, lengthBytes = "PAR1", 4
	if err := p.file.Flush(); err != nil {
		return err
	}
	var tail bytes.Buffer
	out := p.out.Writer
	p.out.Writer = &tail
	if err := p.file.Close(); err != nil {
		return err
	}
	metadata := p.file.File().Metadata()
	for _, group := range metadata.RowGroups {
		for i := range group.Columns {
			group.Columns[i].ColumnIndexOffset, group.Columns[i].ColumnIndexLength = 0, 0
		}
	}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), metadata)
	if err != nil {
		return err
	}
	end := tail.Len() - len(magic) - lengthBytes
	start := end - int(binary.LittleEndian.Uint32(tail.Bytes()[end:]))
	_, err = out.Write(slices.Concat(tail.Bytes()[:start], footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte(magic)))
	return err
}
