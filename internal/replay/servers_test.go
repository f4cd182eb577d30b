//go:build servers

package replay_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/internal/cli"
	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/internal/testserver"
	"github.com/rdblens/rdblens/parser"
)

var releases = []string{"redis-6.2.6", "redis-7.2.11", "redis-8.8.0", "valkey-9.1.0"}

// In these, K is one of a few names, N a small number, V a value, D a database and T a TTL in milliseconds.
// No hash is copied: Valkey leaves out fields that are due, and its log does not show that.
var (
	writes = []string{
		"SET s:K V", "SET s:K V PX T", "SET s:K V KEEPTTL", "SETEX s:K 900 V", "APPEND s:K V", "SETRANGE s:K N V", "GETDEL s:K", "GETEX s:K PX T",
		"MSET s:K V s:K V", "INCR n:K", "INCRBYFLOAT f:K 0.1", "PEXPIRE n:K T", "PERSIST n:K", "DEL s:K l:K", "UNLINK h:K", "RENAME s:K s:K",
		"RPUSH l:K V V V", "LPOP l:K", "LMOVE l:K l:K LEFT RIGHT", "LTRIM l:K 0 N", "PEXPIRE l:K T", "SORT l:K ALPHA STORE l:K",
		"SADD e:K N N V", "SPOP e:K 2", "SUNIONSTORE e:K e:K e:K", "ZADD z:K N V N V", "ZPOPMIN z:K", "ZINCRBY z:K 1.5 N", "PEXPIRE z:K T",
		"HSET h:K N V N V", "HINCRBYFLOAT h:K float 0.3", "HDEL h:K N", "PFADD p:K V V", "PFCOUNT p:K", "SETBIT b:K N 1", "GEOADD g:K N N V",
		"XADD x:K MAXLEN ~ 5 * f V", "XGROUP CREATE x:K g 0 MKSTREAM", "XREADGROUP GROUP g c COUNT 2 STREAMS x:K >", "XAUTOCLAIM x:K g d 0 0",
		"SELECT D", "SELECT D", "MOVE s:K D", "COPY z:K z:K DB D REPLACE", "PUBLISH channel V",
		"EVAL redis.call('INCR',KEYS[1]);redis.call('PEXPIRE',KEYS[1],ARGV[1]) 1 n:K T",
		// Older servers reject these, and so do not log them.
		"HPEXPIRE h:K T FIELDS 2 N N", "HSETEX h:K PX T FIELDS 1 N V", "HPERSIST h:K FIELDS 1 N", "HGETDEL h:K FIELDS 1 N",
		"HINCRBY h:K N N", "HSETEX h:K FXX PX T FIELDS 1 N N", "HGETEX h:K PERSIST FIELDS 1 N",
		"MSETEX 2 s:K V s:K V PX T", "LMPOP 2 l:K l:K LEFT", "FCALL bump 1 n:K",
	}
	rareWrites = []string{"FLUSHDB", "SWAPDB D D", "SCRIPT LOAD return(1)"}
)

func library(name string) string {
	return "#!lua name=" + name + "\nredis.register_function('" + name + "', function(keys) return redis.call('INCR', keys[1]) end)"
}

func randomCommand(random *rand.Rand, from []string) (command []any) {
	for word := range strings.FieldsSeq(from[random.IntN(len(from))]) {
		if prefix, isKey := strings.CutSuffix(word, ":K"); isKey {
			word = fmt.Sprint(prefix, ":", random.IntN(6))
		} else if filled, ok := map[string]any{
			"N": random.IntN(8), "D": []int{0, 0, 1, 30}[random.IntN(4)], "T": []int{1, 5, 300, 300, 1e6}[random.IntN(5)],
			"V": strings.Repeat(fmt.Sprint("\r\n*\xff", random.IntN(50)), 1+random.IntN(2)*20),
		}[word]; ok {
			word = fmt.Sprint(filled)
		}
		command = append(command, word)
	}
	return command
}

func writeRandomly(t *testing.T, server *testserver.Server, random *rand.Rand) {
	commands := [][]any{randomCommand(random, rareWrites)}
	for range 600 {
		if commands = append(commands, randomCommand(random, writes)); random.IntN(10) == 0 {
			commands = append(commands, []any{"MULTI"}, randomCommand(random, writes), randomCommand(random, writes), []any{"EXEC"})
		}
	}
	replies, _ := server.Pipeline(commands) // some are meant to fail
	require.Len(t, replies, len(commands))
}

func do(t *testing.T, server *testserver.Server, args ...any) any {
	t.Helper()
	reply, err := server.Do(args...)
	require.NoError(t, err)
	return reply
}

