//go:build unix

package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/internal/testdump"
)

func nightlyProcess(shell, state, input string) *exec.Cmd {
	cmd := exec.Command("sh", "-c", shell+` exec rdblens nightly "$0" --state "$1" --max-age=0`, input, state)
	cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	return cmd
}

func TestNightlyKilledWhileItReads(t *testing.T) {
	state, dump := stateAfter(t, 1), longDump()
	cmd := nightlyProcess("", state, "-")
	stdin, err := cmd.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	_, err = stdin.Write(dump[:len(dump)-100])
	require.NoError(t, err)
	require.NoError(t, cmd.Process.Kill())
	require.Error(t, cmd.Wait())
	assertNoResult(t, state)
	assertRemembers(t, state)
}

func TestNightlyKilledAtAnyMoment(t *testing.T) {
	const moments = 25
	state, start := stateAfter(t, 1), time.Now()
	require.NoError(t, nightlyProcess("", state, shopOn(t, 1, 100)).Run())
	whole := time.Since(start)
	for moment := range moments {
		night, before := 2+moment, filesIn(t, state)
		cmd := nightlyProcess("", state, shopOn(t, night, 100))
		require.NoError(t, cmd.Start())
		time.Sleep(whole * time.Duration(moment) / (moments - 5))
		_ = cmd.Process.Kill() // it may have ended
		_ = cmd.Wait()

		// Once anything has changed, the metrics are withdrawn or tonight's. The page follows them at once.
		after := filesIn(t, state)
		savedAt := samplesOf(t, after["rdblens.prom"])["rdblens_snapshot_timestamp_seconds"]
		if after["rdblens-history"] != before["rdblens-history"] || after["index.html"] != before["index.html"] {
			assert.Contains(t, []int64{0, int64(testdump.SavedAt + night*86400)}, savedAt)
			assert.Regexp(t, "<title>(No result|Backup of "+time.Unix(int64(testdump.SavedAt+night*86400), 0).UTC().Format(time.DateOnly)+")", after["index.html"][:1000])
		}
		assert.True(t, strings.HasSuffix(after["index.html"], "</html>\n"))
	}
	assertRemembers(t, state)
	stdoutOf(t, "trend", state+"/reports")
}

// A limit on the size of files stands in for the disk: first nothing fits, then only the metrics, then all but the report or page.
func TestNightlyOnAFullDisk(t *testing.T) {
	for _, blocks := range []int{0, 2, 40} {
		state := stateAfter(t, 1)
		out, err := nightlyProcess(fmt.Sprintf("ulimit -f %d;", blocks), state, shopOn(t, 1, 0)).CombinedOutput()
		assert.EqualError(t, err, "exit status 3")
		assert.Contains(t, string(out), "cannot write")
		assert.Contains(t, string(out), "order:* is gone", "a full disk hides no alarm")
		assertNoResult(t, state)
		assertRemembers(t, state)
	}
}
