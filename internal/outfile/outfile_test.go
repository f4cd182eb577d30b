package outfile

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// start creates path and writes "new" to it.
func start(t *testing.T, path string, perm fs.FileMode) *File {
	t.Helper()
	f, err := Create(path, perm)
	require.NoError(t, err)
	_, err = io.WriteString(f, "new")
	require.NoError(t, err)
	return f
}

// earlierResult returns the path of a file "out" that holds "old", alone in its folder.
func earlierResult(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o644))
	return path
}

// folderOf returns the content of each file beside path.
func folderOf(t *testing.T, path string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(filepath.Dir(path), entry.Name()))
		require.NoError(t, err)
		files[entry.Name()] = string(content)
	}
	return files
}

func TestPartialResultLastsUntilASuccess(t *testing.T) {
	path := earlierResult(t)
	require.NoError(t, start(t, path, 0o666).CommitPartial())
	assert.Equal(t, map[string]string{"out": "old", "out.partial": "new"}, folderOf(t, path))

	f := start(t, path, 0o666)
	assert.Equal(t, "old", folderOf(t, path)["out"])
	require.NoError(t, f.Commit())
	f.Discard()
	assert.Equal(t, map[string]string{"out": "new"}, folderOf(t, path))
}

func TestDiscardLeavesNoTrace(t *testing.T) {
	path := earlierResult(t)
	f := start(t, path, 0o666)
	f.Discard()
	require.Error(t, f.Commit())
	assert.Equal(t, map[string]string{"out": "old"}, folderOf(t, path))
}

func TestDiscardAllStopsEveryCommit(t *testing.T) {
	t.Cleanup(func() { pending.interrupted = false })
	path := earlierResult(t)
	f := start(t, path, 0o666)
	DiscardAll()
	assert.Equal(t, map[string]string{"out": "old"}, folderOf(t, path))
	require.Error(t, f.Commit())
	_, err := Create(path, 0o666)
	require.Error(t, err)
	assert.Equal(t, map[string]string{"out": "old"}, folderOf(t, path))
}

func TestNoScratchFileHasANameAfterDiscardAll(t *testing.T) {
	t.Cleanup(func() { pending.interrupted = false })
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	for range 50 {
		pending.interrupted = false
		var making sync.WaitGroup
		making.Go(func() {
			for file, err := Scratch(); err == nil; file, err = Scratch() {
				_ = file.Close()
			}
		})
		time.Sleep(100 * time.Microsecond)
		DiscardAll()
		left, err := os.ReadDir(dir)
		making.Wait()
		require.NoError(t, err)
		require.Empty(t, left)
	}
}

func TestErrorsNameTheUsersPath(t *testing.T) {
	dir := t.TempDir()
	_, err := Create(dir, 0o666)
	require.EqualError(t, err, "cannot write "+dir+": is a directory")

	path := filepath.Join(dir, "missing", "out")
	_, err = Create(path, 0o666)
	require.ErrorIs(t, err, fs.ErrNotExist)
	assert.ErrorContains(t, err, path)
	assert.NotContains(t, err.Error(), ".rdblens-")
}

func TestClashes(t *testing.T) {
	path := earlierResult(t)
	alias := path + ".2.partial"
	require.NoError(t, os.Link(path, alias))
	stdin, err := os.Open(path)
	require.NoError(t, err)
	defer stdin.Close()

	assert.True(t, Clashes(path, []string{"missing", alias}, nil))
	assert.True(t, Clashes(path+".2", []string{path}, nil), "its partial form")
	assert.True(t, Clashes(path, []string{"-"}, stdin))
	assert.False(t, Clashes(path, []string{earlierResult(t)}, stdin), "stdin is not read")
	assert.False(t, Clashes(path+".new", []string{path, "-"}, stdin))
}