func startLogging(t *testing.T, release string) *testserver.Server {
	server := testserver.New(t, release, testserver.Options{Args: []string{"--appendonly", "yes", "--appendfsync", "no", "--databases", "31"}})
	if release != "redis-6.2.6" {
		do(t, server, "CONFIG", "SET", "aof-timestamp-enabled", "yes")
	}
	return server
}

func rewrite(t *testing.T, server *testserver.Server, preamble string) {
	do(t, server, "CONFIG", "SET", "aof-use-rdb-preamble", preamble)
	do(t, server, "BGREWRITEAOF")
	require.Eventually(t, func() bool {
		info, err := server.Info()
		return err == nil && info["aof_rewrite_in_progress"] == "0" && info["aof_rewrite_scheduled"] == "0"
	}, time.Minute, 10*time.Millisecond)
}

func logSize(t *testing.T, server *testserver.Server) string {
	logs, _ := filepath.Glob(server.Dir + "/*/*.incr.aof") // the pattern is well formed
	info, err := os.Stat(append(logs, server.Dir+"/appendonly.aof")[0])
	require.NoError(t, err)
	return fmt.Sprint(info.Size())
}

func replay(release, log string, flags ...string) (dump []byte, stderr string, status int) {
	var out, errs bytes.Buffer
	status = cli.Run(append([]string{"replay", log, "--server", testserver.ServerPath(release)}, flags...), nil, &out, &errs)
	return out.Bytes(), errs.String(), status
}

func mustReplay(t *testing.T, release, log string, flags ...string) []byte {
	t.Helper()
	dump, stderr, status := replay(release, log, flags...)
	require.Zero(t, status, stderr)
	return dump
}

func logFile(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "appendonly.aof")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// load has a server load a dump as the preamble of a log, which keeps expired keys.
func load(t *testing.T, release string, dump []byte) *testserver.Server {
	folder := filepath.Dir(logFile(t, string(dump)+testdump.Log("DEBUG SET-ACTIVE-EXPIRE 0")))
	return testserver.New(t, release, testserver.Options{Args: []string{"--dir", folder, "--appendonly", "yes", "--databases", "31"}})
}

// digest leaves out nothing for having expired, and deletes nothing.
func digest(t *testing.T, server *testserver.Server) any {
	if !strings.HasPrefix(server.Release, "valkey") {
		return do(t, server, "DEBUG", "DIGEST")
	}
	do(t, server, "CONFIG", "SET", "import-mode", "yes")
	do(t, server, "CLIENT", "IMPORT-SOURCE", "ON")
	defer do(t, server, "CONFIG", "SET", "import-mode", "no")
	defer do(t, server, "CLIENT", "IMPORT-SOURCE", "OFF")
	return do(t, server, "DEBUG", "DIGEST")
}

func TestRandomWritesReplayToTheServersDigest(t *testing.T) {
	for i, release := range releases {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			server, random := startLogging(t, release), rand.New(rand.NewPCG(1, uint64(i)))
			_, _ = server.Do("FUNCTION", "LOAD", library("bump")) // Redis 6.2 has none
			for _, preamble := range []string{"", "yes", "no"} {
				if preamble != "" {
					rewrite(t, server, preamble)
				}
				moments := map[string]any{}
				for range 3 {
					writeRandomly(t, server, random)
					do(t, server, "DEBUG", "SET-ACTIVE-EXPIRE", 0)
					moments[logSize(t, server)] = digest(t, server)
					do(t, server, "DEBUG", "SET-ACTIVE-EXPIRE", 1)
					time.Sleep(110 * time.Millisecond)
				}
				time.Sleep(200 * time.Millisecond) // keys that were alive at each moment are now past their deadlines
				for position, want := range moments {
					loaded := load(t, release, mustReplay(t, release, server.Dir, "--until-position", position))
					require.Equal(t, want, digest(t, loaded), "preamble %q, position %s", preamble, position)
					loaded.Close()
				}
			}
			do(t, server, "DEBUG", "SET-ACTIVE-EXPIRE", 0)
			want := digest(t, server)
			_, err := server.Pipeline([][]any{{"MULTI"}, {"SET", "with the flush", 1}, {"FLUSHALL"}, {"EXEC"}, {"FLUSHALL"}, {"SET", "later", 1}})
			require.NoError(t, err)
			assert.Equal(t, want, digest(t, load(t, release, mustReplay(t, release, server.Dir, "--before-flush"))))
			assert.Equal(t, digest(t, server), digest(t, load(t, release, mustReplay(t, release, server.Dir))))
		})
	}
}

