//go:build servers

package export

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/resp"
	"github.com/rdblens/rdblens/internal/testserver"
	"github.com/rdblens/rdblens/parser"
)

var mainReleases = []string{"redis-7.2.11", "redis-8.8.0", "valkey-9.1.0"}

const farMs = 4_000_000_000_000

func requireRoundTrip(t *testing.T, release, dump string) {
	t.Helper()
	want := start(t, release, dump).state()
	require.Greater(t, len(want), 1)
	requireSame(t, want, start(t, release, saved(t, export(t, Options{Format: RDB}, dump))).state())
	target := start(t, release, "")
	for _, replace := range []bool{false, true} {
		target.load(export(t, Options{Format: RESP, Load: resp.Options{Replace: replace}}, dump))
		requireSame(t, want, target.state())
	}
}

func TestRoundTrip(t *testing.T) {
	eachRelease(t, testserver.Releases, func(t *testing.T, release string) {
		requireRoundTrip(t, release, "../../../shared/truth/"+release+".rdb")
		requireRoundTrip(t, release, fixtures.Path("types/"+release+".rdb"))
	})
	for _, name := range []string{"demo.rdb", "odd-keys.rdb"} {
		requireRoundTrip(t, "redis-8.8.0", fixtures.Path(name))
	}
}

func TestRoundTripOfAwkwardValues(t *testing.T) {
	eachRelease(t, testserver.Releases, func(t *testing.T, release string) {
		s := start(t, release, "")
		s.run("ZADD scores inf a -inf b 0.1 c 5e-324 d 1e300 e -0 f 9007199254740993 g 123456.789 h",
			"XGROUP CREATE empty g $ MKSTREAM", "XGROUP CREATECONSUMER empty g idle",
			"XADD emptied 5-1 a b", "XGROUP CREATE emptied g 0", "XREADGROUP GROUP g c STREAMS emptied >", "XDEL emptied 5-1")
		big := strings.Repeat("\xff\r\n", 1<<19)
		s.do("SET", "big", big, "PXAT", farMs)
		s.do("HSET", "big fields", "a", 1, big, big, "z", 2)
		s.do("XADD", "big entry", "1-1", "a", big, "b", big, "c", "d")
		wide := []any{"XADD", "wide", "*"}
		for i := range 9000 {
			wide = append(wide, i, "v")
		}
		s.do(wide...)
		s.run("XADD wide * a b")
		s.do(wide...)
		for _, key := range []string{"trimmed", "holed"} {
			s.repeat(3000, "call('XADD', '"+key+"', i .. '-1', 'n', i)")
			s.run("XGROUP CREATE "+key+" one 0", "XGROUP CREATE "+key+" two 100-1")
			s.repeat(1500, "call('XREADGROUP', 'GROUP', 'one', 'c' .. i % 3, 'COUNT', 2, 'STREAMS', '"+key+"', '>')")
			s.run("XREADGROUP GROUP two c COUNT 2000 STREAMS "+key+" >", "XACK "+key+" one 5-1 2500-1",
				"XCLAIM "+key+" one d 0 7-1 2001-1 RETRYCOUNT 9", "XTRIM "+key+" MAXLEN 1800")
		}
		s.run("XDEL holed 1201-1 1500-1 2001-1 2500-1 3000-1")
		if strings.HasPrefix(release, "redis-8.") {
			s.run("XADD idmp IDMP p i0 * k v", "XCFGSET idmp IDMP-DURATION 86400 IDMP-MAXSIZE 50",
				"XADD idmp IDMP p i1 * k v", "XADD idmp IDMP q i1 * k v", "XADD idmp IDMP p i2 * k v", "XTRIM idmp MAXLEN 2")
		}
		if release == "redis-8.8.0" {
			s.run("XNACK holed one FATAL IDS 1 2900-1", "XNACK holed one SILENT IDS 2 1400-1 9-1",
				"ARINSERT array 3.0 -0.0 1.5 7 text 1000000000000000.0 0.03125", "ARSET array 100000 last")
		}
		requireRoundTrip(t, release, s.save())
	})
}

func TestCommandsLoadIntoOtherReleases(t *testing.T) {
	dump := fixtures.Path("types/redis-8.8.0.rdb")
	common := filtered(RESP, analyze.Filter{Types: []string{"string", "list", "set", "zset"}})
	want := start(t, "redis-8.8.0", "")
	want.load(export(t, common, dump))
	eachRelease(t, mainReleases, func(t *testing.T, release string) {
		s := start(t, release, "")
		s.load(export(t, common, dump))
		assert.Equal(t, want.do("DEBUG", "DIGEST"), s.do("DEBUG", "DIGEST"))
		s.run("FLUSHALL")
		s.load(export(t, Options{Format: RESP}, fixtures.Path("types/redis-7.2.11.rdb")))
		assert.Equal(t, start(t, release, fixtures.Path("types/redis-7.2.11.rdb")).do("DEBUG", "DIGEST"), s.do("DEBUG", "DIGEST"))
	})
}

