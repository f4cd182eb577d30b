//go:build servers

package memory

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze/redisconf"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/testserver"
	"github.com/rdblens/rdblens/parser"
)

var seed = flag.Uint64("seed", 1, "of the random keys that real servers write")

const (
	lowLimits = `hash-max-ziplist-entries 20
		hash-max-ziplist-value 24
		set-max-intset-entries 100
		zset-max-ziplist-entries 10
		zset-max-ziplist-value 16
		list-max-ziplist-size 16`
	highLimits = `hash-max-ziplist-entries 1000
		hash-max-ziplist-value 300
		set-max-intset-entries 900
		zset-max-ziplist-entries 600
		zset-max-ziplist-value 300
		list-max-ziplist-size -4`
	cluster = "cluster-enabled yes\ncluster-require-full-coverage no"
)

func TestEachServerLoadsItsOwnDump(t *testing.T) {
	for _, server := range testserver.Releases {
		t.Run(server, func(t *testing.T) {
			t.Parallel()
			dump := writeCorpus(t, server, *seed)
			configs := map[string]string{
				"default": "", "low": lowLimits, "high": highLimits, "cluster": cluster,
				"compressed": "list-compress-depth 2", "lfu": "maxmemory 1gb\nmaxmemory-policy allkeys-lfu",
			}
			if server >= "redis-7.2" {
				configs["low"] += "\nset-max-listpack-entries 10\nset-max-listpack-value 16"
				configs["high"] += "\nset-max-listpack-entries 600\nset-max-listpack-value 300"
			}
			if server >= "redis-8.8" && server < "valkey" {
				configs["low"] += "\narray-slice-size 256\narray-sparse-kmin 1\narray-sparse-kmax 3"
			}
			for name, config := range configs {
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					checkLoad(t, dump, server, config)
				})
			}
			t.Run("saved by a cluster node", func(t *testing.T) {
				t.Parallel()
				node := testserver.New(t, server, testserver.Options{Dump: dump, Args: argsOf(cluster)})
				_, err := node.Do("SAVE")
				require.NoError(t, err)
				checkLoad(t, node.DumpPath(), server, cluster)
			})
		})
	}
}

func TestNewerServersLoadOlderDumps(t *testing.T) {
	for _, writer := range testserver.Releases {
		t.Run(writer, func(t *testing.T) {
			t.Parallel()
			dump := writeCorpus(t, writer, *seed+1)
			info := readInfo(t, dump)
			for _, loader := range testserver.Releases {
				if loads, _ := Verdict(info, summary.Sizing{Target: seriesOf(t, loader)}); loads && loader != writer {
					t.Run(loader, func(t *testing.T) { checkLoad(t, dump, loader, "") })
				}
			}
		})
	}
}

func TestDebianPackage(t *testing.T) {
	dump := writeCorpus(t, "redis-7.0.12", *seed)
	for name, config := range map[string]string{"default": "", "low": lowLimits, "cluster": cluster} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkLoad(t, dump, testserver.Debian, config)
		})
	}
}

// checkLoad loads a dump into a real server and compares what it says with the model.
func checkLoad(t *testing.T, dump, server, configText string) {
	t.Helper()
	config, err := redisconf.Parse(strings.NewReader(configText))
	require.NoError(t, err)
	loaded, used := load(t, dump, server, configText)
	opts := summary.Sizing{Target: targetOf(t, loaded), Config: config}
	sizes, restore := sizeDump(t, dump, opts)
	if server == testserver.Debian {
		assert.InEpsilon(t, used, restore.OnSystemJemalloc, 0.005)
		opts.Allocator = summary.SystemJemalloc
		sizes, restore = sizeDump(t, dump, opts)
	}
	if config.Cluster {
		claimSlots(t, loaded)
	}

	a := compare(t, sizes, askServer(t, loaded, sizes))
	require.Len(t, sizes, a.keys)
	t.Logf("%v; restore %+.2f%%", a, 100*float64(restore.Bytes-used)/float64(used))
	// This corpus is mostly small tables, where chance counts most.
	assert.GreaterOrEqual(t, a.share(a.close), 0.92)
	assert.LessOrEqual(t, a.worst, 0.20)
	assert.InEpsilon(t, used, restore.Bytes, 0.005)
}

// load starts a server on a dump, and returns how much more memory it uses than an empty one.
func load(t *testing.T, dump, server, config string) (loaded *testserver.Server, used int64) {
	t.Helper()
	empty := testserver.New(t, server, testserver.Options{Args: argsOf(config)})
	loaded = testserver.New(t, server, testserver.Options{Dump: dump, Args: argsOf(config)})
	return loaded, usedMemory(t, loaded) - usedMemory(t, empty)
}

func targetOf(t *testing.T, s *testserver.Server) string {
	t.Helper()
	if s.Release != testserver.Debian {
		return seriesOf(t, s.Release)
	}
	info, err := s.Info()
	require.NoError(t, err)
	return seriesOf(t, "redis-"+info["redis_version"])
}

