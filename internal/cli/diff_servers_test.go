//go:build servers

package cli_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/internal/crc64"
	"github.com/rdblens/rdblens/internal/testserver"
	"github.com/rdblens/rdblens/keyname"
)

// A plantedKey is the commands that write one key on each side.
type plantedKey struct {
	name  string
	sides [2][][]any
	want  string // the change and its reason, or "" for none
}

const farMs = 4_000_000_000_000

type planter struct {
	*rand.Rand
	fieldTTLs, arrays bool
	soonMs            int64 // between the two saves
}

// text returns a string that is often a number or nearly one, and that no other i gives.
func (p *planter) text(i int) string {
	switch p.IntN(8) {
	case 0, 1, 2:
		return fmt.Sprint(i)
	case 3:
		return fmt.Sprint(-1<<(10+p.IntN(52)) - i)
	case 4:
		return fmt.Sprint("0", i)
	case 5:
		return fmt.Sprint(i, strings.Repeat("\xff\x00long", p.IntN(1<<p.IntN(13))))
	}
	return fmt.Sprint("text", i)
}

// value returns commands that may come in any order unless ordered, and some that each change the value a little.
func (p *planter) value(name, typ string) (writes [][]any, ordered bool, edits map[string][][]any) {
	scores := []string{"0", "-0", "1", "-7", "0.1", "1e100", "inf", "-inf", "9007199254740993", "4.9e-300", "3.0000000000000004"}
	n, first, onlyInts := 2+p.IntN(1<<p.IntN(9)), "", p.IntN(3) == 0
	for i := range n {
		member := p.text(i)
		if onlyInts {
			member = fmt.Sprint(i)
		}
		if i == 0 {
			first = member
		}
		writes = append(writes, map[string][]any{
			"string": {"APPEND", name, member}, "list": {"RPUSH", name, member}, "set": {"SADD", name, member},
			"zset": {"ZADD", name, scores[p.IntN(len(scores))], member}, "hash": {"HSET", name, member, p.text(i)},
			"stream": {"XADD", name, fmt.Sprint(i+1, "-1"), fmt.Sprint("f", i/7), member}, "hll": {"PFADD", name, member},
			"array": {"ARSET", name, 3 * i, member},
		}[typ])
	}
	switch typ {
	case "string":
		return writes, true, map[string][][]any{"value": {{"APPEND", name, "0"}, {"SETRANGE", name, 0, "?"}}}
	case "list":
		return writes, true, map[string][][]any{"value": {{"RPOPLPUSH", name, name}, {"LSET", name, n / 2, "?"}, {"RPUSH", name, ""}}}
	case "set":
		return writes, false, map[string][][]any{"value": {{"SREM", name, first}, {"SADD", name, ""}}}
	case "zset":
		return writes, false, map[string][][]any{"value": {{"ZADD", name, "1.0000000000000002", first}, {"ZREM", name, first}}}
	case "hll":
		return writes, false, map[string][][]any{"value": {{"PFADD", name, "a", "b", "c"}}, "": {{"PFCOUNT", name}}}
	case "array":
		return writes, false, map[string][][]any{"value": {{"ARSET", name, 1, first}, {"ARSET", name, 0, "?"}}}
	case "hash":
		edits = map[string][][]any{"value": {{"HSET", name, first, "?"}, {"HDEL", name, first}}}
		if p.fieldTTLs {
			if edits["field_ttls"] = [][]any{{"HPEXPIREAT", name, farMs + 1, "FIELDS", 1, first}}; p.IntN(2) == 0 {
				return append(writes, []any{"HPEXPIREAT", name, farMs, "FIELDS", 1, first}), true, edits
			}
		}
		return writes, false, edits
	}
	writes = append(writes, []any{"XGROUP", "CREATE", name, "g", 0}, []any{"XREADGROUP", "GROUP", "g", "ann", "COUNT", 2, "STREAMS", name, ">"}, []any{"XDEL", name, "2-1"})
	return writes, true, map[string][][]any{
		"value": {{"XDEL", name, "1-1"}, {"XADD", name, "999-1", "f", ""}, {"XSETID", name, "999-1"}},
		"groups": {
			{"XACK", name, "g", "1-1"}, {"XGROUP", "CREATE", name, "h", 0}, {"XGROUP", "SETID", name, "g", 0},
			{"XCLAIM", name, "g", "bob", 0, "1-1", "JUSTID"},
		},
		"delivery_counts": {{"XCLAIM", name, "g", "ann", 0, "1-1"}, {"XREADGROUP", "GROUP", "g", "ann", "STREAMS", name, 0}},
		"":                {{"XCLAIM", name, "g", "ann", 0, "1-1", "IDLE", 5000, "JUSTID"}, {"XGROUP", "CREATECONSUMER", name, "g", "idle"}},
	}
}

