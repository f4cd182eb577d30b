package cli_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rdblens/rdblens/fixtures"
)

func TestCapacityOfASavedReport(t *testing.T) {
	cluster, saved := fixtures.Path("cluster"), filepath.Join(t.TempDir(), "saved.json")
	stdoutOf(t, "report", cluster, "-o", saved)
	assert.Equal(t, stdoutOf(t, "capacity", cluster, "--shards", "5", "-f", "json"), stdoutOf(t, "capacity", saved, "--shards", "5", "-f", "json"))
	for _, flag := range []string{"--compare", "--target=redis-7.2"} {
		result := rdblensWith(nil, "capacity", saved, flag)
		assert.Equal(t, 2, result.status)
		assert.Contains(t, result.stderr, "the dump")
	}
}

func TestCapacityComparesFromAPipe(t *testing.T) {
	dump := contentsOf(t, fixtures.Path("types/redis-7.2.11.rdb"))
	result := rdblensWith(dump, "capacity", "-", "--compare")
	assert.Zero(t, result.status)
	assert.Regexp(t, `Redis 7\.0 .* no \(1\)\n(?s:.*)Valkey 9\.1 .* yes`, result.stdout)
	assert.Equal(t, 3, rdblensWith(dump[:len(dump)-1], "capacity", "-", "--compare").status)
}

func TestCapacityUnderAConfig(t *testing.T) {
	config := tempFile(t, "redis.conf", []byte("requirepass hunter2\r\nmaxmemory 1mb\r\n"))
	dump := fixtures.Path("demo.rdb")
	assert.Contains(t, stdoutOf(t, "capacity", dump, "--config", config), "over the configured maxmemory of 1.0 MiB")
	assert.NotContains(t, stdoutOf(t, "report", dump, "--config", config, "-f", "json"), "hunter2")
}