// contents lists a dump's keys with their deadlines, and those of their fields.
func contents(t *testing.T, dump []byte) (*parser.Info, []string) {
	var keys deadlines
	reader := parser.NewReader(bytes.NewReader(dump))
	for entry, err := reader.NextKey(); err == nil; entry, err = reader.NextKey() {
		keys.rows = append(keys.rows, fmt.Sprint(string(entry.Key), " ", entry.ExpiresMs))
		require.NoError(t, reader.ReadValue(&keys))
	}
	require.Equal(t, parser.ChecksumOK, reader.Info().Checksum)
	return reader.Info(), keys.rows
}

type deadlines struct {
	parser.NopVisitor
	rows []string
}

func (*deadlines) Table(int64) parser.Detail         { return parser.AllBytes }
func (*deadlines) Block(*parser.Block) parser.Detail { return parser.AllBytes }
func (d *deadlines) Element(e *parser.Element) {
	d.rows = append(d.rows, fmt.Sprint(".", string(e.Name.Bytes), " ", e.ExpiresMs))
}

func TestAMomentOfLongAgo(t *testing.T) {
	first := testdump.Log("#TS:1000000000", "SET a 1 PXAT 1000000060000", "HSET h f 1 g 1", "HPEXPIREAT h 1000000070000 FIELDS 2 f g")
	later := testdump.Log("#TS:1000000005", "INCR a", "HPERSIST h FIELDS 2 g absent", "MULTI", "SET b 1", "#TS:1000000006", "SET c 1", "EXEC", "#TS:1000000061", "DEL a")
	alive := []string{"a 1000000060000", "h 0", ".f 1000000070000", ".g 0"}
	for _, release := range []string{"redis-7.4.7", "redis-8.8.0", "valkey-9.1.0"} {
		snapshot := mustReplay(t, release, logFile(t, first))
		for _, log := range []string{first + later, string(snapshot) + later} {
			info, keys := contents(t, mustReplay(t, release, logFile(t, log), "--until", "2001-09-09 01:46:45 UTC"))
			assert.ElementsMatch(t, alive, keys, release)
			assert.EqualValues(t, 1000000005, info.SavedAt)
		}
	}
}

func TestCountersThatAreDueByToday(t *testing.T) {
	lasting := testdump.Log("#TS:1000000000", "HSET hits a 10 b 20", "HPEXPIREAT hits 1000000070000 FIELDS 1 a", "HINCRBY hits b 1")
	due := lasting + testdump.Log("HINCRBY hits a 1", "HINCRBY hits a 2", "HPERSIST hits FIELDS 1 a")
	for _, release := range []string{"redis-8.8.0", "valkey-9.1.0"} {
		loaded := load(t, release, mustReplay(t, release, logFile(t, due)))
		assert.Equal(t, "[13 21]", fmt.Sprintf("%s", do(t, loaded, "HMGET", "hits", "a", "b")), release)
	}
	assert.Equal(t, "21", fmt.Sprintf("%s", do(t, load(t, "redis-7.4.7", mustReplay(t, "redis-7.4.7", logFile(t, lasting))), "HGET", "hits", "b")))
	_, stderr, status := replay("redis-7.4.7", logFile(t, due))
	assert.Equal(t, 3, status)
	assert.Contains(t, stderr, "did so 2 times")
}

func TestACutLogEndsBeforeItsTransaction(t *testing.T) {
	log := testdump.Log("SET a 1", "MULTI", "SET b 1", "SET c 1")
	dump, stderr, status := replay("redis-7.2.11", logFile(t, log[:len(log)-3]))
	require.Zero(t, status)
	assert.Contains(t, stderr, "cut short")
	_, keys := contents(t, dump)
	assert.Equal(t, []string{"a 0"}, keys)
}

