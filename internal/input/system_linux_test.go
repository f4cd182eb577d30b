package input

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNamedPipeIsOpenedOnce(t *testing.T) {
	fifo := filepath.Join(t.TempDir(), "fifo")
	require.NoError(t, syscall.Mkfifo(fifo, 0o600))
	set, err := Find([]string{fifo}, nil)
	require.NoError(t, err)
	assert.EqualValues(t, -1, set[0].Size)

	_, err = Find([]string{filepath.Dir(fifo)}, nil)
	require.ErrorIs(t, err, ErrNoDump, "a scan must not wait on a pipe")

	go func() { assert.NoError(t, os.WriteFile(fifo, []byte(gz(dump)), 0)) }()
	assert.Equal(t, map[string]string{fifo: dump}, readAll(set, "").content)
}
