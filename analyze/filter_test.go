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
		"match": "f*", "family": "foo", "owner": "oo", "exclude": "a*", "regex": "^f", "type": "string", "db": "1", "slot": "1,12182-12183",
		"min-memory": "500", "min-elements": "2", "min-idle": "1m", "ttl": "expired", "expires-within": "1m",
	}
	require.Len(t, filters.Flags, reflect.TypeFor[summary.Filter]().NumField())
	all := ownedBy(t, "f* $1", dump)
	for _, flag := range filters.Flags {
		settings := all.Settings
		settings.Naming = all.Families().Naming
		require.NoError(t, flag.Set(&settings.Filter, onlyFoo[flag.Name]))
		s, err := analyze.Summarize(bytes.NewReader(dump), settings, analyze.Options{})
		require.NoError(t, err)
		require.EqualValues(t, 1, s.Totals.Keys, flag.Name)
		assert.Equal(t, flag.Name != "ttl", string(s.Biggest(1)[0].Name) == "foo", flag.Name)
		assert.Equal(t, []string{flag.Name}, aggregate.Differences(&reopened(t, s).Settings, &all.Settings))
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
