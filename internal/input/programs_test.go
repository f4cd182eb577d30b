//go:build servers

package input

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/testserver"
)

// shell returns the output of a command that runs beside the demo dump.
func shell(t *testing.T, command string) string {
	t.Helper()
	cmd := exec.Command("sh", "-c", command)
	cmd.Dir = fixtures.Path(".")
	out, err := cmd.Output()
	require.NoError(t, err)
	return string(out)
}

func TestWhatTheRealProgramsWrite(t *testing.T) {
	demo := fixtures.Read("demo.rdb")
	inParts := func(program string) string {
		return "head -c 9999 demo.rdb | " + program + "; tail -c +10000 demo.rdb | " + program
	}
	for _, command := range []string{
		"gzip -c demo.rdb", inParts("gzip"),
		"bzip2 -1 -c demo.rdb", inParts("bzip2"),
		"zstd -c demo.rdb", "zstd --long < demo.rdb", "pzstd -q -c demo.rdb", inParts("zstd"),
		"lz4 -c demo.rdb", "lz4 -B4 -BD -BX --content-size -c demo.rdb", "lz4 -l -c demo.rdb", inParts("lz4"),
		"tar --format=ustar -cf - demo.rdb", "tar --format=pax -czf - ./demo.rdb README.md",
		"xz -0 -c demo.rdb", "xz -0 -T2 --block-size=200000 -c demo.rdb", inParts("xz -0"), "zip -q - demo.rdb README.md | cat",
		"tar --format=v7 -czf - demo.rdb", "tar --label=nightly -czf - demo.rdb",
		"tar --format=gnu --sparse -cjf - demo.tsv demo.rdb",
	} {
		t.Run(command, func(t *testing.T) {
			wrapped := shell(t, command)
			o := readStdin(t, wrapped)
			require.Empty(t, o.failed)
			require.Len(t, o.content, 1)
			assert.True(t, o.content[names(o.content)[0]] == string(demo))

			for _, n := range []int{len(wrapped) / 2, len(wrapped) - 1} {
				if strings.HasPrefix(command, "tar --format=ustar") && n == len(wrapped)-1 {
					continue // only padding is lost
				}
				assert.ErrorIs(t, stdinFile(strings.NewReader(wrapped[:n])).Each(Options{}, ignore), errCut)
			}
		})
	}
}

func TestRefusalsOfRealFiles(t *testing.T) {
	for command, want := range map[string]string{
		"xz --lzma2=dict=192MiB,mf=hc3 -c README.md": "window over the limit",
		"xz -0 --format=lzma -c demo.rdb":            "lzma compression",
		"zstd --long=28 < demo.rdb":                  "window over the limit",
	} {
		assert.ErrorContains(t, readStdin(t, shell(t, command)).failed[Stdin], want)
	}
}

func TestRealAppendOnlyDirectory(t *testing.T) {
	for _, release := range []string{"redis-7.0.12", "redis-8.8.0", "valkey-9.1.0"} {
		server := testserver.New(t, release, testserver.Options{Args: []string{"--appendonly", "yes", "--appendfilename", "my log.aof"}})
		_, err := server.Pipeline([][]any{{"SET", "early", 1}, {"BGREWRITEAOF"}, {"SET", "late", 1}})
		require.NoError(t, err)
		require.Eventually(t, func() bool {
			return strings.Contains(server.Log(), "rewrite finished successfully") &&
				!fileExists(filepath.Join(server.Dir, "appendonlydir", "my log.aof.1.base.rdb"))
		}, time.Minute, 10*time.Millisecond)

		set, err := Find([]string{server.Dir}, nil)
		require.NoError(t, err)
		o := readAll(set, server.Dir+"/appendonlydir/")
		const base = "my log.aof.2.base.rdb"
		assert.Equal(t, []string{base}, names(o.content), release)
		assert.Contains(t, o.content[base], "early")
		assert.Equal(t, UnreadLaterWrites, o.streams[base].LaterWrites)
		assert.Contains(t, o.skipped["my log.aof.2.incr.aof"], "later writes")
	}
}

func fileExists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}
