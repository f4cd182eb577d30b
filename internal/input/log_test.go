package input_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/internal/input"
)

func readParts(arg string, stdin io.Reader) (parts string, err error) {
	err = input.FindLog(arg, stdin).EachPart(input.Options{}, func(part input.Part) error {
		content, err := io.ReadAll(part)
		parts += fmt.Sprintf("%s %t %t, ", content, part.Base, part.Lone)
		return err
	})
	return parts, err
}

func TestPartsOfALog(t *testing.T) {
	const manifest = "file a.aof.2.base.rdb seq 2 type b\nfile a.aof.9.incr.aof seq 9 type i\nfile a.aof.10.incr.aof seq 10 type i startoffset 5\n"
	const whole = "base true false, nine false false, ten false false, "
	packed := func(content []byte) []byte {
		var out bytes.Buffer
		w := gzip.NewWriter(&out)
		_, _ = w.Write(content) // a buffer does not fail
		require.NoError(t, w.Close())
		return out.Bytes()
	}
	for text, problem := range map[string]string{
		manifest: "",
		"\ufeff# note\r\n" + manifest[:35] + "\r\nSEQ\t9  type i file \"a.aof.9.incr.aof\" \r\n" + manifest[70:]: "",
		manifest[:60]:                                   "line 2",
		manifest[:35]:                                   "may be cut short",
		manifest[:69] + " " + manifest[70:]:             "line 2",
		manifest + manifest[35:70]:                      "out of order",
		manifest + "file ../x.incr.aof seq 11 type i\n": "is missing",
	} {
		folder, files := t.TempDir(), fstest.MapFS{
			"dir/a.aof.manifest": {Data: []byte(text)}, "dir/a.aof.2.base.rdb": {Data: []byte("base")}, "dump.rdb": {Data: []byte("dump")},
			"dir/a.aof.9.incr.aof.gz": {Data: packed([]byte("nine"))}, "dir/a.aof.10.incr.aof": {Data: []byte("ten")},
		}
		var archive bytes.Buffer
		w := tar.NewWriter(&archive)
		require.NoError(t, w.AddFS(files))
		require.NoError(t, w.Close())
		files["backup.tar"] = &fstest.MapFile{Data: archive.Bytes()}
		require.NoError(t, os.CopyFS(folder, files))
		for _, name := range []string{".", "dir", "dir/a.aof.manifest", "dir/a.aof.10.incr.aof", "backup.tar", input.Stdin} {
			if name != input.Stdin {
				name = filepath.Join(folder, name)
			}
			if got, err := readParts(name, bytes.NewReader(packed(archive.Bytes()))); problem != "" {
				assert.ErrorContains(t, err, problem, name)
			} else if assert.NoError(t, err, name) {
				assert.Equal(t, whole, got, name)
			}
		}
	}
}

func TestALogMustBeOneAndWhole(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, fstest.MapFS{"two/1/appendonly.aof": {}, "two/2/appendonly.aof": {}, "lone/a.aof.1.incr.aof": {}}))
	_, err := readParts(filepath.Join(folder, "two"), nil)
	assert.ErrorContains(t, err, "2 append-only files")
	_, err = readParts(filepath.Join(folder, "lone"), nil)
	assert.ErrorContains(t, err, "is missing")
	got, err := readParts(filepath.Join(folder, "lone/a.aof.1.incr.aof"), nil)
	assert.NoError(t, err)
	assert.Equal(t, " false true, ", got)
}
