//go:build shared

package memory

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const shared = "../../../shared/"

func TestTruthDumps(t *testing.T) {
	dumps, _ := filepath.Glob(shared + "truth/*.rdb")
	require.Len(t, dumps, 8)
	for _, dump := range dumps {
		t.Run(filepath.Base(dump), func(t *testing.T) {
			target := seriesOf(t, filepath.Base(dump))
			answers, used := readAnswers(t, strings.TrimSuffix(dump, ".rdb")+".truth.tsv")
			sizes, restore := sizeDump(t, dump, Options{Target: target})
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
			sizes, restore := sizeDump(t, strings.TrimSuffix(table, ".truth.tsv")+".rdb", Options{})
			a := compare(t, sizes, answers)
			t.Logf("%v; restore %d for %d", a, restore.Bytes, used)
			assert.LessOrEqual(t, a.worst, 0.06)
			if used > 1<<20 { // below that, the server's own buffers show
				assert.InEpsilon(t, used, restore.Bytes, 0.01)
			}
		})
	}
}
