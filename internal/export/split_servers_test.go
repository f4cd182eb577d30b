//go:build servers

package export

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/internal/resp"
)

// content returns a key's elements in order, each as one string that opens with its member.
func (s server) content(typ, key string) (elements []string) {
	command, width := []any{"SMEMBERS", key}, 1
	switch typ {
	case "string":
		text, _ := s.do("GET", key).(string)
		return []string{text}
	case "list":
		command = []any{"LRANGE", key, 0, -1}
	case "hash":
		command, width = []any{"HGETALL", key}, 2
	case "zset":
		command, width = []any{"ZRANGE", key, 0, -1, "WITHSCORES"}, 2
	}
	for parts := range slices.Chunk(s.do(command...).([]any), width) {
		elements = append(elements, fmt.Sprintln(parts...))
	}
	return elements
}

func TestShardsEqualTheOriginal(t *testing.T) {
	eachRelease(t, mainReleases, func(t *testing.T, release string) {
		s := start(t, release, "")
		s.repeat(20_000, `call('SADD', 'set', 'u' .. i) call('SADD', 'ids', i) call('HSET', 'hash', 'f' .. i, i * 7)
			call('ZADD', 'zset', i / 8, 'p' .. i) call('RPUSH', 'list', 'item:' .. i) call('APPEND', 'string', string.rep(i .. ',', 20))`)
		s.run("SADD few a b", fmt.Sprint("PEXPIREAT hash ", farMs), fmt.Sprint("PEXPIREAT string ", farMs))
		dump, digest := s.save(), s.do("DEBUG", "DIGEST")
		for _, key := range []string{"set", "ids", "hash", "zset", "list", "string", "few"} {
			for _, shards := range []int{1, 7, 400} {
				requireSplit(s, dump, key, shards)
			}
		}
		assert.Equal(t, digest, s.do("DEBUG", "DIGEST"))
	})
}

func requireSplit(s server, dump, key string, shards int) {
	t, typ := s.t, s.do("TYPE", key).(string)
	plan, commands := split(t, dump, key, shards, Options{})
	s.load(commands)
	var got []string
	var predicted, measured int64
	for i, shard := range plan.Shards {
		name := fmt.Sprint(key, ":shard:", i)
		if shard.Elements == 0 {
			require.Zero(t, s.do("EXISTS", name))
			continue
		}
		predicted, measured = predicted+shard.Memory, measured+s.do("MEMORY", "USAGE", name, "SAMPLES", 0).(int64)
		require.Equal(t, s.do("OBJECT", "ENCODING", name), shard.Encoding.String(), "%s of %d", name, shards)
		require.Equal(t, s.do("PEXPIRETIME", key), s.do("PEXPIRETIME", name))
		for _, element := range s.content(typ, name) {
			if got = append(got, element); plan.Chunk == 0 {
				require.EqualValues(t, i, crc32.ChecksumIEEE([]byte(strings.Fields(element)[0]))%uint32(shards))
			}
		}
		s.do("DEL", name)
	}
	want := s.content(typ, key)
	if plan.Chunk == 0 {
		slices.Sort(want)
		slices.Sort(got)
	}
	require.True(t, strings.Join(want, "") == strings.Join(got, ""), "%s in %d shards", key, shards)
	t.Logf("%s in %d: predicted %d, measured %d", key, shards, predicted, measured)
	assert.InEpsilon(t, measured, predicted, 0.05, "%s in %d shards", key, shards)
}

func TestShardsKeepFieldTTLs(t *testing.T) {
	eachRelease(t, []string{"redis-8.8.0", "valkey-9.1.0"}, func(t *testing.T, release string) {
		s := start(t, release, "")
		s.run("HSET hash a 1 b 2 c 3", fmt.Sprint("HPEXPIREAT hash ", farMs, " FIELDS 1 a"), "SET hash:shard:0 stale")
		_, commands := split(t, s.save(), "hash", 4, Options{Load: resp.Options{Replace: true}})
		s.load(commands)
		// CRC-32 sends a and c to shard 3, and b to shard 1.
		assert.ElementsMatch(t, []any{"hash", "hash:shard:1", "hash:shard:3"}, s.do("KEYS", "*"))
		assert.Equal(t, []any{int64(farMs), int64(-1)}, s.do("HPEXPIRETIME", "hash:shard:3", "FIELDS", 2, "a", "c"))
		assert.EqualValues(t, 2, s.do("HLEN", "hash:shard:3"))
	})
}