var sampleKeys = []any{"short", "long", "small", "list", "stream"}

// sample saves keys that take one step and several, and returns the digest of each.
func sample(t *testing.T, release string) (dump string, digests []any) {
	s := start(t, release, "")
	s.run("SET short new", "SADD small new", "SETRANGE long 1100000 new")
	s.repeat(3500, "call('RPUSH', 'list', 'new' .. i)")
	s.repeat(300, "call('XADD', 'stream', i .. '-0', 'n', i)")
	s.run("XGROUP CREATE stream g 0", "XREADGROUP GROUP g c STREAMS stream >", fmt.Sprint("PEXPIREAT list ", farMs))
	return s.save(), s.digests()
}

func (s server) digests() []any {
	return s.do(append([]any{"DEBUG", "DIGEST-VALUE"}, sampleKeys...)...).([]any)
}

func (s server) setOld() []any {
	s.run("FLUSHALL", "SADD short old", "SET long old", "SADD small old", "RPUSH list old", "SET stream old")
	return s.digests()
}

// requireOldOrNew also checks that any temporary key will expire.
func (s server) requireOldOrNew(old, fresh []any) (stillOld int) {
	s.t.Helper()
	for i, digest := range s.digests() {
		require.Contains(s.t, []any{old[i], fresh[i]}, digest, sampleKeys[i])
		if digest == old[i] {
			stillOld++
		} else if sampleKeys[i] == "stream" {
			require.EqualValues(s.t, 300, s.do("XPENDING", "stream", "g").([]any)[0])
		}
	}
	for _, key := range s.do("KEYS", "rdblens:*").([]any) {
		require.Positive(s.t, s.do("TTL", key))
	}
	return stillOld
}

func TestExistingKeysStayUnlessReplaced(t *testing.T) {
	eachRelease(t, mainReleases, func(t *testing.T, release string) {
		dump, fresh := sample(t, release)
		s := start(t, release, "")
		s.setOld()
		before := s.state()
		assert.Regexp(t, "a key that exists: 5 .*--replace", s.pipe(export(t, Options{Format: RESP}, dump)))
		s.load(export(t, Options{Format: RESP, Load: resp.Options{SkipExisting: true}}, dump))
		requireSame(t, before, s.state())
		s.load(export(t, Options{Format: RESP, Load: resp.Options{Replace: true}}, dump))
		assert.Equal(t, fresh, s.digests())
		assert.EqualValues(t, len(sampleKeys), s.do("DBSIZE"))
	})
}

func TestAnInterruptedOrLostCommandPublishesNothingShort(t *testing.T) {
	eachRelease(t, mainReleases, func(t *testing.T, release string) {
		dump, fresh := sample(t, release)
		s := start(t, release, "")
		all := export(t, Options{Format: RESP, Load: resp.Options{Replace: true}}, dump)
		words, raw := commands(t, all)
		require.Greater(t, len(raw), 3*len(sampleKeys))
		for i := range raw[:len(raw)-1] {
			old := s.setOld()
			s.pipe(bytes.Join(raw[:i], nil))
			require.Positive(t, s.requireOldOrNew(old, fresh))
			s.load(all)
			require.Equal(t, fresh, s.digests())
			require.EqualValues(t, len(sampleKeys), s.do("DBSIZE"))

			if words[i][0] == "EVALSHA" {
				s.setOld()
				s.pipe(bytes.Join(slices.Delete(slices.Clone(raw), i, i+1), nil))
				require.Equal(t, 1, s.requireOldOrNew(old, fresh))
			}
		}
	})
}

func TestARefusedCommandPublishesNothingShort(t *testing.T) {
	eachRelease(t, mainReleases, func(t *testing.T, release string) {
		dump, fresh := sample(t, release)
		s := start(t, release, "")
		all := export(t, Options{Format: RESP, Load: resp.Options{Replace: true}}, dump)
		for _, refused := range []string{"rpush", "xclaim", "pexpire", "pexpireat", "persist", "rename", "unlink", "evalsha"} {
			old := s.setOld()
			s.run("ACL SETUSER loader reset on >secret ~* +@all -" + refused)
			assert.NotContains(t, s.pipe(all, "--user", "loader", "--pass", "secret"), "errors: 0,", refused)
			require.Positive(t, s.requireOldOrNew(old, fresh), refused)
		}
	})
}

