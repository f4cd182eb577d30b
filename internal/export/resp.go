package export

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/rdblens/rdblens/internal/resp"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/parser"
)

// commandsVersion enters every temporary name. Raise it with any change to the
// commands that build a key, or a load could build on what another version left.
const commandsVersion = 2

// A valueBuilder turns a value's elements into commands.
type valueBuilder struct {
	resp.Key
	plan   *Plan
	dump   *dump
	number []byte

	size, written int64 // of a long string
	piece         []byte
	pieceBytes    int
}

func (b *valueBuilder) start(w *resp.Writer, d *dump, name []byte, e *parser.Entry, id uint64, stepBytes int) {
	b.Start(w, name, b.plan.options.db(e), id, stepBytes)
	b.Deadlines.Key = b.plan.deadline(d, e.HasExpiry, e.ExpiresMs)
	b.dump, b.size, b.written, b.pieceBytes = d, 0, 0, stepBytes
}

func (b *valueBuilder) add(typ parser.Type, element *parser.Element) {
	deadline := b.plan.deadline(b.dump, element.ExpiresMs != 0, element.ExpiresMs)
	if deadline != 0 {
		b.HoldOpen(deadline)
	}
	switch typ {
	case parser.TypeList:
		b.Extend("RPUSH", 1)
	case parser.TypeSet:
		b.Extend("SADD", 1)
	case parser.TypeZSet:
		b.Extend("ZADD", 2)
		b.number = units.AppendFloat(b.number[:0], element.Score)
		b.Bytes(b.number)
	case parser.TypeArray:
		b.Extend("ARMSET", 2)
		b.uint(element.Index)
	case parser.TypeHash:
		b.Extend("HSET", 2)
	default: // a stream entry's command is open
	}
	b.Bytes(element.Name.Bytes)
	if typ == parser.TypeHash || typ == parser.TypeStream {
		b.Bytes(element.Value.Bytes)
	}
	if deadline != 0 {
		b.ExpireField(element.Name.Bytes, deadline)
	}
}

func (b *valueBuilder) uint(n uint64) {
	b.number = strconv.AppendUint(b.number[:0], n, 10)
	b.Bytes(b.number)
}

// startString gives a string its final size at once. Appending would leave it spare room.
func (b *valueBuilder) startString(size int64) {
	if b.size = size; size > int64(b.pieceBytes) {
		b.Run("SETRANGE", strconv.FormatInt(size-1, 10), "\x00")
	} else if size == 0 {
		b.Run("SET", "")
	}
}

// Write adds to a string. Its pieces do not depend on how p was read.
func (b *valueBuilder) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		n := min(len(rest), b.pieceBytes-len(b.piece))
		b.piece, rest = append(b.piece, rest[:n]...), rest[n:]
		if len(b.piece) == b.pieceBytes || b.written+int64(len(b.piece)) == b.size {
			b.writePiece()
		}
	}
	return len(p), nil
}

func (b *valueBuilder) writePiece() {
	if int64(len(b.piece)) == b.size {
		b.Command("SET", 1)
	} else {
		b.Command("SETRANGE", 2)
		b.Int(b.written)
	}
	b.Bytes(b.piece)
	b.written, b.piece = b.written+int64(len(b.piece)), b.piece[:0]
}

// contentID names a key, or one of so many shards of it, by the dump that it comes from.
func contentID(load uint64, d *dump, e *parser.Entry, shard, shards int) uint64 {
	var room [32]byte
	parts := room[:0]
	for _, n := range [...]int64{int64(d.hashes[0] ^ d.info.CRC), e.Offset, int64(shard), int64(shards)} {
		parts = binary.LittleEndian.AppendUint64(parts, uint64(n))
	}
	return xxh3.HashSeed(parts, load)
}

// writeLoad has keys write its commands between those that open and close a load.
func (p *Plan) writeLoad(out *bufio.Writer, keys func(load *resp.Load, id uint64) error) error {
	id := xxh3.HashStringSeed(string(p.options.Deadlines), p.fingerprint()+commandsVersion)
	load := resp.NewLoad(id, p.options.Load, p.options.Deadlines == Shift)
	load.NewWriter(out).Begin()
	if err := keys(load, id); err != nil {
		return err
	}
	if len(p.Damage) > 0 {
		_, _ = out.Write(resp.Failure("the dump was not whole, so keys may be missing or damaged")) // its error sticks
	}
	load.NewWriter(out).End()
	return nil
}

// A respWriter writes the commands for whole keys.
type respWriter struct {
	streamBuilder
	out      *bufio.Writer
	commands *resp.Writer
	id       uint64
	body     bytes.Buffer // of a short module value
}

func (p *Plan) writeRESP(out *bufio.Writer) error {
	return p.writeLoad(out, func(load *resp.Load, id uint64) error {
		return p.writeKeys(out, func(out *bufio.Writer) keyWriter {
			w := &respWriter{out: out, commands: load.NewWriter(out), id: id}
			w.key.plan, w.deleted = p, &p.deleted
			return w
		})
	})
}

func (w *respWriter) flush() {}
func (w *respWriter) close() { w.pending.Close() }

func (w *respWriter) begin(d *dump, e *parser.Entry) {
	w.entry = e
	w.key.start(w.commands, d, e.Key, e, contentID(w.id, d, e, 0, 0), resp.StepBytes)
	if e.Type == parser.TypeStream {
		w.beginStream(d.deleted[e.Offset])
	}
}

func (w *respWriter) String(size int64) io.Writer {
	w.key.startString(size)
	return &w.key
}

func (w *respWriter) Element(element *parser.Element) {
	if !w.key.dump.expiredAtSave(element.ExpiresMs) {
		w.key.add(w.entry.Type, element)
	}
}

func (w *respWriter) end() error {
	e := w.entry
	switch {
	case e.Type == parser.TypeStream:
		w.endStream()
	case e.HasCursor:
		w.key.Run("ARSEEK", strconv.FormatUint(e.Cursor+1, 10))
	}
	if err := cmp.Or(w.pending.Err(), w.deleted.Err()); err != nil {
		return err
	}
	w.key.Publish()
	return writeErr(w.out)
}