func (p *planter) key(i int) plantedKey {
	types := []string{"string", "list", "set", "zset", "hash", "stream", "hll"}
	if p.arrays {
		types = append(types, "array")
	}
	typ := types[i%len(types)]
	name := fmt.Sprint(typ, ":", i)
	was, ordered, edits := p.value(name, typ)
	is := slices.Clone(was)
	if !ordered {
		p.Shuffle(len(is), func(i, j int) { is[i], is[j] = is[j], is[i] })
	}
	expire := func(writes [][]any, ms int64) [][]any { return append(writes, []any{"PEXPIREAT", name, ms}) }
	k := plantedKey{name: name}
	switch plant := p.IntN(16); {
	case plant == 0:
		was, k.want = nil, "added"
	case plant == 1:
		is, k.want = nil, "removed"
	case plant == 2:
		was, is, k.want = expire(was, farMs), nil, "removed"
	case plant == 3:
		was, is, k.want = expire(was, p.soonMs), nil, "expired"
	case plant == 4:
		was, k.want = expire(was, farMs), "ttl_changed"
	case plant == 5:
		was, is, k.want = expire(was, farMs), expire(is, farMs-10_001), "ttl_changed"
	case plant == 6:
		was, is = expire(was, farMs), expire(is, farMs+10_000)
	case plant == 7 && typ != "set":
		is, k.want = [][]any{{"SADD", name, 1}}, "changed type"
	case plant == 8 && typ == "hash" && p.fieldTTLs:
		brief := [][]any{{"HSET", name, "brief", 1}, {"HPEXPIREAT", name, p.soonMs, "FIELDS", 1, "brief"}}
		if was = append(was, brief...); p.IntN(2) == 0 {
			was, is, k.want = brief, nil, "expired"
		}
	case plant < 14:
		reason := []string{"value", "groups", "delivery_counts", "field_ttls", ""}[p.IntN(5)]
		if choices := edits[reason]; choices != nil {
			if is = append(is, choices[p.IntN(len(choices))]); reason != "" {
				k.want = "changed " + reason
			}
		}
	}
	k.sides = [2][][]any{was, is}
	return k
}

// saveShards has a server write one side's keys as so many dumps, and returns their folder.
// The newer side is dated a day ahead, so that keys fall due with no waiting.
func saveShards(t *testing.T, server *testserver.Server, keys []plantedKey, side, shards int) string {
	folder := t.TempDir()
	for shard := range shards {
		commands := [][]any{{"FLUSHALL"}, {"DEBUG", "CHANGE-REPL-ID"}}
		for _, k := range keys {
			if slot, _ := keyname.Slot([]byte(k.name)); slot*shards/keyname.Slots == shard {
				commands = append(commands, k.sides[side]...)
			}
		}
		_, err := server.Pipeline(commands)
		require.NoError(t, err)
		path := filepath.Join(folder, fmt.Sprint(shard, ".rdb"))
		require.NoError(t, server.SaveTo(path))
		dump := contentsOf(t, path)
		_, savedAt, _ := bytes.Cut(dump, []byte("ctime\xc2"))
		binary.LittleEndian.PutUint32(savedAt, binary.LittleEndian.Uint32(savedAt)+uint32(side)*86400)
		binary.LittleEndian.PutUint64(dump[len(dump)-8:], crc64.Update(0, dump[:len(dump)-8]))
		require.NoError(t, os.WriteFile(path, dump, 0o600))
	}
	return folder
}

func TestDiffFindsExactlyWhatWasPlanted(t *testing.T) {
	unpacked := strings.Fields("--hash-max-ziplist-entries 0 --zset-max-ziplist-entries 0 --set-max-intset-entries 0 --hll-sparse-max-bytes 0 " +
		"--list-max-ziplist-size 3 --list-compress-depth 1 --stream-node-max-entries 5 --rdbcompression no")
	hasFieldTTLs := func(release string) bool { return release >= "redis-7.4" }
	for seed, releases := range [][2]string{
		{"redis-6.2.6", "redis-8.8.0"}, {"redis-7.2.11", "valkey-9.0.3"}, {"redis-7.0.12", "redis-6.2.6"},
		{"redis-7.4.7", "valkey-9.1.0"}, {"valkey-9.1.0", "redis-8.6.2"}, {"redis-8.8.0", "redis-8.8.0"},
	} {
		t.Run(releases[0]+" to "+releases[1], func(t *testing.T) {
			t.Parallel()
			source, target := testserver.New(t, releases[0], testserver.Options{}), testserver.New(t, releases[1], testserver.Options{Args: unpacked})
			p := &planter{
				Rand: rand.New(rand.NewPCG(uint64(seed), 14)), soonMs: time.Now().Add(time.Hour).UnixMilli(),
				fieldTTLs: hasFieldTTLs(releases[0]) && hasFieldTTLs(releases[1]), arrays: releases[0] == "redis-8.8.0",
			}
			var keys []plantedKey
			want, lost := map[string]string{}, []string{}
			for i := range 1200 {
				k := p.key(i)
				if keys = append(keys, k); k.want != "" {
					want[k.name] = k.want
				}
				if k.want == "removed" {
					lost = append(lost, k.name)
				}
			}
			older := saveShards(t, source, keys, 0, 3)
			newer := saveShards(t, target, keys, 1, 6)

			assert.Equal(t, want, differencesOf(t, older, newer))
			assert.ElementsMatch(t, lost, exportedNames(t, stdoutOf(t, "export", older, "--missing-from", newer)))
		})
	}
}
