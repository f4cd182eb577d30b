package cli_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/resp"
)

func TestExportWritesAPrivateFileInTheFormatOfItsName(t *testing.T) {
	for name, start := range map[string]string{"a.jsonl": `{"db":0,"key":"chart:episodes"`, "a.resp": "*3\r\n$6\r\nSCRIPT", "a.rdb": "REDIS0014"} {
		path := filepath.Join(t.TempDir(), name)
		result := rdblensWith(contentsOf(t, fixtures.Path("demo.rdb")), "export", "-", "--match", "chart:episodes", "-o", path)
		assert.Equal(t, ran{stderr: "rdblens: exported 1 key\n"}, result)
		assert.True(t, strings.HasPrefix(string(contentsOf(t, path)), start), name)
		if info, err := os.Stat(path); assert.NoError(t, err) && runtime.GOOS != "windows" {
			assert.EqualValues(t, 0o600, info.Mode().Perm())
		}
	}
}

func TestExportAndSplitWriteNothingFromADamagedDump(t *testing.T) {
	whole := contentsOf(t, fixtures.Path("demo.rdb"))
	cut := whole[:len(whole)-4]
	for _, args := range [][]string{{"export", "-", "-f", "resp"}, {"split", "-", "chart:episodes", "--shards", "2"}} {
		result := rdblensWith(cut, args...)
		assert.Equal(t, 3, result.status)
		assert.Equal(t, string(resp.Failure("rdblens "+args[0]+" failed; see its message")), result.stdout)
		assert.Contains(t, result.stderr, "--salvage")

		path := filepath.Join(t.TempDir(), "out")
		assert.Equal(t, 3, rdblensWith(cut, append(args, "-o", path)...).status)
		assert.NoFileExists(t, path+".partial")

		result = rdblensWith(cut, append(args, "-o", path, "--salvage", "-q")...)
		assert.Equal(t, 3, result.status)
		assert.Contains(t, result.stderr, "no checksum vouches")
		assert.NoFileExists(t, path)
		assert.Greater(t, len(contentsOf(t, path+".partial")), len(rdblensWith(whole, args...).stdout))
		assert.Contains(t, string(contentsOf(t, path+".partial")), "ERR the dump was not whole")
	}
}

func TestExportAndSplitStatuses(t *testing.T) {
	demo := fixtures.Path("demo.rdb")
	report := tempFile(t, "report.json", []byte(stdoutOf(t, demo, "-f", "json")))
	for _, c := range []struct {
		status  int
		message string
		args    []string
	}{
		{2, "holds no values", []string{"export", report}},
		{2, "is also in", []string{"export", demo, fixtures.Path("demo-next.rdb"), "-f", "rdb"}},
		{3, "missing.rdb", []string{"export", demo, "missing.rdb"}},
	} {
		result := rdblensWith(nil, c.args...)
		assert.Equal(t, c.status, result.status, c.args)
		assert.Contains(t, result.stderr, c.message)
		assert.Equal(t, c.args[0] == "split", result.stdout != "")
	}
}

func TestSplitExplainsItself(t *testing.T) {
	result := rdblensWith(nil, "split", fixtures.Path("demo.rdb"), "chart:episodes", "--shards", "8")
	require.Zero(t, result.status)
	for _, part := range []string{"12,000 members", "in 8 keys", "crc32(member) % 8", " ago;", "UNLINK"} {
		assert.Contains(t, result.stderr, part)
	}
	assert.NotContains(t, result.stderr, "hash tag")

	for _, key := range fixtures.Answers("demo.rdb").Keys {
		if strings.HasPrefix(key.Name, "{studio}") {
			result = rdblensWith(nil, "split", fixtures.Path("demo.rdb"), key.Name, "--shards", "2", "-q")
			break
		}
	}
	assert.Contains(t, result.stderr, "the hash tag {studio} keeps every shard in slot")
}
