package cli_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/keyname"
)

type inspected struct {
	keyRow
	Complete       bool
	LargestElement int64 `json:"largest_element"`
	Largest        []struct {
		Name  string
		Bytes int64
	}
}

func inspectJSON(t *testing.T, args ...string) (result inspected) {
	require.NoError(t, json.Unmarshal([]byte(stdoutOf(t, append([]string{"inspect", "-f", "json"}, args...)...)), &result))
	return result
}

func TestInspectAgreesWithKeys(t *testing.T) {
	dump := fixtures.Path("types/redis-8.8.0.rdb")
	for _, target := range [][]string{nil, {"--target", "valkey-9.1"}} {
		for _, row := range keyRows(t, append([]string{dump, "--db", "0"}, target...)...) {
			assert.Equal(t, row, inspectJSON(t, append([]string{dump, row.Key}, target...)...).keyRow)
			assert.NotContains(t, stdoutOf(t, "inspect", dump, row.Key, "--values"), "%!")
		}
	}
}

func TestInspectShowsValuesOnlyOnRequest(t *testing.T) {
	dump := contentsOf(t, fixtures.Path("demo.rdb"))
	plain := rdblensWith(dump, "inspect", "-", "show:1042:notes")
	assert.Regexp(t, `transcript +1.5 MiB`, plain.stdout)
	assert.NotContains(t, plain.stdout, "[music]")
	assert.Contains(t, rdblensWith(dump, "inspect", "-", "show:1042:notes", "--values").stdout, "[music]")
}

func TestInspectTakesNamesAsTheyArePrinted(t *testing.T) {
	for _, key := range fixtures.Answers("odd-keys.rdb").Keys {
		text := stdoutOf(t, "inspect", "--values", "--", fixtures.Path("odd-keys.rdb"), keyname.Display(key.Name))
		text = strings.ReplaceAll(text, "\n", " ")
		assert.Equal(t, keyname.Printable(text), text)
	}
}

func TestInspectExitStatus(t *testing.T) {
	whole := testdump.New().String("user:1", 5).DB(2).Hash("user:1", 3).Bytes()
	cut := whole[:len(whole)-1]

	twice := rdblensWith(whole, "inspect", "-", "user:1")
	assert.Zero(t, twice.status)
	assert.Contains(t, twice.stdout, "Not shown: 1 other key")
	assert.Contains(t, rdblensWith(whole, "inspect", "-", "user:1", "-f", "json").stderr, "db 0")
	assert.Contains(t, rdblensWith(whole, "inspect", "-", "user:1", "--db", "2").stdout, "hash")

	missing := rdblensWith(whole, "inspect", "-", "User:1")
	assert.Equal(t, 1, missing.status)
	assert.Contains(t, missing.stderr, "there is user:1 (hash, db 2)")
	assert.Equal(t, 3, rdblensWith(cut, "inspect", "-", "User:1").status)

	out := filepath.Join(t.TempDir(), "key.txt")
	assert.Equal(t, 3, rdblensWith(cut, "inspect", "-", "user:1", "-o", out).status)
	assert.NoFileExists(t, out)
	assert.True(t, strings.HasPrefix(string(contentsOf(t, strings.TrimSuffix(out, "txt")+"partial.txt")), "INCOMPLETE"))
}
