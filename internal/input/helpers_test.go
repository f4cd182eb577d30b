package input

import (
	"archive/tar"
	"bytes"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/stretchr/testify/require"
)

const report = `{"format": 1, "complete": true}`

// dump starts as a dump does, and is longer than a head. This package never reads further into one.
var dump = func() string {
	noise := make([]byte, 700)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	return "REDIS0011" + string(noise)
}()

func compress[W io.WriteCloser](text string, open func(io.Writer) W) string {
	var out strings.Builder
	w := open(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func gz(text string) string    { return compress(text, gzip.NewWriter) }
func lz4Of(text string) string { return compress(text, lz4.NewWriter) }
func zst(text string) string {
	return compress(text, func(w io.Writer) *zstd.Encoder {
		encoder, _ := zstd.NewWriter(w)
		return encoder
	})
}

// files maps slash-separated names to content. Content "-> TARGET" makes a symbolic link.
type files map[string]string

func (f files) tar() string {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if target, ok := strings.CutPrefix(f[name], "-> "); ok {
			_ = w.WriteHeader(&tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target})
			continue
		}
		_ = w.WriteHeader(&tar.Header{Name: name, Size: int64(len(f[name]))})
		_, _ = io.WriteString(w, f[name])
	}
	_ = w.Close()
	return out.String()
}

func (f files) directory(t *testing.T) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range f {
		name = filepath.Join(root, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		if target, ok := strings.CutPrefix(content, "-> "); ok {
			require.NoError(t, os.Symlink(target, name))
		} else {
			require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
		}
	}
	return root
}

// outcome is all that a caller learns from a Set, by name.
type outcome struct {
	content map[string]string
	streams map[string]Stream
	failed  map[string]error
	skipped map[string]string
}

// readAll reads every file of set, and drops prefix from the names.
func readAll(set *Set, prefix string) outcome {
	o := outcome{map[string]string{}, map[string]Stream{}, map[string]error{}, map[string]string{}}
	short := func(name string) string { return filepath.ToSlash(strings.TrimPrefix(name, prefix)) }
	onSkip := func(s Skip) { o.skipped[short(s.Name)] = s.Reason }
	for _, s := range set.Skipped {
		onSkip(s)
	}
	for _, f := range set.Files {
		err := f.Each(Options{OnSkip: onSkip}, func(s Stream) error {
			content, err := io.ReadAll(s)
			if err != nil {
				o.failed[short(s.Name)] = err
			} else {
				o.content[short(s.Name)], o.streams[short(s.Name)] = string(content), s
			}
			return nil
		})
		if err != nil {
			o.failed[short(f.Name)] = err
		}
	}
	return o
}

func readStdin(t *testing.T, content string) outcome {
	t.Helper()
	set, err := Find([]string{Stdin}, strings.NewReader(content))
	require.NoError(t, err)
	return readAll(set, Stdin+":")
}

// inDirectoryAndTar checks the outcome of the same files in both kinds of container.
func inDirectoryAndTar(t *testing.T, f files, check func(*testing.T, outcome)) {
	t.Helper()
	t.Run("directory", func(t *testing.T) {
		root := f.directory(t)
		set, err := Find([]string{root}, nil)
		require.NoError(t, err)
		check(t, readAll(set, root+string(filepath.Separator)))
	})
	t.Run("tar", func(t *testing.T) { check(t, readStdin(t, gz(f.tar()))) })
}

func names[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
