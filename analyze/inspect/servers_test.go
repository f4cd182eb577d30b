//go:build servers

package inspect

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/testserver"
)

func TestContentsEqualTheServers(t *testing.T) {
	for _, release := range testserver.Releases {
		t.Run(release, func(t *testing.T) {
			name := "types/" + release + ".rdb"
			dump := fixtures.Read(name)
			server := asker{t, testserver.New(t, release, testserver.Options{Dump: fixtures.Path(name)})}
			for _, key := range fixtures.Answers(name).Keys {
				server.ask("SELECT", key.DB)
				server.compare(key, search(t, key.Name, Options{DBs: []int{key.DB}, Top: 5}, dump))
			}
		})
	}
}

type asker struct {
	*testing.T
	server *testserver.Server
}

func (a asker) ask(args ...any) any {
	reply, err := a.server.Do(args...)
	require.NoError(a, err)
	return reply
}

func (a asker) list(args ...any) []any { return a.ask(args...).([]any) }

func lengths(items []any, together int) (sizes []int64) {
	for group := range slices.Chunk(items, together) {
		var size int64
		for _, item := range group {
			size += int64(len(item.(string)))
		}
		sizes = append(sizes, size)
	}
	return sizes
}

func (a asker) compare(key fixtures.Key, got *Result) {
	var sizes []int64
	switch key.Type {
	case "list":
		sizes = lengths(a.list("LRANGE", key.Name, 0, -1), 1)
		assert.Len(a, a.ask("LINDEX", key.Name, string(got.Largest[0].Name)), int(slices.Max(sizes)))
	case "set":
		sizes = lengths(a.list("SMEMBERS", key.Name), 1)
	case "zset":
		sizes = lengths(a.list("ZRANGE", key.Name, 0, -1), 1)
		assert.Equal(a, &Scores{a.score(key.Name, 0), a.score(key.Name, -1)}, got.Scores, key.Name)
	case "hash":
		sizes = lengths(a.list("HGETALL", key.Name), 2)
		assert.Equal(a, a.fieldTTLs(key.Name), got.FieldTTLs, key.Name)
	case "stream":
		sizes = a.compareStream(key.Name, got.Stream)
	default:
		return
	}
	slices.Sort(sizes)
	slices.Reverse(sizes)
	var total int64
	for _, size := range sizes {
		total += size
	}
	assert.Equal(a, total, got.Bytes, key.Name)
	require.Len(a, got.Largest, min(5, len(sizes)), key.Name)
	for i, element := range got.Largest {
		assert.Equal(a, sizes[i], element.Bytes, key.Name)
	}
	if key.Type != "stream" {
		assert.Equal(a, sizes[0], got.Key.Largest, key.Name)
	}
}

func (a asker) score(key string, rank int) Score {
	score, err := strconv.ParseFloat(a.list("ZRANGE", key, rank, rank, "WITHSCORES")[1].(string), 64)
	require.NoError(a, err)
	return Score(score)
}

func (a asker) fieldTTLs(key string) *FieldTTLs {
	fields := a.list("HKEYS", key)
	reply, err := a.server.Do(append([]any{"HPEXPIRETIME", key, "FIELDS", len(fields)}, fields...)...)
	if err != nil {
		require.ErrorContains(a, err, "unknown command")
		return nil
	}
	var deadlines []int64
	for _, ms := range reply.([]any) {
		if ms.(int64) > 0 {
			deadlines = append(deadlines, ms.(int64))
		}
	}
	if deadlines == nil {
		return nil
	}
	return &FieldTTLs{Fields: int64(len(deadlines)), EarliestMs: slices.Min(deadlines), LatestMs: slices.Max(deadlines)}
}

func (a asker) compareStream(key string, got *Stream) (sizes []int64) {
	entries := a.list("XRANGE", key, "-", "+")
	for _, entry := range entries {
		fields := entry.([]any)[1].([]any)
		sizes = append(sizes, lengths(fields, len(fields))...)
	}
	if len(entries) > 0 {
		assert.Equal(a, entries[0].([]any)[0], got.Span.FirstID)
		assert.Equal(a, entries[len(entries)-1].([]any)[0], got.Span.LastID)
	}
	assert.Len(a, a.list("XINFO", "GROUPS", key), int(got.GroupCount))
	for _, group := range got.Groups {
		name := string(group.Name)
		assert.Equal(a, a.list("XPENDING", key, name)[0], group.Pending)
		assert.Len(a, a.list("XINFO", "CONSUMERS", key, name), int(group.ConsumerCount))
		for _, item := range a.list("XPENDING", key, name, "-", "+", 1) {
			oldest, owner := item.([]any), ""
			if group.Oldest.Consumer != nil {
				owner = string(*group.Oldest.Consumer)
			}
			assert.Equal(a, fmt.Sprintln(oldest[0], oldest[1], oldest[3]), fmt.Sprintln(group.Oldest.ID, owner, group.Oldest.Deliveries))
		}
	}
	return sizes
}
