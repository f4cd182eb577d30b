package parser

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/internal/crc64"
)

// These helpers spell out the layouts that no server at hand still writes.

func dumpOf(header string, records ...string) []byte {
	dump := []byte(header + strings.Join(records, "") + "\xff")
	if header >= "REDIS0005" {
		dump = binary.LittleEndian.AppendUint64(dump, crc64.Update(0, dump))
	}
	return dump
}

func number(n uint64) string {
	if n < 64 {
		return string([]byte{byte(n)})
	}
	return string(binary.BigEndian.AppendUint64([]byte{0x81}, n))
}

func str(texts ...string) (out string) {
	for _, text := range texts {
		out += number(uint64(len(text))) + text
	}
	return out
}

func le(size int, n int64) string {
	return string(binary.LittleEndian.AppendUint64(nil, uint64(n))[:size])
}

func listpackOf(count int64, entries string) string {
	return le(4, int64(len(entries)+7)) + le(2, count) + entries + "\xff"
}

func ziplistOf(count int64, entries string) string {
	return le(4, int64(len(entries)+11)) + le(4, 0) + le(2, count) + entries + "\xff"
}

// transcript writes down all that a Visitor is told.
type transcript struct{ bytes.Buffer }

func (t *transcript) note(args ...any) {
	t.WriteString(strings.TrimSuffix(fmt.Sprintln(args...), "\n") + ";")
}
func (t *transcript) String(int64) io.Writer { return &t.Buffer }
func (t *transcript) Table(int64) Detail     { return AllBytes }
func (t *transcript) Block(*Block) Detail    { return AllBytes }
func (t *transcript) Lengths([]int64)        { t.note("unexpected lengths") }

func (t *transcript) Element(e *Element) {
	t.Write(e.Name.Bytes)
	if e.Value.Bytes != nil {
		fmt.Fprintf(t, "=%s", e.Value.Bytes)
	}
	if e.Score != 0 {
		fmt.Fprintf(t, " score %v", e.Score)
	}
	if e.ExpiresMs != 0 {
		fmt.Fprintf(t, " until %d", e.ExpiresMs)
	}
	if e.Index != 0 {
		fmt.Fprintf(t, " at %d", e.Index)
	}
	t.WriteByte(';')
}

func (t *transcript) StreamEntry(id StreamID, n int64) { t.note("entry", id, n) }
func (t *transcript) Stream(s *Stream)                 { t.note("stream", s.Length, s.LastID) }
func (t *transcript) Group(g *Group)                   { t.note("group", string(g.Name), g.Pending) }
func (t *transcript) Pending(p *Pending)               { t.note("pending", p.ID, p.Deliveries) }
func (t *transcript) Consumer(c *Consumer)             { t.note("consumer", string(c.Name), c.Pending) }
func (t *transcript) Owns(id StreamID)                 { t.note("owns", id) }
func (t *transcript) Nacked(id StreamID)               { t.note("nacked", id) }
func (t *transcript) Idempotency(seconds, size uint64) { t.note("idempotency", seconds, size) }
func (t *transcript) Producer(name []byte)             { t.note("producer", string(name)) }
func (t *transcript) Produced(m []byte, id StreamID)   { t.note("produced", string(m), id) }

// A batchTranscript takes batches, and notes it if their lengths are not those of their elements.
type batchTranscript struct {
	*transcript
	lengths []int64
	stream  bool
}

func (t *batchTranscript) Batch(b elements) {
	t.lengths, t.stream = nil, b.Fields() != nil
	for i := range b.Len() {
		b.Visit(i, t)
	}
	if !slices.Equal(t.lengths, b.Lengths()) {
		t.note("wrong lengths")
	}
}

func (t *batchTranscript) Element(e *Element) {
	t.transcript.Element(e)
	if !t.stream {
		t.lengths = append(t.lengths, e.Name.Len)
	}
	if e.Value.Bytes != nil {
		t.lengths = append(t.lengths, e.Value.Len)
	}
}

type readKey struct {
	Entry
	value string
}

// readAll returns the keys before the first error, which is nil for io.EOF.
func readAll(r *Reader, withValues bool) (keys []readKey, err error) {
	return readWith(r, func(t *transcript) Visitor {
		if !withValues {
			return nil
		}
		return t
	})
}

func readInBatches(dump []byte) ([]readKey, error) {
	return readWith(NewReader(bytes.NewReader(dump)), func(t *transcript) Visitor { return &batchTranscript{transcript: t} })
}

func readWith(r *Reader, visitor func(*transcript) Visitor) (keys []readKey, err error) {
	for {
		var value transcript
		entry, err := r.NextKey()
		if err == nil {
			err = r.ReadValue(visitor(&value))
		}
		if err == io.EOF { //nolint:errorlint // Only io.EOF itself means a verified end.
			return keys, nil
		} else if err != nil {
			return keys, err
		}
		keys = append(keys, readKey{*entry, value.Buffer.String()})
		keys[len(keys)-1].Key = bytes.Clone(entry.Key)
	}
}

func readDump(dump []byte, withValues bool) ([]readKey, error) {
	return readAll(NewReader(bytes.NewReader(dump)), withValues)
}
