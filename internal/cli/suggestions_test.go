package cli_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/testdump"
)

func TestEverySuggestedCommandRuns(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil || runtime.GOOS == "windows" {
		t.Skip("the commands are for a POSIX shell")
	}
	demo := contentsOf(t, fixtures.Path("demo.rdb"))
	t.Chdir(t.TempDir())
	odd := testdump.New().TTL(-5).Hash("expired", 6000).TTL(60).Hash("soon", 6000).Hash("-dash $(x) '\xff", 6001).DB(3).Hash("expired", 7000).Bytes()
	require.NoError(t, os.Mkdir("night", 0o755))
	for name, dump := range map[string][]byte{"at 02:00.rdb": demo, "-odd.rdb": odd, filepath.Join("night", "dump.rdb"): demo} {
		require.NoError(t, os.WriteFile(name, dump, 0o644))
	}
	require.NoError(t, exec.Command("tar", "-cf", "night.tar", "night").Run())

	for _, args := range [][]string{{"at 02:00.rdb"}, {"--", "-odd.rdb"}, {"night.tar"}, {"night", "--pattern", "log*"}, {"night", "./-odd.rdb"}} {
		var report struct {
			Findings []struct {
				Command string
				Parts   []struct{ Command string }
			}
		}
		require.NoError(t, json.Unmarshal([]byte(stdoutOf(t, append([]string{"report", "-f", "json"}, args...)...)), &report))
		commands := map[string]bool{}
		for _, f := range report.Findings {
			commands[f.Command] = true
			for _, part := range f.Parts {
				commands[part.Command] = true
			}
		}
		delete(commands, "")
		assert.GreaterOrEqual(t, len(commands), 3, args)
		for command := range commands {
			printed, err := exec.Command("bash", "-c", command).CombinedOutput()
			assert.NoError(t, err, "%s: %s", command, printed)
		}
	}
}
