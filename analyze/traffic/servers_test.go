//go:build servers

package traffic

import (
	"bufio"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/internal/testserver"
)

// Calls whose keys depend on their options. Every other command is tried with plain arguments.
var movableCalls = []string{
	"XREAD COUNT 2 BLOCK 5 STREAMS a b c 0 0 0", "XREADGROUP GROUP streams streams NOACK STREAMS a b > >",
	"SORT a BY store LIMIT 0 1 GET store STORE b", "SORT a STORE b STORE c", "SORT_RO a BY w",
	"MIGRATE h 1 a 0 9 COPY", "MIGRATE h 1  0 9 AUTH2 u keys KEYS a b", "MIGRATE h 1  0 9 REPLACE KEYS a",
	"GEORADIUS a 0 0 1 km COUNT 1 STORE b", "GEORADIUSBYMEMBER a m 1 km STOREDIST b",
	"STRALGO LCS KEYS a b LEN", "EVAL s 0 a", "EVAL s 2 a b c", "MSETEX 2 a 1 b 2 EX 5",
	"ZUNIONSTORE a 2 b c WEIGHTS 1 2", "BLMPOP 0 2 a b LEFT", "SINTERCARD 2 a b LIMIT 1",
}

// plainCalls gives a command every number of arguments up to 12. A count of
// keys is 2 wherever it may stand, and the other arguments all differ.
func plainCalls(c *command) (calls []string) {
	words := strings.Fields(c.name)
	for len(words) <= 12 {
		word := fmt.Sprint("arg", len(words))
		for _, spec := range c.specs {
			if spec.counted && spec.begin+spec.countAt == len(words) {
				word = "2"
			}
		}
		words = append(words, word)
		calls = append(calls, strings.Join(words, " "))
	}
	return calls
}

func TestKeysEqualCommandGetkeys(t *testing.T) {
	for _, release := range []string{"redis-7.2.11", "redis-8.8.0", "valkey-9.1.0"} {
		t.Run(release, func(t *testing.T) {
			calls := movableCalls
			for _, c := range knownCommands().all {
				calls = append(calls, plainCalls(c)...)
			}
			assert.Greater(t, compareWithGetkeys(t, release, calls), 900)
		})
	}
	assert.Equal(t, 1, compareWithGetkeys(t, "redis-6.2.6", []string{"STRALGO LCS KEYS a b LEN"}))
}

func compareWithGetkeys(t *testing.T, release string, calls []string) (compared int) {
	server := testserver.New(t, release, testserver.Options{})
	for _, words := range calls {
		args := []any{"COMMAND", "GETKEYS"}
		for word := range strings.SplitSeq(words, " ") {
			args = append(args, word)
		}
		r := newCaptureReader(strings.NewReader(monitorLine(0, 0, words)))
		require.Equal(t, commandLine, r.next())
		got := []any{}
		for _, key := range keysOf(r) {
			got = append(got, strings.TrimPrefix(key, "<"))
		}
		switch want, err := server.Do(args...); {
		case err == nil:
			assert.Equal(t, want, got, words)
			compared++
		case strings.Contains(err.Error(), "has no key arguments"):
			assert.Empty(t, got, words)
		}
	}
	return compared
}

func TestRealCapture(t *testing.T) {
	var everyByte []byte
	for c := range 256 {
		everyByte = append(everyByte, byte(c))
	}
	for _, release := range testserver.Releases {
		t.Run(release, func(t *testing.T) {
			server := testserver.New(t, release, testserver.Options{})
			capture := monitor(t, server, [][]any{
				{"SET", everyByte, strings.Repeat("\"\n", 1<<20)},
				{"GET", everyByte},
				{"EVAL", "return redis.call('INCR', KEYS[1])", 1, "counter", "secret"},
				{"MULTI"}, {"INCR", "counter"}, {"EXEC"},
				{"PUBLISH", "channel", "secret"},
				{"SELECT", 3}, {"OBJECT", "ENCODING", "counter"},
			})
			result := resultOf(t, capture, Options{Top: 10})
			assert.Equal(t, Lines{Commands: 11, FirstUnreadable: []int64{}}, result.Lines)
			assert.Equal(t, []string{"0 " + string(everyByte) + " 2 1", "0 counter 2 0", "3 counter 1 1"}, keyRows(result))
			require.Len(t, result.Clients, 2)
			assert.Equal(t, "unix:"+server.Socket, string(result.Clients[0].Client))
			assert.Equal(t, "lua", string(result.Clients[1].Client))
		})
	}
}

// monitor returns what the release's own client prints while the commands and a last PING run.
func monitor(t *testing.T, server *testserver.Server, commands [][]any) string {
	cli := server.CLI("MONITOR")
	stdout, err := cli.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cli.Start())
	defer func() {
		_ = cli.Process.Kill()
		_ = cli.Wait()
	}()
	lines := bufio.NewReader(stdout)
	capture, err := lines.ReadString('\n')
	require.NoError(t, err)
	_, err = server.Pipeline(append(commands, []any{"PING"}))
	require.NoError(t, err)
	for !strings.HasSuffix(capture, "\"PING\"\n") {
		line, err := lines.ReadString('\n')
		require.NoError(t, err)
		capture += line
	}
	return capture
}
