package analyze_test

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/filters"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/internal/testdump"
)

func TestEveryFilterHasAFlagThatChoosesKeys(t *testing.T) {
	dump := testdump.New().Idle(59).TTL(61).Hash("a", 1).Idle(0).TTL(-1).Hash("a2", 1).DB(1).Idle(60).TTL(60).String("foo", 500).Bytes()
	onlyFoo := map[string]string{
		"Filter.Match": "f*", "Filter.Families": "foo", "Filter.Owners": "oo", "Filter.Exclude": "a*", "Filter.Regex": "^f", "Filter.Types": "string", "Filter.DBs": "1", "Filter.Slots": "1,12182-12183",
		"Filter.MinMemory": "500", "Filter.MinElements": "2", "Filter.MinIdle": "1m", "Filter.TTL": "expired", "Filter.ExpiresWithin": "1m",
	}
	require.Len(t, filters.Fields, reflect.TypeFor[summary.Filter]().NumField())
	all := ownedBy(t, "f* $1", dump)
	for _, field := range filters.Fields {
		settings := all.Settings
		settings.Naming = all.Families().Naming
		require.NoError(t, field.Set(&settings.Filter, onlyFoo[field.Name]))
		s, err := analyze.Summarize(bytes.NewReader(dump), settings, analyze.Options{})
		require.NoError(t, err)
		require.EqualValues(t, 1, s.Totals.Keys, field.Name)
		assert.Equal(t, field.Name != "Filter.TTL", string(s.Biggest(1)[0].Name) == "foo", field.Name)
		assert.Equal(t, []string{field.Name}, aggregate.Differences(&reopened(t, s).Settings, &all.Settings))
	}
}

func TestAFilterThatTheDumpCannotAnswerIsRefused(t *testing.T) {
	for _, filter := range []summary.Filter{{MinIdle: 1}, {ExpiresWithin: 1}, {TTL: summary.TTLLive}} {
		settings := analyze.DefaultSettings()
		settings.Filter = filter
		_, err := analyze.Summarize(bytes.NewReader(testdump.Undated().TTL(5).String("a", 1).Bytes()), settings, analyze.Options{})
		assert.ErrorIs(t, err, scan.ErrCannotFilter, filters.Describe(&filter))
	}
}
