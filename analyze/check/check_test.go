package check_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/check"
	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/internal/testreport"
)

func TestOnlyWhatTheCheckerHasSeenIsJudged(t *testing.T) {
	long, short := testdump.New().String("long", 500).Bytes(), testdump.New().String("short", 5).Bytes()
	now := time.Unix(testdump.SavedAt, 0)
	newChecker := func() *check.Checker {
		checker, err := check.NewChecker(analyze.DefaultSettings(), check.Limits{MaxString: 100, AllowMissingSlots: true}, 10)
		require.NoError(t, err)
		return checker
	}
	assertOneBreach := func(checker *check.Checker, s *analyze.Summary) {
		result, err := checker.Judge(s, nil, now)
		require.NoError(t, err)
		require.Len(t, result.Breaches, 1)
		assert.EqualValues(t, "long", result.Breaches[0].Subject)
		assert.False(t, result.OK)
	}

	checker, both := newChecker(), testreport.Sum(t, short, long)
	_, err := checker.Judge(both, nil, now)
	require.ErrorContains(t, err, "were not checked")
	require.NoError(t, checker.Admit(both))
	assertOneBreach(checker, both)

	checker = newChecker()
	read, err := checker.Summarize(bytes.NewReader(long), analyze.Options{Name: "dump.rdb"})
	require.NoError(t, err)
	assertOneBreach(checker, read)
}
