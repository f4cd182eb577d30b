//go:build unix

package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/testdump"
)

// longDump is far more than a pipe holds, so a run that has taken it is well under way.
func longDump() []byte { return numbered(testdump.New(), "k", 2000, 200).Bytes() }

func assertAlone(t *testing.T, path string) {
	files, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	assert.Len(t, files, 1, "no temporary file is left")
}

func TestASignalLeavesTheEarlierOutputButNoEarlierMetrics(t *testing.T) {
	dump := longDump()
	for _, test := range []struct {
		signal        syscall.Signal
		command, file string
		gauge         string
	}{
		{syscall.SIGINT, "keys", "out.parquet", ""},
		{syscall.SIGTERM, "export", "out.resp", ""},
		{syscall.SIGHUP, "report", "out.json", ""},
		{syscall.SIGQUIT, "keys", "out.csv", ""},
		{syscall.SIGABRT, "keys", "out.jsonl", ""},
		{syscall.SIGTERM, "report", "out.prom", "rdblens_complete"},
		{syscall.SIGQUIT, "check", "out.prom", `rdblens_complete{command="check"}`},
		{syscall.SIGKILL, "report", "out.prom", "rdblens_complete"},
		{syscall.SIGKILL, "check", "out.prom", `rdblens_complete{command="check"}`},
	} {
		t.Run(fmt.Sprint(test.signal, " ", test.file), func(t *testing.T) {
			if signal.Ignored(test.signal) {
				t.Skip("the run would inherit that")
			}
			path := tempFile(t, test.file, []byte("earlier"))
			if test.gauge != "" {
				stdoutOf(t, fixtures.Path("lru.rdb"), "-o", path)
			}
			var stderr strings.Builder
			cmd := exec.Command("rdblens", test.command, "-", "-o", path)
			cmd.Stderr, cmd.Env = &stderr, append(os.Environ(), "GORACE=atexit_sleep_ms=0", "TMPDIR="+filepath.Dir(path))
			stdin, err := cmd.StdinPipe()
			require.NoError(t, err)
			require.NoError(t, cmd.Start())
			_, err = stdin.Write(dump[:len(dump)-100])
			require.NoError(t, err)
			require.NoError(t, cmd.Process.Signal(test.signal))
			require.Error(t, cmd.Wait())

			if test.signal != syscall.SIGKILL {
				assert.Equal(t, 128+int(test.signal), cmd.ProcessState.ExitCode())
			}
			assert.Empty(t, stderr.String())
			assertAlone(t, path)
			if left := string(contentsOf(t, path)); test.gauge == "" {
				assert.Equal(t, "earlier", left)
			} else {
				assert.Equal(t, map[string]int64{test.gauge: 0}, samplesOf(t, left))
			}
		})
	}
}

// A limit on the size of files fails a write as a full disk does.
func TestAFullDiskLeavesTheEarlierOutput(t *testing.T) {
	for name, command := range map[string]string{"out.parquet": "keys", "out.csv": "keys", "out.json": "report", "out.txt": "check", "out.prom": "report"} {
		path := tempFile(t, name, []byte("earlier"))
		cmd := exec.Command("sh", "-c", `ulimit -f 0; exec rdblens "$@"`, "sh", command, tempFile(t, "dump.rdb", longDump()), "-o", path)
		said, _ := cmd.CombinedOutput()
		assert.Equal(t, 3, cmd.ProcessState.ExitCode(), name)
		assert.Equal(t, 1, strings.Count(string(said), "cannot write"), string(said))
		assert.Equal(t, "earlier", string(contentsOf(t, path)), name)
		assertAlone(t, path)
	}
}

func TestAClosedPipe(t *testing.T) {
	reader, closed, err := os.Pipe()
	require.NoError(t, err)
	require.NoError(t, reader.Close())
	defer closed.Close()
	dump := tempFile(t, "dump.rdb", longDump())

	for _, command := range []string{"report", "keys", "export"} {
		var stderr strings.Builder
		cmd := exec.Command("rdblens", command, dump)
		cmd.Stdout, cmd.Stderr = closed, &stderr
		require.Error(t, cmd.Run())
		assert.Equal(t, 141, cmd.ProcessState.ExitCode(), command)
		assert.Empty(t, stderr.String(), command)
	}

	path := tempFile(t, "out.jsonl", nil)
	cmd := exec.Command("rdblens", "export", dump, "-o", path)
	cmd.Stderr = closed
	require.NoError(t, cmd.Run(), "remarks that nobody reads do not end the run")
	assert.NotEmpty(t, contentsOf(t, path))
	assertAlone(t, path)
}
