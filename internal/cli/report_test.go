package cli_test

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/cli"
	"github.com/rdblens/rdblens/internal/testdump"
)

type ran struct {
	status         int
	stdout, stderr string
}

func rdblensWith(stdin []byte, args ...string) ran {
	var stdout, stderr strings.Builder
	status := cli.Run(args, bytes.NewReader(stdin), &stdout, &stderr)
	return ran{status, stdout.String(), stderr.String()}
}

// stdoutOf runs a command that must succeed.
func stdoutOf(t *testing.T, args ...string) string {
	result := rdblensWith(nil, args...)
	require.Zero(t, result.status, result.stderr)
	return result.stdout
}

func contentsOf(t *testing.T, path string) []byte {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func tempFile(t *testing.T, name string, data []byte) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

type keyRow struct {
	DB                  int
	Key, Type, Encoding string
	KeyHex              string `json:"key_hex"`
	Elements, Memory    int64
	ExpiresMs           int64 `json:"expires_ms"`
}

func keyRows(t *testing.T, args ...string) (rows []keyRow) {
	for line := range strings.Lines(stdoutOf(t, append([]string{"keys", "-f", "jsonl"}, args...)...)) {
		var row keyRow
		require.NoError(t, json.Unmarshal([]byte(line), &row))
		if row.KeyHex != "" {
			name, err := hex.DecodeString(row.KeyHex)
			require.NoError(t, err)
			row.Key = string(name)
		}
		rows = append(rows, row)
	}
	return rows
}

func TestTextFitsAndStaysText(t *testing.T) {
	t.Chdir(fixtures.Path("."))
	for _, name := range []string{"demo.rdb", "odd-keys.rdb", "lru.rdb", "cluster", "types/redis-8.8.0.rdb"} {
		for line := range strings.Lines(stdoutOf(t, name, "--all", "--max-key-memory", "1")) {
			line = strings.TrimSuffix(line, "\n")
			require.True(t, utf8.ValidString(line) && !strings.ContainsFunc(line, unicode.IsControl), "%q", line)
			if !strings.HasPrefix(strings.TrimSpace(line), "rdblens ") { // commands are never wrapped
				require.LessOrEqual(t, uniseg.StringWidth(line), 100, line)
			}
		}
	}
}

func TestJSONHasNoNullAndIgnoresThreads(t *testing.T) {
	empty := tempFile(t, "empty.rdb", testdump.New().Bytes())
	for _, input := range []string{fixtures.Path("demo.rdb"), fixtures.Path("cluster"), empty} {
		one := stdoutOf(t, input, "-f", "json", "--threads", "1")
		assert.Equal(t, one, stdoutOf(t, input, "-f", "json", "--threads", "5"))
		assert.True(t, json.Valid([]byte(one)))
		assert.NotRegexp(t, `": ?null`, one)
	}
}

func TestFilters(t *testing.T) {
	const name = "types/redis-7.2.11.rdb"
	for flags, passes := range map[string]func(fixtures.Key) bool{
		"--db 3":                           func(k fixtures.Key) bool { return k.DB == 3 },
		"--type hash --type ZSET":          func(k fixtures.Key) bool { return k.Type == "hash" || k.Type == "zset" },
		"--type list,set --min-elements 4": func(k fixtures.Key) bool { return (k.Type == "list" || k.Type == "set") && k.Elements >= 4 },
		"--type string --min-memory 0.1k":  func(k fixtures.Key) bool { return k.Type == "string" && k.Memory >= 100 },
		"--ttl none":                       func(k fixtures.Key) bool { return k.ExpiresMS == 0 },
		"--ttl live":                       func(k fixtures.Key) bool { return k.ExpiresMS != 0 },
		"--match s* --match h* --exclude stream*": func(k fixtures.Key) bool {
			return strings.ContainsAny(k.Name[:1], "sh") && !strings.HasPrefix(k.Name, "stream")
		},
		"--regex ^[0-9]+$": func(k fixtures.Key) bool { return strings.Trim(k.Name, "0123456789") == "" },
	} {
		var got, want []string
		for _, key := range fixtures.Answers(name).Keys {
			if passes(key) {
				want = append(want, key.Name)
			}
		}
		args := append(strings.Fields(flags), fixtures.Path(name))
		for _, row := range keyRows(t, args...) {
			got = append(got, row.Key)
		}
		require.NotEmpty(t, want, flags)
		assert.ElementsMatch(t, want, got, flags)

		var report struct{ Totals struct{ Keys int } }
		require.NoError(t, json.Unmarshal([]byte(stdoutOf(t, append(args, "-f", "json")...)), &report))
		assert.Equal(t, len(want), report.Totals.Keys, flags)
	}
	dump := tempFile(t, "dump.rdb", testdump.New().TTL(-1).String("gone", 1).TTL(1).String("live", 1).String("lasting", 1).Bytes())
	rows := keyRows(t, dump, "--ttl", "expired")
	require.Len(t, rows, 1)
	assert.Equal(t, "gone", rows[0].Key)
}

func TestOddNamesSurviveEveryRowFormat(t *testing.T) {
	path := fixtures.Path("odd-keys.rdb")
	var want, fromJSON, fromCSV []string
	for _, key := range fixtures.Answers("odd-keys.rdb").Keys {
		want = append(want, key.Name)
	}
	for _, row := range keyRows(t, path) {
		fromJSON = append(fromJSON, row.Key)
	}
	records, err := csv.NewReader(strings.NewReader(stdoutOf(t, "keys", "-f", "csv", path))).ReadAll()
	require.NoError(t, err)
	for _, record := range records[1:] {
		assert.NotRegexp(t, `^\s*[=+@-]|[\x00-\x1f]`, record[1])
		if name, _ := hex.DecodeString(record[2]); len(name) > 0 {
			record[1] = string(name)
		}
		fromCSV = append(fromCSV, record[1])
	}
	assert.ElementsMatch(t, want, fromJSON)
	assert.ElementsMatch(t, want, fromCSV)
	table := stdoutOf(t, "keys", path)
	assert.Equal(t, len(want)+1, strings.Count(table, "\n"))
	assert.NotRegexp(t, `[\x00-\x09\x0b-\x1f]`, table)
}

func TestAPipeEqualsTheFile(t *testing.T) {
	path := fixtures.Path("demo.rdb")
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	_, err := zip.Write(contentsOf(t, path))
	require.NoError(t, err)
	require.NoError(t, zip.Close())
	assert.Equal(t, ran{0, stdoutOf(t, "keys", path), ""}, rdblensWith(packed.Bytes(), "keys", "-"))

	// The dump inside is whole, but its archive is not.
	for _, command := range []string{"keys", "report"} {
		cut := rdblensWith(packed.Bytes()[:packed.Len()-2], command, "-")
		assert.Equal(t, 3, cut.status)
		assert.Contains(t, cut.stdout, "INCOMPLETE")
	}
}

func TestAPartialResultNeverLooksWhole(t *testing.T) {
	dump := contentsOf(t, fixtures.Path("demo.rdb"))
	cut, out := tempFile(t, "cut.rdb", dump[:len(dump)/2]), tempFile(t, "report.json", []byte("yesterday"))

	result := rdblensWith(nil, cut)
	assert.Equal(t, 3, result.status)
	assert.True(t, strings.HasPrefix(result.stdout, "INCOMPLETE"))
	assert.Regexp(t, `cut.rdb: cut short.*at offset \d+.*last good key: \S+`, result.stderr)

	assert.Equal(t, 3, rdblensWith(nil, fixtures.Path("lru.rdb"), cut, "missing.rdb", "-o", out).status)
	assert.Equal(t, "yesterday", string(contentsOf(t, out)))
	var report struct {
		Complete bool
		Sources  []struct{ Keys int }
	}
	require.NoError(t, json.Unmarshal(contentsOf(t, out+".partial"), &report))
	assert.False(t, report.Complete)
	require.Len(t, report.Sources, 3)
	assert.Equal(t, len(fixtures.Answers("lru.rdb").Keys), report.Sources[0].Keys)
	assert.Equal(t, 3, rdblensWith(nil, out+".partial").status, "a partial report stays partial")

	stdoutOf(t, fixtures.Path("lru.rdb"), "-o", out)
	assert.NoFileExists(t, out+".partial")
	assert.Contains(t, string(contentsOf(t, out)), `"complete": true`)
}

func TestFailures(t *testing.T) {
	dump := tempFile(t, "dump.rdb", contentsOf(t, fixtures.Path("lru.rdb")))
	saved := filepath.Join(t.TempDir(), "saved.json")
	stdoutOf(t, dump, "-o", saved)
	for _, test := range []struct {
		args    []string
		status  int
		message string
	}{
		{[]string{dump, "--type", "hsah"}, 2, "none of string"},
		{[]string{dump, "--min-memory", "1zb"}, 2, "not a size"},
		{[]string{dump, "-o", "out.parquet"}, 2, "asks for parquet"},
		{[]string{dump, "-f", "json", "-o", dump}, 2, "is also an input"},
		{[]string{filepath.Dir(dump), "-f", "json", "-o", dump}, 2, "is also an input"},
		{[]string{"-", "-"}, 2, "only once"},
		{[]string{"keys", saved}, 2, "needs the dump"},
		{[]string{saved, "--match", "a*"}, 2, "give the dump instead"},
		{[]string{saved, "--top", "101"}, 2, "give the dump instead"},
		{[]string{tempFile(t, "old.rdb", []byte("REDIS0003\x00\x01k\x01v\xff")), "--ttl", "live"}, 2, "does not record when"},
		{[]string{t.TempDir()}, 3, "no dump found"},
		{[]string{"-"}, 3, "the input is empty"},
		{[]string{dump, "-o", filepath.Join(dump, "no", "folder.txt")}, 3, "folder.txt"},
	} {
		result := rdblensWith(nil, test.args...)
		assert.Equal(t, test.status, result.status, test.args)
		assert.Contains(t, result.stderr, test.message, test.args)
		assert.Empty(t, result.stdout, test.args)
	}
	assert.Equal(t, contentsOf(t, fixtures.Path("lru.rdb")), contentsOf(t, dump))
}

// The parser gives up while the decoder is still being read ahead, and must not share it with the drain.
func TestDamageEarlyInALongCompressedDump(t *testing.T) {
	dump := testdump.New().String("good", 1).String("bad", 1).String("long", 20<<20).Bytes()
	dump[bytes.Index(dump, []byte("bad"))-2] = 99
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	_, err := zip.Write(dump)
	require.NoError(t, errors.Join(err, zip.Close()))
	for _, command := range []string{"report", "keys"} {
		result := rdblensWith(packed.Bytes(), command, "-", "--threads", "2")
		assert.Equal(t, 3, result.status)
		assert.Regexp(t, `^rdblens: -: corrupt: no record type 99 .*last good key: good\n$`, result.stderr)
	}
}
