//go:build servers

package export

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/internal/rdbwrite"
	"github.com/rdblens/rdblens/internal/resp"
	"github.com/rdblens/rdblens/internal/testserver"
)

const success = "errors: 0,"

var newestReleases = []string{"redis-8.8.0", "valkey-9.1.0"}

// pipeCut is pipe for input that may end inside a command. The client would wait
// seconds for an answer, so it talks through a socket that closes after its ECHO.
func (s server) pipeCut(listener net.Listener, commands []byte) string {
	const echoSize = len("\r\n*2\r\n$4\r\nECHO\r\n$20\r\n") + 20 + 2
	var out bytes.Buffer
	cli := exec.Command(testserver.CLIPath(s.Release), "-s", listener.Addr().String(), "--pipe")
	cli.Stdin, cli.Stdout, cli.Stderr = bytes.NewReader(commands), &out, &out
	require.NoError(s.t, cli.Start())
	client, err := listener.Accept()
	require.NoError(s.t, err)
	upstream, err := net.Dial("unix", s.Socket)
	require.NoError(s.t, err)
	defer upstream.Close()
	_, _ = io.CopyN(upstream, client, int64(len(commands)+echoSize)) // the server hangs up on a protocol error
	_ = upstream.(*net.UnixConn).CloseWrite()
	defer client.Close()
	var replies bytes.Buffer
	_, _ = io.Copy(client, io.TeeReader(upstream, &replies))
	if !strings.Contains(replies.String(), "$20\r\n") { // or else the ECHO came back, and the client ends by itself
		require.NoError(s.t, client.Close())
	}
	_ = cli.Wait() // it says why it failed
	return out.String()
}

func TestACutAtAnyByteLeavesEachKeyWholeOrAsItWas(t *testing.T) {
	dump := saved(t, madeUp(redis72, stringKey("a", "a new string"), expiring(farMs)+stringKey("b", "2"),
		"\x01"+text("c")+"\x02"+text("first")+text(strings.Repeat("last", 12))))
	const state = `local s = {} for _, k in ipairs{'a', 'b', 'c'} do
		s[#s + 1] = (redis.call('DUMP', k) or '') .. redis.call('PEXPIRETIME', k) end return s`
	for _, replace := range []bool{false, true} {
		all := export(t, Options{Format: RESP, Load: resp.Options{Replace: replace}}, dump)
		eachRelease(t, newestReleases, func(t *testing.T, release string) {
			s := start(t, release, "")
			listener, err := net.Listen("unix", filepath.Join(s.Dir, "cut"))
			require.NoError(t, err)
			defer listener.Close()
			reset := func() []any {
				if s.run("FLUSHALL"); replace {
					s.run("MSET a old b old c old")
				}
				return s.do("EVAL", state, 0).([]any)
			}
			old := reset()
			require.Contains(t, s.pipeCut(listener, all), success)
			fresh := s.do("EVAL", state, 0).([]any)
			firstKey, closing := bytes.Index(all, []byte("EVALSHA"))-20, bytes.LastIndex(all, []byte("EVAL\r\n"))
			for cut := 1; cut < len(all); cut++ {
				if (cut < firstKey || cut > closing) && cut%97 != 0 { // within the text of a script
					continue
				}
				reset()
				out := s.pipeCut(listener, all[:cut])
				for i, got := range s.do("EVAL", state, 0).([]any) {
					require.Contains(t, []any{old[i], fresh[i]}, got, "cut at %d", cut)
				}
				if !bytes.HasSuffix(bytes.TrimRight(all[:cut], "\r\n"), []byte("end")) {
					require.NotContains(t, out, success, "cut at %d", cut)
				}
			}
		})
	}
}

