package outfile

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPermissionsNeverWiden(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o022))
	for _, c := range []struct{ existing, asked, want fs.FileMode }{
		{0, 0o666, 0o644}, {0, 0o600, 0o600}, {0o600, 0o666, 0o600}, {0o640, 0o666, 0o640}, {0o644, 0o600, 0o600},
	} {
		path := filepath.Join(t.TempDir(), "out")
		if c.existing != 0 {
			require.NoError(t, os.WriteFile(path, nil, c.existing))
		}
		require.NoError(t, start(t, path, c.asked).Commit())
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Equal(t, c.want, info.Mode().Perm(), "%+v", c)
	}
}

func TestSymlinkIsFollowed(t *testing.T) {
	target := filepath.Join(t.TempDir(), "not-yet")
	link := filepath.Join(t.TempDir(), "latest")
	relative, err := filepath.Rel(filepath.Dir(link), target)
	require.NoError(t, err)
	require.NoError(t, os.Symlink(relative, link))

	require.NoError(t, start(t, link, 0o666).CommitPartial())
	assert.FileExists(t, link+partialSuffix)
	require.NoError(t, start(t, link, 0o666).Commit())
	assert.Equal(t, map[string]string{"not-yet": "new"}, folderOf(t, target))
	assert.Equal(t, map[string]string{"latest": "new"}, folderOf(t, link))
}

func TestFIFOIsWrittenDirectly(t *testing.T) {
	path := filepath.Join(t.TempDir(), "fifo")
	require.NoError(t, syscall.Mkfifo(path, 0o600))
	received := make(chan string)
	go func() {
		content, _ := os.ReadFile(path)
		received <- string(content)
	}()
	require.NoError(t, start(t, path, 0o666).CommitPartial())
	assert.Equal(t, "new", <-received)
	assert.NoFileExists(t, path+partialSuffix)
}

func TestRedirectedDescriptorIsNotReplaced(t *testing.T) {
	path := earlierResult(t)
	log, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	require.NoError(t, err)
	defer log.Close()
	require.NoError(t, start(t, fmt.Sprint("/dev/fd/", log.Fd()), 0o666).Commit())
	assert.Equal(t, map[string]string{"out": "oldnew"}, folderOf(t, path))
}

func TestFailedWriteKeepsTheEarlierResult(t *testing.T) {
	path := earlierResult(t)
	f := start(t, path, 0o666)

	var limit syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}))
	_, err := f.Write(make([]byte, 2<<20))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))

	require.ErrorIs(t, err, syscall.EFBIG)
	require.ErrorIs(t, f.Commit(), syscall.EFBIG)
	assert.Equal(t, map[string]string{"out": "old"}, folderOf(t, path))
}

func TestAPartialResultIsNoWiderThanTheOneThatItReplaces(t *testing.T) {
	path := earlierResult(t)
	require.NoError(t, os.WriteFile(PartialName(path), nil, 0o600))
	require.NoError(t, start(t, path, 0o666).CommitPartial())
	info, err := os.Stat(PartialName(path))
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o600), info.Mode().Perm())
	assert.Equal(t, map[string]string{"out": "old", "out.partial": "new"}, folderOf(t, path))
}
