package output_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/capacity"
	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/output"
)

// writeCapacity writes the capacity of the first share of a fixture, with every section.
func writeCapacity(t *testing.T, format, fixture, target string, share float64) string {
	t.Helper()
	dump := fixtures.Read(fixture)
	settings := analyze.DefaultSettings()
	settings.Sizing.Target = target
	summary, err := analyze.Summarize(bytes.NewReader(dump[:int(share*float64(len(dump)))]), settings, analyze.Options{Name: fixture, Compare: true})
	require.Equal(t, share == 1, err == nil)
	capacity, err := capacity.New(summary, capacity.Options{Compare: true, Shards: 40, Top: 100})
	require.NoError(t, err)
	var out bytes.Buffer
	require.NoError(t, output.Write(&out, format, capacity, output.Style{}))
	return out.String()
}

func TestCapacityText(t *testing.T) {
	text := writeCapacity(t, "text", "demo.rdb", "valkey-9.1", 1)
	for _, want := range []string{
		"to restore on Valkey 9.1", "Would not load: the dump has RDB version 14", "Redis 8.2 *",
		"slots 0-409 ", "key show:1042:notes", "tag {studio}", "for redis.conf: maxmemory ",
	} {
		assert.Contains(t, text, want)
	}
	assert.Regexp(t, `(?s)^INCOMPLETE.*May not load`, writeCapacity(t, "text", "demo.rdb", "", 0.5))
	assert.NotRegexp(t, `[\x00-\x09\x0b-\x1f]`, writeCapacity(t, "text", "odd-keys.rdb", "", 1))
}

func TestTheBestReleaseIsMarked(t *testing.T) {
	// Only its own release loads this dump, so the smaller ones cannot be the best.
	text, page := writeCapacity(t, "text", "demo.rdb", "", 1), writeCapacity(t, "html", "demo.rdb", "", 1)
	assert.Regexp(t, `Redis 8.8 .* current .* yes +best\n`, text)
	assert.Regexp(t, `>Redis 8.8 <[^\n]*>current<[^\n]*>best<`, page)
	assert.Regexp(t, `>To restore</th><th[^>]*>Change<`, page)
	assert.Equal(t, 2, strings.Count(text, " best\n")+strings.Count(page, ">best<"))
}

func TestCapacityJSON(t *testing.T) {
	var got struct {
		RestoreBytes int64 `json:"restore_bytes"`
		Loads        bool
		Shards       []struct{ Keys, Memory int64 }
		Releases     []struct {
			Target string
			Loads  bool
		}
	}
	text := writeCapacity(t, "json", "demo.rdb", "", 1)
	require.NoError(t, json.Unmarshal([]byte(text), &got))
	assert.NotContains(t, text, "null")
	truth := fixtures.Answers("demo.rdb")
	assert.InEpsilon(t, truth.RestoreBytes, got.RestoreBytes, 0.005)
	assert.True(t, got.Loads)
	require.Len(t, got.Shards, 40)
	keys := 0
	for _, shard := range got.Shards {
		keys += int(shard.Keys)
	}
	assert.Len(t, truth.Keys, keys)
	for _, release := range got.Releases {
		assert.Equal(t, release.Target == "redis-8.8", release.Loads, release.Target)
	}
}
