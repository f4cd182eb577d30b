package statedir_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/internal/statedir"
)

func TestOneRunAtATime(t *testing.T) {
	path := t.TempDir()
	first, err := statedir.Open(path, time.Minute)
	require.NoError(t, err)
	_, err = statedir.Open(path, 50*time.Millisecond)
	require.ErrorIs(t, err, statedir.ErrBusy)

	time.AfterFunc(50*time.Millisecond, first.Close)
	second, err := statedir.Open(path, time.Minute)
	require.NoError(t, err)
	second.Close()
}

func TestThin(t *testing.T) {
	start := time.Date(2027, 1, 1, 4, 0, 0, 0, time.UTC)
	var kept []time.Time
	for night := range 3 * 365 {
		kept, _ = statedir.Thin(append(kept, start.AddDate(0, 0, night)), func(at time.Time) time.Time { return at })
	}
	last := kept[len(kept)-1]
	for at := start; !at.After(last); at = at.AddDate(0, 0, 1) {
		age := int(last.Sub(at).Hours() / 24)
		assert.Equal(t, age < 30 || at.Day() == 1 || at.Weekday() == time.Monday && age < 30+52*7, slices.Contains(kept, at), at)
	}
	_, dropped := statedir.Thin(append(kept, last.AddDate(70, 0, 0)), func(at time.Time) time.Time { return at })
	assert.LessOrEqual(t, len(dropped), 2, "a wrong clock counts as one night")
}
