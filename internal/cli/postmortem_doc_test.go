package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/fixtures"
)

func TestCommandsOfThePostmortemRun(t *testing.T) {
	page, dump := string(contentsOf(t, "../../docs/postmortem.md")), contentsOf(t, fixtures.Path("demo.rdb"))
	files := map[string][]byte{
		"demo.rdb": dump, "cut.rdb": dump[:400_000], "demo-monitor.txt": contentsOf(t, fixtures.Path("demo-monitor.txt")),
	}
	t.Chdir(t.TempDir())
	for name, data := range files {
		require.NoError(t, os.WriteFile(name, data, 0o600))
	}
	var statuses []int
	for line := range strings.Lines(page) {
		if args, isCommand := strings.CutPrefix(line, "    $ rdblens "); isCommand {
			statuses = append(statuses, rdblensWith(nil, strings.Fields(args)...).status)
		}
	}
	assert.Equal(t, []int{0, 0, 0, 0, 0, 3, 0}, statuses, "only the salvage fails")
}
