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
	const try = `source <(rdblens completion bash); COMP_LINE="rdblens $1"; COMP_POINT=${#COMP_LINE}; __start_rdblens; echo -n "${COMPREPLY[*]}"`
	for words, want := range map[string]string{
		"d":               "diff dump.rdb",
		"keys --ty":       "--type",
		"keys -f p":       "parquet",
		"--ttl=n":         "none",
		"keys --ttl ":     "none live expired",
		"completion z":    "zsh",
		"keys dump.rdb d": "",
	} {
		bash := exec.CommandContext(t.Context(), "bash", "-c", try, "bash", words)
		bash.Dir = dir
		got, err := bash.Output()
		require.NoError(t, err)
		assert.Equal(t, want, string(got), words)
	}
}

func TestFishCompletes(t *testing.T) {
	for line, want := range map[string]string{"tre": "trend", "keys --ty": "--type", "keys --format p": "parquet", "--ttl n": "none"} {
		fish := exec.CommandContext(t.Context(), "fish", "--no-config", "-c", "rdblens completion fish | source; complete -C $argv[1]", "rdblens "+line)
		fish.Dir = t.TempDir()
		got, err := fish.Output()
		require.NoError(t, err)
		first, _, _ := strings.Cut(strings.TrimSpace(string(got)), "\t")
		assert.Equal(t, want, first, line)
	}
}

// zsh completes only in its line editor, so this types into one and has the line printed.
func TestZshCompletes(t *testing.T) {
	const try = `zmodload zsh/zpty; zpty shell zsh -f -i
zpty -w shell 'fpath=($PWD $fpath); autoload compinit; compinit -u -D; rdblens() { [[ $1 == __complete ]] && { command rdblens "$@"; return }; echo "got<$*>"; exit }; echo "rea"dy'
zpty -r shell text '*ready*'; zpty -w shell "rdblens $1"$'\t'; zpty -r shell text '*got<[a-z-]*>*'; echo $text`
	dir := t.TempDir()
	script, err := exec.CommandContext(t.Context(), "rdblens", "completion", "zsh").Output()
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "_rdblens"), script, 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "dump.rdb"), nil, 0o600))
	for line, want := range map[string]string{"tre": "trend", "keys --ty": "keys --type", "keys -f p": "keys -f parquet", "keys du": "keys dump.rdb"} {
		zsh := exec.CommandContext(t.Context(), "zsh", "-f", "-c", try, "zsh", line)
		zsh.Dir = dir
		got, err := zsh.Output()
		require.NoError(t, err)
		assert.Contains(t, string(got), "got<"+want+">", line)
	}
}
