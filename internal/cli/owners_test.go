package cli_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/internal/testdump"
)

func TestOwnersFromNamesStayText(t *testing.T) {
	dump, owners := filepath.Join(t.TempDir(), "dump.rdb"), filepath.Join(t.TempDir(), "owners")
	b := testdump.New().String("=1+1:x", 4000).String("<img src=x>:x", 3000).String("\x1b[2J\xff:x", 2000).String("plain", 1000)
	require.NoError(t, os.WriteFile(dump, b.Bytes(), 0o600))
	require.NoError(t, os.WriteFile(owners, []byte("*:x $1"), 0o600))
	with := func(args ...string) string { return stdoutOf(t, append(args, dump, "--owners", owners)...) }

	var listed []any
	for _, row := range parquetRows(t, []byte(with("keys", "-f", "parquet", "--sort", "memory"))) {
		listed = append(listed, row["owner"])
	}
	assert.Equal(t, []any{"=1+1", "<img src=x>", `\x1b[2J\xff`, "(unowned)"}, listed)

	assert.Contains(t, with("report", "-f", "csv", "--table", "owners"), "\n\"'=1+1\",3d312b31,1,")
	assert.Contains(t, with("keys", "-f", "csv"), ",\"'=1+1\"\n")
	page := with("report", "-f", "html")
	assert.Contains(t, page, `id="owner-table"`)
	assert.Contains(t, page, `id="unowned-table"`)
	assert.NotContains(t, page, "<img src=x>")
	for _, args := range [][]string{{"report"}, {"report", "-f", "prometheus"}, {"report", "-f", "html"}, {"keys"}, {"keys", "-f", "jsonl"}} {
		assert.NotContains(t, with(args...), "\x1b", args)
	}
	assert.Contains(t, with("keys", "--owner", `"\x1b[2J\xff"`, "-f", "jsonl"), `"elements":2000`)
}
