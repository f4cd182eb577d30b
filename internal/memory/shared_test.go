//go:build shared

package memory

import (
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze/summary"
)

func TestTruthDumps(t *testing.T) {
	dumps, _ := filepath.Glob(shared + "truth/*.rdb")
	older, _ := filepath.Glob(shared + "releases/*.rdb")
	packaged, _ := filepath.Glob(shared + "releases/distro/*.rdb")
	require.Equal(t, []int{8, 7, 2}, []int{len(dumps), len(older), len(packaged)})
	for _, dump := range slices.Concat(dumps, older, packaged) {
		t.Run(filepath.Base(dump), func(t *testing.T) {
			target := seriesOf(t, filepath.Base(dump))
			answers, used := readAnswers(t, strings.TrimSuffix(dump, ".rdb")+".truth.tsv")
			sizes, restore := sizeDump(t, dump, summary.Sizing{Target: target})
			if slices.Contains(packaged, dump) {
				assert.InEpsilon(t, used, restore.OnSystemJemalloc, 0.005)
				sizes, restore = sizeDump(t, dump, summary.Sizing{Target: target, Allocator: summary.SystemJemalloc})
			}
			a := compare(t, sizes, answers)
			t.Logf("%v; restore %+.2f%%", a, 100*float64(restore.Bytes-used)/float64(used))
			leastClose, worst := 0.99, 0.06
			if strings.HasPrefix(target, "valkey") {
				leastClose, worst = 0.98, 0.12
			}
			assert.GreaterOrEqual(t, a.share(a.close), leastClose)
			assert.LessOrEqual(t, a.worst, worst)
			assert.InEpsilon(t, used, restore.Bytes, 0.005)
		})
	}
}

func TestCasesAsWritten(t *testing.T) {
	tables, _ := filepath.Glob(shared + "cases/*.truth.tsv")
	require.NotEmpty(t, tables)
	for _, table := range tables {
		t.Run(filepath.Base(table), func(t *testing.T) {
			answers, used := readAnswers(t, table)
			sizes, restore := sizeDump(t, strings.TrimSuffix(table, ".truth.tsv")+".rdb", summary.Sizing{})
			a := compare(t, sizes, answers)
			t.Logf("%v; restore %d for %d", a, restore.Bytes, used)
			assert.LessOrEqual(t, a.worst, 0.06)
			if used > 1<<20 { // below that, the server's own buffers show
				assert.InEpsilon(t, used, restore.Bytes, 0.01)
			}
		})
	}
}

// readAnswers reads a table of answers, and the growth of used_memory that it opens with.
func readAnswers(t testing.TB, path string) (answers map[keyID]answer, restore int64) {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	answers = map[keyID]answer{}
	var columns []string
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, "#") {
			_, _ = fmt.Sscanf(line, "# dataset_bytes=%d", &restore)
			continue
		}
		cells := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		if columns == nil {
			columns = cells
			continue
		}
		row := map[string]string{}
		for i, cell := range cells {
			row[columns[i]] = cell
		}
		db, errDB := strconv.Atoi(row["db"])
		name, errName := hex.DecodeString(row["key_hex"])
		memory, errMemory := strconv.ParseInt(row["memory"], 10, 64)
		require.NoError(t, errors.Join(errDB, errName, errMemory))
		answers[keyID{db, string(name)}] = answer{row["encoding"], memory}
	}
	return answers, restore
}
