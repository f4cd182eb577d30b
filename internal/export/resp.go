package export

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"io"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/rdblens/rdblens/internal/resp"
	"github.com/rdblens/rdblens/parser"
)

// commandsVersion enters every temporary name. Raise it with any change to the
// commands that build a key, or a load could build on what another version left.
const commandsVersion = 1

// A valueBuilder turns a value's elements into commands.
type valueBuilder struct {
	resp.Key
	anchor string // see start
	number []byte

	size, written int64 // of a long string
	piece         []byte
	pieceBytes    int
}

func (b *valueBuilder) start(w *resp.Writer, name []byte, e *parser.Entry, id uint64, stepBytes int) {
	b.Start(w, name, id, stepBytes)
	b.anchor, b.size, b.written, b.pieceBytes = "", 0, 0, stepBytes
	// If its first fields have expired by load time, the hash would vanish
	// between two steps, as if one had failed. A field of our own holds it.
	if e.Type == parser.TypeHash && e.Layout.HasFieldTTLs() {
		b.anchor = "rdblens:tmp:" + strconv.FormatUint(id, 16)
		b.Run("HSET", b.anchor, "")
	}
}

func (b *valueBuilder) add(typ parser.Type, element *parser.Element) {
	switch typ {
	case parser.TypeList:
		b.Extend("RPUSH", 1)
	case parser.TypeSet:
		b.Extend("SADD", 1)
	case parser.TypeZSet:
		b.Extend("ZADD", 2)
		b.number = appendScore(b.number[:0], element.Score)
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
	if element.ExpiresMs != 0 {
		b.Command("HPEXPIREAT", 4)
		b.Int(max(element.ExpiresMs, 1))
		b.Word("FIELDS")
		b.Word("1")
		b.Bytes(element.Name.Bytes)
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

func (b *valueBuilder) finish(e *parser.Entry) {
	if b.anchor != "" {
		b.Run("HDEL", b.anchor)
	}
	b.Finish(deadline(e))
}

func deadline(e *parser.Entry) int64 {
	if !e.HasExpiry {
		return resp.Never
	}
	return max(e.ExpiresMs, 1) // the earliest that SET accepts
}

// contentID names a key, or one of so many shards of it, by the dump that it comes from.
func contentID(fingerprint uint64, e *parser.Entry, shard, shards int) uint64 {
	var room [32]byte
	parts := room[:0]
	for _, n := range [...]int64{commandsVersion, e.Offset, int64(shard), int64(shards)} {
		parts = binary.LittleEndian.AppendUint64(parts, uint64(n))
	}
	return xxh3.HashSeed(parts, fingerprint)
}

// A respWriter writes the commands for whole keys.
type respWriter struct {
	streamBuilder
	out         *bufio.Writer
	commands    *resp.Writer
	dump        *dump
	fingerprint uint64
	held        heldString
	building    bool
}

func (p *Plan) writeRESP(out *bufio.Writer) error {
	resp.NewWriter(out, p.options.Replace).LoadScripts(p.scripted, p.Features.Databases)
	return p.writeKeys(out, func(out *bufio.Writer) keyWriter {
		w := &respWriter{out: out, commands: resp.NewWriter(out, p.options.Replace)}
		w.ghosts = &p.ghosts
		return w
	})
}

func (w *respWriter) pass(e *parser.Entry) { w.commands.Selected(e.DB) }
func (w *respWriter) close()               { w.pending.Close() }

func (w *respWriter) begin(d *dump, e *parser.Entry) {
	if d != w.dump {
		w.dump, w.fingerprint = d, d.fingerprint()
	}
	w.commands.Select(e.DB)
	if w.entry, w.building = e, false; e.Type != parser.TypeString {
		w.build()
	}
	if e.Type == parser.TypeStream {
		w.beginStream(d.ghosts[e.Offset])
	}
}

func (w *respWriter) build() {
	w.building = true
	w.key.start(w.commands, w.entry.Key, w.entry, contentID(w.fingerprint, w.entry, 0, 0), resp.StepBytes)
}

func (w *respWriter) String(size int64) io.Writer {
	if size <= longestHeldString {
		w.held = w.held[:0]
		return &w.held
	}
	w.build()
	w.key.startString(size)
	return &w.key
}

func (w *respWriter) Table(int64) parser.Detail         { return parser.AllBytes }
func (w *respWriter) Block(*parser.Block) parser.Detail { return parser.AllBytes }
func (w *respWriter) Element(element *parser.Element)   { w.key.add(w.entry.Type, element) }

func (w *respWriter) end() error {
	e := w.entry
	switch {
	case !w.building:
		w.commands.Set(e.Key, w.held, deadline(e))
		return writeErr(w.out)
	case e.Type == parser.TypeStream:
		w.endStream()
	case e.HasCursor:
		w.key.Run("ARSEEK", strconv.FormatUint(e.Cursor+1, 10))
	}
	if err := cmp.Or(w.pending.Err(), w.ghosts.Err()); err != nil {
		return err
	}
	w.key.finish(e)
	return writeErr(w.out)
}
