//go:build linux

package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/testdump"
)

// mockServer is a script that gives a version, and otherwise runs body in the private folder.
func mockServer(t *testing.T, version, body string) string {
	path := filepath.Join(t.TempDir(), "server")
	script := fmt.Sprintf("#!/bin/sh\n[ \"$1\" = --version ] && { echo Redis server v=%s; exit; }\n%s\n", version, body)
	require.NoError(t, os.WriteFile(path, []byte(script), 0o700))
	return path
}

func TestReplayPassesOnOnlyDataCommands(t *testing.T) {
	seen := filepath.Join(t.TempDir(), "seen")
	server := mockServer(t, "7.2.0", fmt.Sprintf("cp appendonly.aof %q; cp %q dump.rdb", seen, fixtures.Path("lru.rdb")))
	for _, command := range []string{
		"CONFIG SET dir x", "module load x", "REPLICAOF NO ONE", "SLAVEOF NO ONE", "DEBUG SLEEP 0", "MIGRATE", "SHUTDOWN", "SAVE", "ACL SETUSER x",
		"EVAL return 0", "EVALSHA x 0", "FCALL f 0", "FUNCTION KILL", "XGROUP HELP", "XGROUP|CREATE a b 0", "SET\x00 a 1", "secret",
	} {
		replayed := rdblensWith([]byte(testdump.Log("SET a 1", command, "SET b 1")), "replay", "-", "--server", server)
		assert.Equal(t, 3, replayed.status, command)
		assert.Contains(t, replayed.stderr, "at position 27 ", command)
		assert.NotContains(t, strings.ToLower(replayed.stderr), "secret")
		require.NoFileExists(t, seen, "%q started the server", command)
	}
	log := testdump.Log("#note", "select 2", "MULTI", "set a 1", "GET a", "PUBLISH c m", "SCRIPT LOAD x", "FUNCTION LOAD #!lua", "EXEC", "FLUSHDB", "DEBUG X")
	require.Zero(t, rdblensWith([]byte(log), "replay", "-", "--before-flush", "--server", server).status)
	assert.Equal(t, testdump.Log("SELECT 2", "SET a 1", "SAVE", "SHUTDOWN NOSAVE NOW"), string(contentsOf(t, seen)))
}

func TestReplaySaysWhatItNeeds(t *testing.T) {
	log, server := testdump.Log("#TS:1000", "SET a 1"), mockServer(t, "7.2.0", "kill -9 $$")
	for _, test := range []struct {
		log, flags, want string
		status           int
	}{
		{log, "--server " + mockServer(t, "6.0.16", ""), "needs Redis 6.2 or later", 3},
		{"", "", "no snapshot and no command", 3},
		{log, "", "too little memory", 3},
		{string(testdump.New().Aux("used-mem", "1125899906842624").Bytes()) + log, "--server " + mockServer(t, "7.2.0", ""), "which used 1.0 PiB", 3},
		{string(testdump.New().Bytes()), "", "it is a dump", 3},
		{log + "\x00", "", "--until-position 37 replays", 3},
		{log, "--until 999", "first timestamp is 1970", 2},
		{string(testdump.New().Bytes()) + testdump.Log(fmt.Sprint("#TS:", testdump.SavedAt), "DEL a"), "--until 999", "last rewritten", 2},
		{testdump.Log("SET a 1"), "--until 999", "no timestamps", 2},
		{log, "--until-position 38", "ends at position 37", 2},
		{log, "--before-flush", "no FLUSHALL", 2},
		{log + testdump.Log("RENAMED-FLUSH", "SET b 1"), "--before-flush", "at position 37 ", 3},
	} {
		replayed := rdblensWith([]byte(test.log), append([]string{"replay", "-", "--server", server}, strings.Fields(test.flags)...)...)
		assert.Equal(t, test.status, replayed.status, test.want)
		assert.Contains(t, replayed.stderr, test.want)
	}
}

func TestTrafficRulesOutNoFlushThatItCannotSee(t *testing.T) {
	for command, sure := range map[string]bool{"DEL a": true, "RENAMED-FLUSH": false, "EVAL redis.call('FLUSHALL') 0": false} {
		shown := rdblensWith([]byte(testdump.Log("SET a 1", command)), "traffic", "-").stdout
		assert.Equal(t, sure, strings.Contains(shown, "No flush, and no burst"), command)
		assert.Equal(t, !sure, strings.Contains(shown, "may hide one"), command)
	}
}

func TestReplayOfAnUnverifiedSnapshotStaysUnverified(t *testing.T) {
	server := mockServer(t, "7.2.0", fmt.Sprintf("cp %q dump.rdb", fixtures.Path("lru.rdb")))
	verified := string(testdump.New().String("a", 1).Bytes())
	for snapshot, want := range map[string]string{verified: "checksum ok", verified[:len(verified)-8] + strings.Repeat("\x00", 8): "checksum absent"} {
		dump := rdblensWith([]byte(snapshot+testdump.Log("SET b 1")), "replay", "-", "--server", server).stdout
		assert.Contains(t, rdblensWith([]byte(dump), "-").stdout, want)
	}
}

func TestReplayOverwritesNoPartOfItsLog(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS(fixtures.Path("appendonlydir"))))
	before := filesIn(t, folder)
	require.Contains(t, before, "appendonly.aof.manifest")
	server := mockServer(t, "7.2.0", fmt.Sprintf("cp %q dump.rdb", fixtures.Path("lru.rdb")))
	for name := range before {
		assert.Equal(t, 2, rdblensWith(nil, "replay", folder, "--server", server, "-f", "rdb", "-o", filepath.Join(folder, name)).status, name)
	}
	assert.Equal(t, before, filesIn(t, folder))
}

func TestReplayLeavesNothingBehind(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		temporary, note := t.TempDir(), filepath.Join(t.TempDir(), "pid")
		server := mockServer(t, "7.2.0", fmt.Sprintf("echo $$ >pid; mv pid %q; exec sleep 60", note))
		cmd := exec.Command("rdblens", "replay", fixtures.Path("appendonlydir"), "--server", server, "-o", filepath.Join(temporary, "out.rdb"))
		cmd.Env = append(os.Environ(), "TMPDIR="+temporary)
		require.NoError(t, cmd.Start())
		require.Eventually(t, func() bool { _, err := os.Stat(note); return err == nil }, 30*time.Second, 5*time.Millisecond)
		require.NoError(t, cmd.Process.Signal(signal))
		require.Error(t, cmd.Wait())
		running := filepath.Join("/proc", strings.TrimSpace(string(contentsOf(t, note))), "cwd") // which a zombie lacks
		require.Eventually(t, func() bool {
			_, gone := os.Readlink(running)
			left, err := os.ReadDir(temporary)
			return gone != nil && err == nil && len(left) == 0
		}, 30*time.Second, 5*time.Millisecond, signal)
	}
}
