package memory

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze/redisconf"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/parser"
)

func TestParseTarget(t *testing.T) {
	for text, want := range map[string]string{
		"redis-7.2": "redis-7.2", "redis-7.2.11": "redis-7.2", " Redis 7.2 ": "redis-7.2", "valkey-9": "valkey-9.0",
		"valkey9.1": "valkey-9.1", "redis:8.8.0-alpine": "redis-8.8", "redis-v6.2": "redis-6.2",
	} {
		got, err := ParseTarget(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got)
	}
	for _, text := range []string{"", "7.2", "redis", "redis-7.3", "redis-99", "keydb-6.2", "redis-7.x"} {
		_, err := ParseTarget(text)
		assert.ErrorContains(t, err, "redis-7.2, redis-7.4", text)
	}
}

func TestModelFollowsTheDump(t *testing.T) {
	tests := []struct {
		server, version string
		rdb, bits       int
		name, note      string
	}{
		{"redis", "7.2.4", 11, 64, "redis-7.2", ""},
		{"valkey", "9.1.0", 11, 64, "valkey-9.1", ""},
		{"redis", "8.2.1", 12, 64, "redis-8.2", "never checked"},
		{"redis", "8.10.0", 15, 64, "redis-8.8", "nearest"},
		{"valkey", "10.0.0", 82, 64, "valkey-9.1", "nearest"},
		{"redis", "2.8.9", 6, 64, "redis-3.0", "nearest"},
		{"redis", "255.255.255", 12, 64, "redis-8.0", "RDB version 12"},
		{"redis", "", 9, 0, "redis-6.2", "RDB version 9"},
		{"redis", "", 3, 0, "redis-3.0", "RDB version 3"},
		{"redis", "6.2.1", 9, 32, "redis-6.2", "32-bit"},
		{"dragonfly", "v1.20", 9, 64, "redis-7.4", "Dragonfly"},
	}
	for _, test := range tests {
		info := &parser.Info{Magic: parser.MagicRedis, Server: test.server, Version: test.version, RDBVersion: test.rdb, Bits: test.bits}
		model, err := NewModel(info, summary.Sizing{})
		require.NoError(t, err)
		assert.Equal(t, test.name, model.Describe().Name)
		assert.Contains(t, model.Describe().Note, test.note)
		assert.Equal(t, test.note == "", model.Describe().Note == "")
	}
}

func TestVerdict(t *testing.T) {
	cluster := redisconf.Default()
	cluster.Cluster = true
	tests := []struct {
		info   parser.Info
		opts   summary.Sizing
		reason string
	}{
		{parser.Info{Magic: "REDIS", RDBVersion: 11}, summary.Sizing{Target: "valkey-9.1"}, ""},
		{parser.Info{Magic: "REDIS", RDBVersion: 15, HighestDB: 99}, summary.Sizing{}, ""},
		{parser.Info{Magic: "REDIS", RDBVersion: 12}, summary.Sizing{Target: "valkey-9.1"}, "needs Redis 7.4 or later"},
		{parser.Info{Magic: "REDIS", RDBVersion: 11}, summary.Sizing{Target: "redis-7.0"}, "needs Redis 7.2 or later"},
		{parser.Info{Magic: "VALKEY", RDBVersion: 80}, summary.Sizing{Target: "redis-8.8"}, "Valkey's own format"},
		{parser.Info{Magic: "REDIS", RDBVersion: 9, HighestDB: 16}, summary.Sizing{Target: "redis-8.8"}, "databases is only 16"},
		{parser.Info{Magic: "REDIS", RDBVersion: 9, HighestDB: 1}, summary.Sizing{Config: &cluster}, "only database 0"},
	}
	for _, test := range tests {
		loads, reason := Verdict(&test.info, test.opts)
		assert.Equal(t, test.reason == "", loads, reason)
		assert.Contains(t, reason, test.reason)
	}
}

func TestNamesSurviveJSON(t *testing.T) {
	type names struct {
		Encoding summary.Encoding
		Limit    redisconf.Limit
	}
	text, err := json.Marshal(names{summary.EncodingSlicedArray, redisconf.ZSetValue})
	require.NoError(t, err)
	assert.JSONEq(t, `{"Encoding": "sliced-array", "Limit": "zset-max-listpack-value"}`, string(text))
	var back names
	require.NoError(t, json.Unmarshal(text, &back))
	assert.Equal(t, names{summary.EncodingSlicedArray, redisconf.ZSetValue}, back)
	require.Error(t, json.Unmarshal([]byte(`{"Encoding": "btree"}`), &back))
	assert.Equal(t, "zset-max-ziplist-value", Directive(redisconf.ZSetValue, "redis-6.2"))
}

// The texts are those that Redis 8.8 gives for the scores.
func TestScoreLengths(t *testing.T) {
	for score, text := range map[float64]string{
		887.08: "887.08", 0.0063: "0.0063", 9e-14: "9e-14", 5e21: "5e+21", 9.5e21: "9500000000000001000000",
		5.8e22: "57999999999999996000000", 12018437.924853723: "1.2018437924853723e+7",
		4.5802375539011536e-05: "4.5802375539011536e-5", 1172.520929534618: "1172.520929534618",
	} {
		length, _ := scoreLength(grisuDigits(score))
		assert.Len(t, text, length)
	}
	for _, extreme := range []float64{5e-324, 2.2250738585072014e-308, 1.7976931348623157e308} {
		digits, _ := grisuDigits(extreme)
		assert.LessOrEqual(t, digits, 17)
	}
}

func TestStreamRoundingFollowsThePatchLevel(t *testing.T) {
	for version, want := range map[string]bool{"6.2.6": false, "6.2.14": true, "7.0.0": false, "7.0.12": true, "7.2.0": true, "8.8.0": false} {
		model, err := NewModel(&parser.Info{Server: "redis", Version: version}, summary.Sizing{})
		require.NoError(t, err)
		assert.Equal(t, want, model.stream.roundsNodes, version)
	}
}

func TestTheNameCountsFromAPatchLevel(t *testing.T) {
	// An object of 16 bytes, a byte, and a name of 3 + 40 + 1 take a block of 64.
	for version, want := range map[string]int64{
		"valkey 8.1.3": objectSize, "valkey 8.1.4": 64, "valkey 9.0.3": 64, "redis 8.2.1": objectSize, "redis 8.2.2": 64,
	} {
		server, number, _ := strings.Cut(version, " ")
		model, err := NewModel(&parser.Info{Server: server, Version: number}, summary.Sizing{})
		require.NoError(t, err)
		assert.Equal(t, want, model.key(&parser.Entry{Key: make([]byte, 40)}).reported, version)
	}
}