func TestDeadlinesThatPassedSinceTheDump(t *testing.T) {
	const passed, fields = 4_600_000, 2000 // an hour after the save
	hash := func(name string, last uint64) string {
		record := "\x16" + text(name) + string(rdbwrite.AppendLength(nil, fields+2))
		for i := range fields {
			record += text(fmt.Sprint(i)) + text("v") + word(passed)
		}
		return record + text("dead at the save") + text("v") + word(1) + text("last") + text("v") + word(last)
	}
	list := "\x01" + text("list") + string(rdbwrite.AppendLength(nil, fields)) + strings.Repeat(text("v"), fields)
	dump := saved(t, madeUp("VALKEY080", expiring(passed)+stringKey("string", ""), expiring(passed)+list,
		hash("gone", passed), hash("part", farMs)))
	eachRelease(t, newestReleases, func(t *testing.T, release string) {
		s := start(t, release, "")
		out := s.pipe(export(t, Options{Format: RESP}, dump))
		assert.Regexp(t, "deadline has passed: 3 .*--deadlines.*have passed: 1 ", out)
		assert.Equal(t, []any{"part"}, s.do("KEYS", "*"))
		assert.Equal(t, []any{"last"}, s.do("HKEYS", "part"))
		s.run("FLUSHALL")
		s.load(export(t, Options{Format: RESP, Load: resp.Options{SkipExpired: true}}, dump))

		s.run("MSET string live list live gone live part live", "SET list:shard:0 live")
		live, replace := s.state(), Options{Format: RESP, Load: resp.Options{Replace: true}}
		assert.Contains(t, s.pipe(export(t, replace, dump)), "deadline has passed: 4 ")
		_, shards := split(t, dump, "list", 3, replace)
		assert.Contains(t, s.pipe(shards), "--deadlines")
		requireSame(t, live, s.state())

		for mode, left := range map[Deadlines]float64{Shift: 3600, Drop: -1} {
			replace.Deadlines = mode
			s.load(export(t, replace, dump))
			_, shards = split(t, dump, "list", 3, replace)
			s.load(shards)
			for _, key := range []string{"string", "list", "list:shard:2"} {
				assert.InEpsilon(t, left, s.do("TTL", key), 0.05, mode)
			}
			assert.InEpsilon(t, left, s.do("HTTL", "gone", "FIELDS", 1, "7").([]any)[0], 0.05, mode)
			assert.EqualValues(t, fields+1, s.do("HLEN", "gone"))

			plain := saved(t, madeUp(redis72, stringKey("a", ""), expiring(passed)+list, stringKey("b", "")))
			restored := start(t, release, saved(t, export(t, Options{Format: RDB, Deadlines: mode, Now: time.Now()}, plain)))
			assert.InEpsilon(t, left, restored.do("TTL", "list"), 0.05, mode)
			assert.EqualValues(t, 3, restored.do("DBSIZE"))
		}
	})
	older := start(t, "redis-7.2.11", "")
	assert.Contains(t, older.pipe(export(t, Options{Format: RESP}, dump)), "part was not loaded")
	assert.Empty(t, older.do("KEYS", "*"))
}

func TestKeysGoOnlyToTheDatabaseMeant(t *testing.T) {
	eachRelease(t, append(newestReleases, "redis-6.2.6"), func(t *testing.T, release string) {
		s := start(t, release, "")
		wide := []any{"XADD", "wide", "1-1"}
		for i := range resp.MostArguments {
			wide = append(wide, i, "v")
		}
		s.do(wide...)
		s.run("SET a 1")
		dump, five := s.save(), 5
		for _, c := range []struct {
			toDB         *int
			client, want string
		}{{nil, "5", ""}, {&five, "3", ""}, {&five, "5", "db5:keys=2"}, {&five, "0", "db5:keys=2"}} {
			s.run("FLUSHALL")
			out := s.pipe(export(t, Options{Format: RESP, ToDB: c.toDB}, dump), "-n", c.client)
			keyspace := s.do("INFO", "keyspace").(string)
			if c.want == "" {
				assert.Regexp(t, "another database: 2 .*--to-db", out)
				assert.NotContains(t, keyspace, "keys=")
			} else {
				assert.Contains(t, out, success)
				assert.Regexp(t, `^# Keyspace\s+`+c.want+`\S*\s*$`, keyspace)
			}
		}
	})
}

func TestASplitLoadsWholeOrNotAtAll(t *testing.T) {
	eachRelease(t, mainReleases, func(t *testing.T, release string) {
		s := start(t, release, "")
		s.repeat(3000, "call('HSET', 'h', i, i)")
		dump := s.save()
		in := func(shards int, replace bool) []byte {
			_, out := split(t, dump, "h", shards, Options{Load: resp.Options{Replace: replace}})
			return out
		}
		s.load(in(4, false))
		before := s.state()
		for _, shards := range []int{2, 8} {
			assert.Contains(t, s.pipe(in(shards, false)), "a key that exists: 1 ")
			requireSame(t, before, s.state())
		}
		_, raw := commands(t, in(2, true))
		for lost := 2; lost < len(raw)-2; lost++ {
			assert.NotContains(t, s.pipe(append(bytes.Join(raw[:lost], nil), bytes.Join(raw[lost+1:], nil)...)), success)
			for _, key := range s.do("KEYS", "rdblens:*").([]any) {
				s.do("DEL", key)
			}
			requireSame(t, before, s.state())
		}
		s.load(in(2, true))
		assert.ElementsMatch(t, []any{"h", "h:shard:0", "h:shard:1"}, s.do("KEYS", "*"))
		assert.EqualValues(t, 3000, s.do("HLEN", "h:shard:0").(int64)+s.do("HLEN", "h:shard:1").(int64))
	})
}

func TestEvictionFailsTheLoad(t *testing.T) {
	var records []string
	for i := range 100 {
		records = append(records, stringKey(fmt.Sprint(i), strings.Repeat("x", 100_000)))
	}
	s := start(t, "redis-8.8.0", "", "--maxmemory", "6mb", "--maxmemory-policy", "allkeys-lru")
	assert.Contains(t, s.pipe(export(t, Options{Format: RESP}, saved(t, madeUp(redis72, records...)))), "evicted keys")
}
