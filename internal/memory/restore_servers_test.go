//go:build servers

package memory

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/internal/testserver"
)

// writeChurned has a server write tables that a load under the limits will pack,
// and then raise its limits and write keys that show it. The dump is several
// times as long as the part that is sampled in full.
func writeChurned(t *testing.T, server, limits string, entries, length int) string {
	var commands [][]any
	add := func(args ...any) { commands = append(commands, args) }
	write := func(name string, count, length int) {
		hash, zset, set := []any{"HSET", "h" + name}, []any{"ZADD", "z" + name}, []any{"SADD", "s" + name}
		first := len(commands) // keys that shared their members would all collide alike
		for i := first; i < first+count; i++ {
			text := fmt.Sprint("m", i*7919)
			if i == first {
				text += strings.Repeat("x", length-len(text))
			}
			hash, zset, set = append(hash, fmt.Sprint("f", i), text), append(zset, 1.7e12+i, text), append(set, i)
		}
		commands = append(commands, hash, zset, set)
	}
	for i := range 400 {
		name := fmt.Sprint(":shrunk:", i)
		write(name, 30, 10)
		add("HSET", "h"+name, "gone", strings.Repeat("x", 400))
		add("HDEL", "h"+name, "gone")
		add("SADD", "s"+name, strings.Repeat("x", 400))
		add("SREM", "s"+name, strings.Repeat("x", 400))
		write(fmt.Sprint(":long:", i), 30, 150)
		write(fmt.Sprint(":too-long:", i), 10, 400)
		if i%4 == 0 {
			write(fmt.Sprint(":many:", i), 580, 10)
		}
	}
	for line := range strings.Lines(limits) {
		words := strings.Fields(line)
		add("CONFIG", "SET", words[0], words[1])
	}
	for i := range 20 {
		write(fmt.Sprint(":new:", i), entries, length)
	}
	s := testserver.New(t, server, testserver.Options{})
	_, err := s.Pipeline(commands)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "churned.rdb")
	require.NoError(t, s.SaveTo(path))
	return path
}

func TestRestoreNeedsNoConfiguration(t *testing.T) {
	for _, server := range []string{"redis-6.2.6", "redis-7.2.11", "redis-8.8.0", "valkey-9.1.0"} {
		for name, test := range map[string]struct {
			limits          string
			entries, length int
			raised          int
		}{"default limits": {"", 100, 60, 0}, "raised limits": {highLimits, 590, 200, 5}} {
			t.Run(server+" "+name, func(t *testing.T) {
				t.Parallel()
				dump := writeChurned(t, server, test.limits, test.entries, test.length)
				_, used := load(t, dump, server, test.limits)
				_, restore := sizeDump(t, dump, summary.Sizing{})
				t.Logf("restore %+.2f%%", 100*float64(restore.Bytes-used)/float64(used))
				assert.InEpsilon(t, used, restore.Bytes, 0.03)
				assert.Len(t, restore.AssumedLimits, test.raised)
				_, named := sizeDump(t, dump, summary.Sizing{Target: seriesOf(t, server)})
				assert.Equal(t, restore.Bytes, named.Bytes)
			})
		}
	}
}

func TestCachedScriptsLoadUpToRedis6(t *testing.T) {
	dump := testdump.New()
	for i := range 2000 {
		dump.Aux("lua", fmt.Sprintf("return '%0*d'", 10+i%500, i))
	}
	path, data := filepath.Join(t.TempDir(), "scripts.rdb"), dump.String("k", 1).Bytes()
	copy(data, "REDIS0009")
	clear(data[len(data)-8:])
	require.NoError(t, os.WriteFile(path, data, 0o600))
	for _, server := range []string{"redis-6.2.6", "redis-7.0.12"} {
		model, err := NewModel(readInfo(t, path), summary.Sizing{Target: seriesOf(t, server)})
		require.NoError(t, err)
		_, used := load(t, path, server, "")
		assert.InDelta(t, used, model.Scripts(readInfo(t, path)).Bytes, 5000, server)
	}
}