func TestAFullServerStaysWithinItsLimit(t *testing.T) {
	eachRelease(t, mainReleases, func(t *testing.T, release string) {
		s := start(t, release, "")
		s.repeat(200_000, "call('RPUSH', 'list', string.rep('x', 100))")
		dump := s.save()
		full := start(t, release, "", "--maxmemory", "8mb")
		assert.Regexp(t, "list was not loaded: .*OOM", full.pipe(export(t, Options{Format: RESP}, dump)))
		assert.Zero(t, full.do("DBSIZE"))
	})
}

func TestKeysOfARefusedDatabaseGoNowhere(t *testing.T) {
	dump := saved(t, madeUp(redis72, "\xfe\x05", stringKey("a", "1"), "\x02"+text("b")+"\x01"+text("m")))
	eachRelease(t, mainReleases, func(t *testing.T, release string) {
		s := start(t, release, "", "--databases", "2")
		assert.Contains(t, s.pipe(export(t, Options{Format: RESP}, dump)), "errors: 2,")
		assert.Zero(t, s.do("DBSIZE"))
	})
}

func TestSmallerDumpsOfEveryLayoutLoad(t *testing.T) {
	dumps, err := filepath.Glob("../../../shared/formats/*.rdb")
	require.NoError(t, err)
	require.NotEmpty(t, dumps)
	for _, dump := range dumps {
		parts := strings.SplitN(filepath.Base(dump), "-", 3)
		release := parts[0] + "-" + parts[1]
		smaller := saved(t, export(t, Options{Format: RDB, SnapshotOnly: true}, dump))
		if strings.Contains(dump, "slot-import") { // the original loads only into a cluster node
			assert.Len(t, loadedKeys(t, release, smaller), 1)
			continue
		}
		if strings.Contains(dump, "module") { // loading it needs a module that we do not have
			keys, info := names(t, export(t, Options{Format: RDB}, dump))
			assert.NotEmpty(t, keys)
			assert.True(t, info.Seen[parser.OpModuleAux])
			continue
		}
		assert.Equal(t, loadedKeys(t, release, dump), loadedKeys(t, release, smaller), dump)
	}
}

// loadedKeys stands in for DEBUG DIGEST, which walks every empty place of a sparse array.
func loadedKeys(t *testing.T, release, dump string) (keys []string) {
	s := start(t, release, dump)
	defer s.Close()
	for db := range 16 {
		s.do("SELECT", db)
		for _, key := range s.do("KEYS", "*").([]any) {
			keys = append(keys, fmt.Sprint(db, key, s.do("TYPE", key)))
		}
	}
	slices.Sort(keys)
	return keys
}

func TestShardsOfAClusterMerge(t *testing.T) {
	keys := 0
	for i := range 3 {
		keys += len(fixtures.Answers(fmt.Sprintf("cluster/shard%d.rdb", i)).Keys)
	}
	merged := start(t, "redis-8.8.0", saved(t, export(t, Options{Format: RDB}, fixtures.Path("cluster"))))
	assert.EqualValues(t, keys, merged.do("DBSIZE"))
	piped := start(t, "redis-8.8.0", "")
	piped.load(export(t, Options{Format: RESP}, fixtures.Path("cluster")))
	requireSame(t, merged.state(), piped.state())
}

func TestEachClusterNodeTakesTheKeysOfItsSlots(t *testing.T) {
	dump := fixtures.Path("demo.rdb")
	_, shards := split(t, dump, "chart:episodes", 8, Options{})
	eachRelease(t, mainReleases, func(t *testing.T, release string) {
		var nodes []server
		for _, slots := range []string{"0 8191", "8192 16383"} {
			node := start(t, release, "", "--cluster-enabled", "yes")
			node.run("CLUSTER ADDSLOTSRANGE " + slots)
			nodes = append(nodes, node)
			nodes[0].do("CLUSTER", "MEET", "127.0.0.1", node.Port)
		}
		var keys int64
		for _, node := range nodes {
			require.Eventually(t, func() bool {
				info, _ := node.Text("CLUSTER", "INFO")
				return strings.Contains(info, "cluster_state:ok")
			}, time.Minute, 50*time.Millisecond)
			assert.NotContains(t, node.pipe(export(t, Options{Format: RESP}, dump))+node.pipe(shards), "ERR")
			keys += node.do("DBSIZE").(int64)
		}
		assert.EqualValues(t, len(fixtures.Answers("demo.rdb").Keys)+8, keys)
	})
}