// argsOf turns a configuration into arguments.
func argsOf(config string) (args []string) {
	for line := range strings.Lines(config) {
		args = append(args, strings.Fields("--"+strings.TrimSpace(line))...)
	}
	return args
}

func usedMemory(t *testing.T, s *testserver.Server) int64 {
	t.Helper()
	used, err := s.UsedMemory()
	require.NoError(t, err)
	return used
}

func askServer(t *testing.T, s *testserver.Server, keys map[keyID]Size) map[keyID]answer {
	t.Helper()
	var ids []keyID
	var commands [][]any
	for id := range keys {
		ids = append(ids, id)
		commands = append(commands, []any{"SELECT", id.db},
			[]any{"MEMORY", "USAGE", id.name, "SAMPLES", 0}, []any{"OBJECT", "ENCODING", id.name})
	}
	replies, err := s.Pipeline(commands)
	require.NoError(t, err)
	answers := map[keyID]answer{}
	for i, id := range ids {
		if memory, loaded := replies[3*i+1].(int64); loaded { // or else it has expired
			answers[id] = answer{memory: memory, encoding: replies[3*i+2].(string)}
		}
	}
	return answers
}

// claimSlots gives a lone cluster node the slots that it has not taken for its keys.
func claimSlots(t *testing.T, s *testserver.Server) {
	t.Helper()
	ranges, err := s.Do("CLUSTER", "SLOTS")
	require.NoError(t, err)
	var owned [clusterSlots]bool
	for _, r := range ranges.([]any) {
		for slot := r.([]any)[0].(int64); slot <= r.([]any)[1].(int64); slot++ {
			owned[slot] = true
		}
	}
	command := []any{"CLUSTER", "ADDSLOTS"}
	for slot := range clusterSlots {
		if !owned[slot] {
			command = append(command, slot)
		}
	}
	_, err = s.Do(command...)
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		state, _ := s.Text("CLUSTER", "INFO")
		return strings.Contains(state, "cluster_state:ok")
	}, time.Minute, 50*time.Millisecond)
}

// sampleDumps returns small dumps of every layout, back to the first RDB version.
func sampleDumps(t *testing.T) []string {
	t.Helper()
	recent, _ := filepath.Glob(shared + "formats/*.rdb")
	old, _ := filepath.Glob(shared + "public/*/*.rdb")
	require.NotEmpty(t, recent)
	require.NotEmpty(t, old)
	// Redis 8.8 refuses a stream in this one whose length is wrong, which only its entries show.
	return slices.DeleteFunc(slices.Concat(recent, old), func(path string) bool { return filepath.Base(path) == "stream_listpacks_1.rdb" })
}

// withLastingProducers returns a dump whose idempotency records a server still keeps. It drops
// them a day after they were written, by its own clock, while the model goes by the dump's.
func withLastingProducers(t *testing.T, path string) string {
	if !strings.Contains(path, "idmp") {
		return path
	}
	// The records follow their duration, and each has its time as a 64-bit number.
	const oneDay, timeThisEra, timeDecadesOn = "\x80\x00\x01\x51\x80", "\x81\x00\x00\x01", "\x81\x00\x00\x03"
	dump, err := os.ReadFile(path)
	require.NoError(t, err)
	_, records, _ := bytes.Cut(dump, []byte(oneDay))
	require.Equal(t, 3, bytes.Count(records, []byte(timeThisEra)))
	copy(records, bytes.ReplaceAll(records, []byte(timeThisEra), []byte(timeDecadesOn)))
	clear(dump[len(dump)-8:]) // the checksum
	path = filepath.Join(t.TempDir(), filepath.Base(path))
	require.NoError(t, os.WriteFile(path, dump, 0o600))
	return path
}

func TestServersLoadEveryLayout(t *testing.T) {
	for _, server := range testserver.Releases {
		t.Run(server, func(t *testing.T) {
			t.Parallel()
			opts := summary.Sizing{Target: seriesOf(t, server), Config: new(redisconf.Default())}
			for _, dump := range sampleDumps(t) {
				info := readInfo(t, dump)
				if _, reason := Verdict(info, opts); reason != "" || !slices.Contains(info.Seen[:parser.LayoutArray+1], true) {
					continue
				}
				if strings.HasSuffix(dump, "already-expired.rdb") {
					continue // the server drops a field past its deadline, which the model counts
				}
				t.Run(filepath.Base(dump), func(t *testing.T) {
					sizes, _ := sizeDump(t, dump, opts)
					s := testserver.New(t, server, testserver.Options{Dump: withLastingProducers(t, dump)})
					a := compare(t, sizes, askServer(t, s, sizes))
					assert.LessOrEqual(t, a.worst, 0.20, a.worstKey)
				})
			}
		})
	}
}
