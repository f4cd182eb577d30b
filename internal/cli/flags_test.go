package cli_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rdblens/rdblens/fixtures"
)

func TestEveryCommandTakesEveryFilter(t *testing.T) {
	demo := fixtures.Path("demo.rdb")
	filters := []string{
		"--match", "chart:*", "--exclude", "x", "--regex", "epi", "--type", "zset", "--db", "0",
		"--min-memory", "1kb", "--min-elements", "2", "--ttl", "none",
	}
	for _, args := range [][]string{
		{"report", demo}, {"keys", demo}, {"diff", demo, demo}, {"trend", demo}, {"capacity", demo}, {"export", demo},
		{"check", demo, "--max-age", "0", "--max-elements", "0"}, {"traffic", fixtures.Path("demo-monitor.txt"), demo},
		{"inspect", demo, "chart:episodes"}, {"split", demo, "chart:episodes", "--shards", "2"},
	} {
		stdoutOf(t, append(args, filters...)...)
	}
	for _, args := range [][]string{{"inspect"}, {"split", "--shards", "2"}} {
		missed := rdblensWith(nil, append(args, demo, "chart:episodes", "--type", "hash")...)
		assert.Equal(t, 1, missed.status)
		assert.Contains(t, missed.stderr, "chart:episodes passing --type hash")
	}
}

func TestOutputIsNotNamedAsIfCompressed(t *testing.T) {
	for command, name := range map[string]string{"report": "night.json.gz", "export": "small.rdb.ZST", "keys": "keys.csv.xz"} {
		path := filepath.Join(t.TempDir(), name)
		result := rdblensWith(nil, command, fixtures.Path("demo.rdb"), "-o", path)
		assert.Equal(t, 2, result.status)
		assert.Contains(t, result.stderr, "does not compress")
		assert.NoFileExists(t, path)
	}
}

func TestCapacityTakesTheFlagsOfReportAndAlwaysListsShards(t *testing.T) {
	assert.Contains(t, stdoutOf(t, "capacity", fixtures.Path("demo.rdb"), "--pattern", "a*", "--depth", "1", "-f", "json"), `"shards": []`)
}

func TestKeysRefusesACopy(t *testing.T) {
	dump, path := fixtures.Path("lru.rdb"), filepath.Join(t.TempDir(), "keys.parquet")
	twice := rdblensWith(nil, "keys", dump, dump, "-o", path)
	assert.Equal(t, 2, twice.status)
	assert.Contains(t, twice.stderr, "one is a copy of the other")
	assert.NoFileExists(t, path)
	assert.Len(t, keyRows(t, dump, dump, "--allow-duplicates"), 2*len(fixtures.Answers("lru.rdb").Keys))
}
