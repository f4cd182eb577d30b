//go:build servers

package export

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/internal/testserver"
)

type server struct {
	*testserver.Server
	t *testing.T
}

func start(t *testing.T, release, dump string, args ...string) server {
	return server{testserver.New(t, release, testserver.Options{Dump: dump, Args: args}), t}
}

func eachRelease(t *testing.T, releases []string, test func(*testing.T, string)) {
	for _, release := range releases {
		t.Run(release, func(t *testing.T) { test(t, release) })
	}
}

func (s server) do(args ...any) any {
	s.t.Helper()
	reply, err := s.Do(args...)
	require.NoError(s.t, err)
	return reply
}

// run takes commands whose words hold no spaces.
func (s server) run(commands ...string) {
	s.t.Helper()
	for _, command := range commands {
		var args []any
		for _, word := range strings.Fields(command) {
			args = append(args, word)
		}
		s.do(args...)
	}
}

// repeat runs Lua for each i from 1 to n.
func (s server) repeat(n int, lua string) {
	s.t.Helper()
	s.do("EVAL", fmt.Sprintf("local call = redis.call for i = 1, %d do %s end", n, lua), 0)
}

func (s server) save() string {
	path := filepath.Join(s.t.TempDir(), "saved.rdb")
	require.NoError(s.t, s.SaveTo(path))
	return path
}

// pipe loads commands as a user would, and returns what the client printed.
func (s server) pipe(commands []byte, args ...string) string {
	cli := s.CLI(append(args, "--pipe")...)
	cli.Stdin = bytes.NewReader(commands)
	out, _ := cli.CombinedOutput() // it fails if any command does, and says so
	return string(out)
}

func (s server) load(commands []byte) {
	s.t.Helper()
	require.Contains(s.t, s.pipe(commands), "errors: 0,")
}

// state returns the digest, and what that leaves out: deadlines, stream groups and array cursors.
func (s server) state() map[string]any {
	state := map[string]any{"digest": s.do("DEBUG", "DIGEST")}
	for db := range 16 {
		s.do("SELECT", db)
		for _, key := range s.do("KEYS", "*").([]any) {
			state[fmt.Sprint(db, " ", key)] = s.details(key)
		}
	}
	s.do("SELECT", 0)
	return state
}

func (s server) details(key any) []any {
	deadline, err := s.Do("PEXPIRETIME", key)
	if err != nil { // before Redis 7.0
		deadline = s.do("PTTL", key).(int64) > 0
	}
	switch s.do("TYPE", key) {
	case "stream":
		return []any{deadline, settable(s.do("XINFO", "STREAM", key, "FULL", "COUNT", 0))}
	case "array":
		return []any{deadline, s.do("ARNEXT", key), s.do("ARSCAN", key, 0, 1<<32)}
	case "hash":
		fields := s.do("HKEYS", key).([]any)
		slices.SortFunc(fields, func(a, b any) int { return strings.Compare(a.(string), b.(string)) })
		deadlines, _ := s.Do(append([]any{"HPEXPIRETIME", key, "FIELDS", len(fields)}, fields...)...) // not on every release
		return []any{deadline, deadlines}
	}
	return []any{deadline}
}

// settable blanks the parts of XINFO that no command can set.
func settable(reply any) any {
	items, _ := reply.([]any)
	for i, item := range items {
		switch item := item.(type) {
		case string:
			if slices.Contains([]string{"seen-time", "active-time", "radix-tree-keys", "radix-tree-nodes", "iids-added", "iids-duplicates"}, item) {
				items[i+1] = nil
			}
		default:
			settable(item)
		}
	}
	return reply
}

func requireSame(t *testing.T, want, got map[string]any) {
	t.Helper()
	for _, key := range slices.Sorted(maps.Keys(want)) {
		require.Equal(t, want[key], got[key], "%.100q", key)
	}
	require.Len(t, got, len(want))
}
