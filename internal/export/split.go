package export

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strconv"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/filters"
	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/internal/resp"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// MostShards is the limit on the shards of one key: one for each cluster slot.
const MostShards = keyname.Slots

// ShardInfix joins a key's name and the number of a shard.
const ShardInfix = ":shard:"

// The reasons not to split.
var (
	ErrNoKey       = errors.New("no such key")
	ErrAmbiguous   = errors.New("occurs more than once")
	ErrCannotSplit = errors.New("only a set, hash, sorted set, list or string can be split")
)

// A Split is a plan to rebuild one key as several.
type Split struct {
	*Plan
	Key     analyze.Key
	SavedAt int64 // Unix seconds, or 0
	Model   summary.Model
	// Chunk is the number of elements or bytes in each shard of a list or string.
	Chunk int64
	// Taken counts the keys of the dump that are already named like its shards.
	Taken  int64
	Shards []Shard // filled in by Write

	model *memory.Model
}

// A Shard is the predicted size of one new key. One with no elements is not created.
type Shard struct {
	Elements, Memory int64
	Encoding         summary.Encoding
}

// A match is a key with one of the names asked for.
type match struct {
	key   analyze.Key
	entry parser.Entry
	dump  *dump
}

// PrepareSplit verifies the inputs and finds the key with the first of the
// names that any has. The caller must close the Split.
func PrepareSplit(files []input.File, names []string, shards int, options Options) (*Split, error) {
	options.Format = RESP
	s := &Split{Plan: &Plan{options: options}, Shards: make([]Shard, shards)}
	if err := s.prepare(files, names); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Split) prepare(files []input.File, names []string) error {
	matches, taken := map[string][]match{}, map[fullName]int64{}
	selects := func(e *parser.Entry) bool {
		for _, name := range names {
			if len(e.Key) < len(name) || string(e.Key[:len(name)]) != name {
				continue
			} else if rest := e.Key[len(name):]; len(rest) == 0 {
				return true
			} else if bytes.HasPrefix(rest, []byte(ShardInfix)) {
				taken[fullName{e.DB, name}]++
			}
		}
		return false
	}
	err := s.choose(files, selects, func(d *dump, scanner *scan.Scanner, key *analyze.Key) {
		if same := matches[string(key.Name)]; len(same) < 2 {
			m := match{entry: *scanner.Entry(), dump: d}
			m.key.CopyFrom(key)
			matches[string(key.Name)] = append(same, m)
		}
	})
	if err != nil {
		return err
	}
	i := slices.IndexFunc(names, func(name string) bool { return matches[name] != nil })
	if i < 0 && len(s.Damage) > 0 {
		return errors.Join(s.Damage...)
	} else if i < 0 {
		name := keyname.Display(names[len(names)-1])
		if filter := filters.Describe(&s.options.Settings.Filter); filter != "" {
			name += " passing " + filter
		}
		return fmt.Errorf("%w: %s", ErrNoKey, name)
	}
	if err := s.adopt(matches[names[i]]); err != nil {
		return err
	}
	s.Taken = taken[fullName{int(s.Key.DB), names[i]}]
	return s.check()
}

func (s *Split) adopt(matches []match) (err error) {
	m := &matches[0]
	s.Key, s.SavedAt = m.key, m.dump.info.SavedAt
	name := keyname.Display(string(s.Key.Name))
	switch other := &matches[len(matches)-1]; {
	case other.key.DB != m.key.DB:
		return fmt.Errorf("%s %w, in databases %d and %d; choose one with --db", name, ErrAmbiguous, m.key.DB, other.key.DB)
	case other != m:
		return fmt.Errorf("%s %w, in %s and %s", name, ErrAmbiguous, m.dump.name, other.dump.name)
	case s.Key.ExpiredAt(analyze.Time(s.SavedAt)):
		return fmt.Errorf("%w: %s was past its deadline when the dump was saved", ErrNoKey, name)
	case s.Key.Type == parser.TypeList, s.Key.Type == parser.TypeString:
		shards := int64(len(s.Shards))
		s.Chunk = max((s.Key.Elements+shards-1)/shards, 1)
	case s.Key.Type != parser.TypeSet && s.Key.Type != parser.TypeHash && s.Key.Type != parser.TypeZSet:
		return fmt.Errorf("%s is of type %s: %w", name, s.Key.TypeName(), ErrCannotSplit)
	}
	s.add(m.dump, &m.entry)
	if s.model, err = memory.NewModel(&m.dump.info, s.options.Settings.Sizing); err == nil {
		s.Model = s.model.Describe()
	}
	return err
}

// Write writes the commands, and predicts the size of each shard.
func (s *Split) Write(w io.Writer) error {
	return s.write(w, func(out *bufio.Writer) error {
		return s.writeLoad(out, func(load *resp.Load, id uint64) error {
			return s.writeShare(0, 1, &splitter{split: s, out: out, commands: load.NewWriter(out), id: id}, nil)
		})
	})
}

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
