//go:build servers

package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBashCompletes(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "dump.rdb"), nil, 0o600))
	const try = `COMP_WORDS=(rdblens "$@"); COMP_CWORD=$#; _rdblens; echo -n "${COMPREPLY[*]}"`
	for words, want := range map[string]string{
		"d":               "diff dump.rdb",
		"keys --ty":       "--type",
		"keys -f p":       "parquet",
		"--ttl = n":       "none",
		"keys --ttl =":    "none live expired",
		"completion z":    "zsh",
		"keys dump.rdb d": "",
	} {
		bash := exec.CommandContext(t.Context(), "bash", append([]string{"-c", bashScript() + try, "bash"}, strings.Fields(words)...)...)
		bash.Dir = dir
		got, err := bash.Output()
		require.NoError(t, err)
		assert.Equal(t, want, string(got), words)
	}
}
