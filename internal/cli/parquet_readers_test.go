//go:build servers && unix

package cli_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/testdump"
)

func TestSparkPyarrowAndDuckDBFilterEveryColumn(t *testing.T) {
	cache, err := os.UserCacheDir()
	require.NoError(t, err)
	python := cmp.Or(os.Getenv("RDBLENS_PYTHON"), filepath.Join(cache, "rdblens/python"))
	require.DirExists(t, python, "run .ci/install")
	script, err := filepath.Abs("testdata/parquet_readers.py")
	require.NoError(t, err)
	query := tempFile(t, "query.py", []byte(fenced(t, "fleet.md", "python")[0]))

	// Several pages and row groups, some with only nulls, and names at both ends of the order of bytes.
	many := numbered(numbered(testdump.Undated(), "many", 40_000, 1), strings.Repeat("x", 100_000), 90, 1)
	many.String("", 1).TTL(60).String(strings.Repeat("\xff", 40), 1)
	dumps := []string{fixtures.Path("demo.rdb"), fixtures.Path("odd-keys.rdb"), fixtures.Path("lru.rdb"), tempFile(t, "many.rdb", many.Bytes())}
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("keys", 0o700))
	for host, dump := range dumps {
		stdoutOf(t, "keys", dump, "-o", fmt.Sprintf("keys/%d.parquet", host))
	}
	stdoutOf(t, "keys", dumps[0], "--match", "nothing", "-o", "keys/empty.parquet")

	t.Setenv("JAVA_HOME", filepath.Join(python, "lib/jvm"))
	t.Setenv("PATH", filepath.Join(python, "bin")+":"+os.Getenv("PATH"))
	t.Setenv("SPARK_LOCAL_IP", "127.0.0.1")
	lines := strings.Split(strings.TrimSpace(succeed(t, "", filepath.Join(python, "bin/python"), script, query)), "\n")

	type family struct {
		Pattern      string
		Keys, Memory int64
		WithoutTTL   int64 `json:"without_ttl"`
	}
	var spark []family
	var report struct{ Patterns []family }
	require.NoError(t, json.Unmarshal([]byte(lines[len(lines)-1]), &spark))
	require.NoError(t, json.Unmarshal([]byte(stdoutOf(t, dumps[0], "-f", "json")), &report))
	assert.Subset(t, spark, report.Patterns[:3])
}
