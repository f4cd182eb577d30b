package export

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/filters"
	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/internal/resp"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/internal/wording"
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
	if err := s.setKey(matches[names[i]]); err != nil {
		return err
	}
	s.Taken = taken[fullName{int(s.Key.DB), names[i]}]
	return s.check()
}

func (s *Split) setKey(matches []match) (err error) {
	m := &matches[0]
	s.Key, s.SavedAt = m.key, m.dump.info.SavedAt
	name := keyname.Display(string(s.Key.Name))
	switch other := &matches[len(matches)-1]; {
	case other.key.DB != m.key.DB:
		return fmt.Errorf("%s %w, in databases %d and %d; choose one with "+wording.Say("Filter.DBs"), name, ErrAmbiguous, m.key.DB, other.key.DB)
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
