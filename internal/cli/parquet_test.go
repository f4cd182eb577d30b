package cli_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/testdump"
)

func openParquet(data []byte) (*parquet.File, error) {
	return parquet.OpenFile(bytes.NewReader(data), int64(len(data)))
}

// parquetRows returns the cells that are not null, as JSON would decode them.
func parquetRows(t *testing.T, data []byte) (rows []map[string]any) {
	file, err := openParquet(data)
	require.NoError(t, err)
	reader, fields := parquet.NewReader(file), file.Schema().Fields()
	for next := make([]parquet.Row, 1); ; {
		if n, err := reader.ReadRows(next); n == 0 {
			require.True(t, errors.Is(err, io.EOF), err)
			return rows
		}
		row := map[string]any{}
		for _, cell := range next[0] {
			switch name := fields[cell.Column()].Name(); {
			case cell.IsNull():
			case cell.Kind() == parquet.ByteArray:
				row[name] = string(cell.ByteArray())
			case cell.Kind() == parquet.Int64:
				row[name] = float64(cell.Int64())
			case cell.Boolean():
				row[name] = true
			}
		}
		rows = append(rows, row)
	}
}

func TestParquetHoldsWhatJSONLinesDo(t *testing.T) {
	args := []string{"keys"}
	for _, name := range []string{"demo.rdb", "odd-keys.rdb", "lru.rdb", "types/valkey-9.1.0.rdb"} {
		args = append(args, fixtures.Path(name))
	}
	rows := parquetRows(t, []byte(stdoutOf(t, append(args, "-f", "parquet", "--pattern", "cache:*")...)))
	patterns := map[any]int{}
	for line := range strings.Lines(stdoutOf(t, append(args, "-f", "jsonl")...)) {
		var want map[string]any
		require.NoError(t, json.Unmarshal([]byte(line), &want))
		if digits, escaped := want["key_hex"].(string); escaped {
			name, err := hex.DecodeString(digits)
			require.NoError(t, err)
			want["key"] = string(name)
			delete(want, "key_hex")
		}
		patterns[rows[0]["pattern"]]++
		want["pattern"], want["saved_at"] = rows[0]["pattern"], rows[0]["saved_at"]
		require.Equal(t, want, rows[0])
		rows = rows[1:]
	}
	assert.Empty(t, rows)
	assert.GreaterOrEqual(t, patterns["cache:*"], 1500)
	assert.Positive(t, patterns["login:*"])
}

func TestParquetIgnoresThreadsAndBoundsItsRowGroups(t *testing.T) {
	long := strings.Repeat("x", 100_000)
	dump := tempFile(t, "dump.rdb", numbered(numbered(testdump.New(), "k", 270_000, 1), long, 200, 1).Bytes())
	data := stdoutOf(t, "keys", dump, "-f", "parquet", "--threads", "1")
	require.True(t, data == stdoutOf(t, "keys", dump, "-f", "parquet", "--threads", "4"))
	file, err := openParquet([]byte(data))
	require.NoError(t, err)
	assert.EqualValues(t, 270_200, file.NumRows())
	assert.Len(t, file.RowGroups(), 4)
	assert.Zero(t, file.Metadata().RowGroups[0].Columns[3].ColumnIndexOffset, "Spark would trust the empty bounds of the names")
}

func TestParquetOfNoKeys(t *testing.T) {
	assert.Empty(t, parquetRows(t, []byte(stdoutOf(t, "keys", fixtures.Path("demo.rdb"), "-f", "parquet", "--match", "nothing"))))
}

func TestPartialParquetCannotPassAsWhole(t *testing.T) {
	dump := contentsOf(t, fixtures.Path("demo.rdb"))
	dump[len(dump)-1]++
	piped := rdblensWith(dump, "keys", "-", "-f", "parquet")
	assert.Equal(t, 3, piped.status)
	_, err := openParquet([]byte(piped.stdout))
	assert.Error(t, err)

	path := tempFile(t, "keys.parquet", []byte("earlier"))
	assert.Equal(t, 3, rdblensWith(dump, "keys", "-", "-o", path).status)
	assert.Equal(t, "earlier", string(contentsOf(t, path)))
	file, err := openParquet(contentsOf(t, filepath.Join(filepath.Dir(path), "_keys.parquet.partial")))
	require.NoError(t, err)
	assert.EqualValues(t, len(fixtures.Answers("demo.rdb").Keys), file.NumRows())
	complete, _ := file.Lookup("rdblens.complete")
	assert.Equal(t, "false", complete)
}
