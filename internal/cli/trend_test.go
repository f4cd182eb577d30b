package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/testdump"
)

// growingDump has ten more keys each day.
func growingDump(day int) []byte {
	b := testdump.New().Aux("ctime", fmt.Sprint(testdump.SavedAt+day*86400))
	for i := range 100 + 10*day {
		b.String(fmt.Sprint("event:", 1000+i), 4000)
	}
	return b.Bytes()
}

func TestTrendOfDumpsAndReports(t *testing.T) {
	dumps, reports := t.TempDir(), t.TempDir()
	for day := range 6 {
		dump := filepath.Join(dumps, fmt.Sprintf("%d.rdb", 9-day))
		require.NoError(t, os.WriteFile(dump, growingDump(day), 0o600))
		stdoutOf(t, dump, "-o", filepath.Join(reports, fmt.Sprintf("%d.json", day)))
	}
	want := stdoutOf(t, "trend", dumps, "--maxmemory", "1mb", "-f", "json")
	assert.Contains(t, want, `"full_at": "2027-01-30T`) // at 4,200 bytes a key, 250 keys fit
	assert.Equal(t, want, stdoutOf(t, "trend", reports, "--maxmemory", "1mb", "-f", "json"))

	config := tempFile(t, "redis.conf", []byte("maxmemory 1mb\n"))
	assert.Contains(t, stdoutOf(t, "trend", reports, "--config", config), "on 2027-01-30")
	assert.NotContains(t, stdoutOf(t, "trend", reports, "-f", "json"), "full_at")

	damaged := rdblensWith(growingDump(6)[:5000], "trend", reports, "-", "--maxmemory", "1mb")
	assert.Equal(t, 3, damaged.status)
	assert.Regexp(t, `(?s)INCOMPLETE.*6 nights.*on 2027-01-30.*Left out`, damaged.stdout)
	assert.Equal(t, 2, rdblensWith(nil, "trend", reports, savedReport(t, fixtures.Path("demo.rdb"), "--db", "0")).status)
}
