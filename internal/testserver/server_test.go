//go:build servers

package testserver

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryReleaseSavesAndLoads(t *testing.T) {
	for _, release := range Releases {
		t.Run(release, func(t *testing.T) {
			dump := filepath.Join(t.TempDir(), "a.rdb")
			writer := New(t, release, Options{})
			_, err := writer.Do("RPUSH", "list", []byte("a\r\n\xff"), 7)
			require.NoError(t, err)
			require.NoError(t, writer.SaveTo(dump))
			require.NoError(t, exec.Command(CheckRDBPath(release), dump).Run())

			reader := New(t, release, Options{Dump: dump})
			replies, err := reader.Pipeline([][]any{{"LRANGE", "list", 0, -1}, {"GET", "none"}, {"DBSIZE"}})
			require.NoError(t, err)
			assert.Equal(t, []any{[]any{"a\r\n\xff", "7"}, nil, int64(1)}, replies)

			info, err := reader.Info()
			require.NoError(t, err)
			product, version, _ := strings.Cut(release, "-")
			assert.Equal(t, version, info[product+"_version"])

			pong, err := reader.CLI("PING").Output()
			require.NoError(t, err)
			assert.Equal(t, "PONG\n", string(pong))
		})
	}
}

func TestRefusedDumpIsAnError(t *testing.T) {
	dump := filepath.Join(t.TempDir(), "new.rdb")
	require.NoError(t, os.WriteFile(dump, []byte("REDIS0099\xff"), 0o600))
	_, err := Start("redis-7.2.11", Options{Dump: dump})
	require.ErrorIs(t, err, ErrRefused)
	assert.ErrorContains(t, err, "version 99")
}

func TestErrorReplyLeavesTheClientUsable(t *testing.T) {
	s := New(t, "redis-7.2.11", Options{})
	_, err := s.Do("NOSUCH")
	require.ErrorAs(t, err, new(Error))
	n, err := s.Int("INCR", "n")
	require.NoError(t, err)
	assert.Equal(t, int64(1), n)

	s.Close()
	assert.NoDirExists(t, s.Dir)
}
