package statedir_test

import (
	"testing"
	"time"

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
