package export

import (
	"bufio"
	"hash/crc32"
	"io"
	"slices"
	"strconv"

	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/internal/resp"
	"github.com/rdblens/rdblens/parser"
)

// A splitter deals a key's elements out to its shards.
type splitter struct {
	allBytes
	split     *Split
	out       *bufio.Writer
	commands  *resp.Writer
	entry     *parser.Entry
	dump      *dump
	id        uint64
	open      []*shardBuilder // all of them, or for chunks only the current one
	staged    []string        // the temporary name of each finished one
	deadlines resp.Deadlines
	position  int64 // in a list or string
}

type shardBuilder struct {
	valueBuilder
	sizer    *memory.Builder
	elements int64
}

func (s *splitter) begin(d *dump, e *parser.Entry) {
	s.entry, s.dump, s.open = e, d, make([]*shardBuilder, len(s.split.Shards))
}

func (s *splitter) flush() {}
func (s *splitter) close() {}

func (s *splitter) shard(i int) *shardBuilder {
	if s.open[i] != nil {
		return s.open[i]
	}
	const allSteps = 6 << 20 // bytes of commands that may wait in memory
	stepBytes := resp.StepBytes
	if s.split.Chunk == 0 {
		stepBytes = min(stepBytes, allSteps/len(s.open))
	}
	name := strconv.AppendInt(slices.Concat(s.entry.Key, []byte(ShardInfix)), int64(i), 10)
	like := *s.entry
	like.HasExpiry = like.HasExpiry && s.split.options.Deadlines != Drop
	b := &shardBuilder{sizer: s.split.model.NewBuilder(name, &like)}
	b.plan = s.split.Plan
	b.start(s.commands, s.dump, name, s.entry, contentID(s.id, s.dump, s.entry, i, len(s.open)), stepBytes)
	s.open[i] = b
	return b
}

// finishBefore stages the shards up to number end.
func (s *splitter) finishBefore(end int) {
	for i := len(s.staged); i < end; i++ {
		b := s.shard(i)
		if s.staged = append(s.staged, b.Stage()); s.staged[i] != "" {
			size := b.sizer.Size()
			s.split.Shards[i] = Shard{Elements: b.elements, Memory: size.Memory, Encoding: size.Encoding}
		}
		s.deadlines.Key = b.Deadlines.Key
		if first := s.deadlines.FirstField; b.FirstField != 0 && (first == 0 || b.FirstField < first) {
			s.deadlines.FirstField = b.FirstField
		}
		s.open[i] = nil
	}
}

// chunk returns the shard that holds the current position.
func (s *splitter) chunk() *shardBuilder {
	i := int(s.position / s.split.Chunk)
	s.finishBefore(i)
	return s.shard(i)
}

func (s *splitter) Element(element *parser.Element) {
	if s.dump.expiredAtSave(element.ExpiresMs) {
		return
	}
	var b *shardBuilder
	if s.split.Chunk == 0 {
		b = s.shard(int(crc32.ChecksumIEEE(element.Name.Bytes) % uint32(len(s.open))))
	} else {
		b = s.chunk()
		s.position++
	}
	b.add(s.entry.Type, element)
	b.sizer.Add(element)
	b.elements++
}

func (s *splitter) String(size int64) io.Writer {
	if size == 0 {
		s.shard(0).startString(0)
	}
	return pieceWriter(func(p []byte) {
		for len(p) > 0 {
			b := s.chunk()
			if b.elements == 0 {
				b.elements = min(s.split.Chunk, size-s.position)
				b.startString(b.elements)
				b.sizer.SetLength(b.elements)
			}
			n := min(int64(len(p)), s.split.Chunk-s.position%s.split.Chunk)
			_, _ = b.Write(p[:n]) // never fails
			p, s.position = p[n:], s.position+n
		}
	})
}

func (s *splitter) end() error {
	s.finishBefore(len(s.open))
	s.commands.Commit(slices.Concat(s.entry.Key, []byte(ShardInfix)), s.split.options.db(s.entry), s.staged, s.deadlines)
	return writeErr(s.out)
}