func TestLibrariesAreKeptAndNotRun(t *testing.T) {
	for _, release := range releases[1:] {
		server := startLogging(t, release)
		do(t, server, "FUNCTION", "LOAD", library("restored"))
		payload := do(t, server, "FUNCTION", "DUMP")
		do(t, server, "FUNCTION", "FLUSH")
		do(t, server, "FUNCTION", "LOAD", library("deleted"))
		do(t, server, "FUNCTION", "LOAD", library("kept"))
		rewrite(t, server, "yes")
		do(t, server, "FUNCTION", "DELETE", "deleted")
		do(t, server, "FUNCTION", "LOAD", "REPLACE", library("kept")+" -- again")
		do(t, server, "FUNCTION", "RESTORE", payload)
		loaded := load(t, release, mustReplay(t, release, server.Dir))
		for _, name := range []string{"kept", "restored", "deleted"} {
			list := []any{"FUNCTION", "LIST", "LIBRARYNAME", name, "WITHCODE"}
			assert.Equal(t, do(t, server, list...), do(t, loaded, list...), name)
		}
		// A server that ran these would fail.
		broken := string(testdump.New().Function("#!lua name=a\nerror()").Bytes()) + testdump.Log("FUNCTION LOAD #!lua\tname=b\nerror()")
		info, _ := contents(t, mustReplay(t, release, logFile(t, broken)))
		assert.Equal(t, map[int64]int64{20: 2}, info.Libraries)
	}
}

func TestScriptsOfRedis6RunOnlyIfAllowed(t *testing.T) {
	const release = "redis-6.2.6"
	server := startLogging(t, release)
	do(t, server, "CONFIG", "SET", "lua-replicate-commands", "no")
	sha := do(t, server, "SCRIPT", "LOAD", "return redis.call('INCR', KEYS[1])")
	rewrite(t, server, "yes")
	do(t, server, "EVALSHA", sha, 1, "n")
	do(t, server, "EVALSHA", sha, 1, "n")
	_, stderr, status := replay(release, server.Dir)
	assert.Equal(t, 3, status)
	assert.Contains(t, stderr, "--allow-scripts")
	assert.Equal(t, digest(t, server), digest(t, load(t, release, mustReplay(t, release, server.Dir, "--allow-scripts"))))
}

func TestAModuleReplaysItsOwnCommands(t *testing.T) {
	const release, module = "redis-7.2.11", "/usr/lib/redis/modules/redisearch.so" // Debian's
	server := testserver.New(t, release, testserver.Options{Args: []string{"--appendonly", "yes", "--loadmodule", module}})
	do(t, server, "FT.SUGADD", "words", "hello", 1)
	rewrite(t, server, "yes")
	do(t, server, "FT.CREATE", "pages", "SCHEMA", "title", "TEXT")
	do(t, server, "FT.ADD", "pages", "page:1", 1, "FIELDS", "title", "good morning")
	queries := [][]any{{"FT.SUGGET", "words", "he"}, {"FT.SEARCH", "pages", "morning"}, {"DBSIZE"}}
	want, err := server.Pipeline(queries)
	require.NoError(t, err)
	do(t, server, "FLUSHALL")

	dump := logFile(t, string(mustReplay(t, release, server.Dir, "--before-flush", "--load-module", module)))
	got, err := testserver.New(t, release, testserver.Options{Dump: dump, Args: []string{"--loadmodule", module}}).Pipeline(queries)
	require.NoError(t, err)
	assert.Equal(t, want, got)

	for flag, want := range map[string]string{"--quiet": "lacks the module of the type trietype0", "--load-module=" + dump: "Can't load module", "--load-module=none.so": "no such file"} {
		_, stderr, status := replay(release, server.Dir, flag)
		assert.Equal(t, 3, status, flag)
		assert.Contains(t, stderr, want)
	}
}

func TestSaysWhatTheServerLacks(t *testing.T) {
	newer := string(mustReplay(t, "redis-8.8.0", logFile(t, testdump.Log("SET a 1"))))
	for _, test := range []struct{ release, log, want string }{
		{"redis-7.2.11", newer + testdump.Log("DEL a"), "needs Redis 8.8.0"},
		{"valkey-9.1.0", newer + testdump.Log("DEL a"), "needs Redis 8.8.0"},
		{"redis-6.2.6", testdump.Log("HGETDEL h FIELDS 1 f"), "lacks the command HGETDEL"},
		{"redis-8.8.0", testdump.Log("JSON.SET j $ 1"), "lacks the command JSON.SET"},
		{"redis-6.2.6", testdump.Log("FUNCTION LOAD #!lua\tname=a"), "no function libraries"},
		{"redis-6.2.6", testdump.Log("SET a secret", "LPUSH a secret"), "1 command with an error, first LPUSH"},
		{"redis-8.8.0", testdump.Log("SET a secret", "LPUSH a secret"), "1 command with an error, first LPUSH"},
		{"valkey-9.1.0", testdump.Log("SET a secret", "LPUSH a secret"), "with an error"},
	} {
		_, stderr, status := replay(test.release, logFile(t, test.log))
		assert.Equal(t, 3, status, test.want)
		assert.Contains(t, stderr, test.want)
		assert.NotContains(t, stderr, "secret")
	}
}
