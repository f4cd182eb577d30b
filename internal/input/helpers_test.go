package input

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/stretchr/testify/require"
	"github.com/ulikunitz/xz"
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
func xzOf(text string) string {
	return compress(text, func(w io.Writer) *xz.Writer {
		encoder, _ := xz.WriterConfig{DictCap: 4096}.NewWriter(w)
		return encoder
	})
}

func zst(text string) string {
	return compress(text, func(w io.Writer) *zstd.Encoder {
		encoder, _ := zstd.NewWriter(w)
		return encoder
	})
}

// dumpAt is a dump that was saved at this second.
func dumpAt(second string) string {
	return "REDIS0011\xfa\x05ctime" + string(rune(len(second))) + second + "\xff" + dump
}

// files maps slash-separated names to content. Content "-> TARGET" makes a symbolic
// link, a name that ends in a slash a folder, and newCommands are a minute newer than the rest.
type files map[string]string

func (f files) each(visit func(name, content string, mode fs.FileMode, modified time.Time)) {
	for _, name := range slices.Sorted(maps.Keys(f)) {
		modified := time.Unix(1800000000, 0)
		if strings.HasSuffix(f[name], newCommands) {
			modified = modified.Add(time.Minute)
		}
		if target, ok := strings.CutPrefix(f[name], "-> "); ok {
			visit(name, target, fs.ModeSymlink, modified)
		} else if strings.HasSuffix(name, "/") {
			visit(name, "", fs.ModeDir, modified)
		} else {
			visit(name, f[name], 0, modified)
		}
	}
}

func (f files) tar() string {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	f.each(func(name, content string, mode fs.FileMode, modified time.Time) {
		if mode == fs.ModeSymlink {
			_ = w.WriteHeader(&tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: content})
			return
		}
		_ = w.WriteHeader(&tar.Header{Name: name, Size: int64(len(content)), ModTime: modified})
		_, _ = io.WriteString(w, content)
	})
	_ = w.Close()
	return out.String()
}

func (f files) zip() string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	f.each(func(name, content string, mode fs.FileMode, modified time.Time) {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: modified}
		header.SetMode(mode)
		member, _ := w.CreateHeader(header)
		_, _ = io.WriteString(member, content)
	})
	_ = w.Close()
	return out.String()
}

func (f files) directory(t *testing.T) string {
	t.Helper()
	root := t.TempDir()
	f.each(func(name, content string, mode fs.FileMode, modified time.Time) {
		require.NoError(t, os.MkdirAll(filepath.Join(root, filepath.Dir(name)), 0o700))
		if name = filepath.Join(root, name); mode == fs.ModeSymlink {
			require.NoError(t, os.Symlink(content, name))
		} else if mode == 0 {
			require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
			require.NoError(t, os.Chtimes(name, modified, modified))
		}
	})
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
func readAll(set []File, prefix string) outcome {
	o := outcome{map[string]string{}, map[string]Stream{}, map[string]error{}, map[string]string{}}
	short := func(name string) string { return filepath.ToSlash(strings.TrimPrefix(name, prefix)) }
	onSkip := func(name, reason string) { o.skipped[short(name)] = reason }
	for _, f := range set {
		visits := map[string]int{}
		retract := func(name string) bool {
			if visits[name]--; visits[name] == 0 {
				delete(o.content, short(name))
			}
			return true
		}
		err := f.Each(Options{OnSkip: onSkip, Retract: retract}, func(s Stream) error {
			visits[s.Name]++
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

func readPath(t *testing.T, name, separator string) outcome {
	t.Helper()
	set, err := Find([]string{name}, nil)
	require.NoError(t, err)
	return readAll(set, name+separator)
}

func readFile(t *testing.T, content string) outcome {
	t.Helper()
	return readPath(t, filepath.Join(files{"file": content}.directory(t), "file"), ":")
}

// inEveryContainer checks the outcome of the same files in a directory and in each kind of archive.
func inEveryContainer(t *testing.T, f files, check func(*testing.T, outcome)) {
	t.Helper()
	t.Run("directory", func(t *testing.T) { check(t, readPath(t, f.directory(t), string(filepath.Separator))) })
	t.Run("tar", func(t *testing.T) { check(t, readFile(t, f.tar())) })
	t.Run("piped tar.gz", func(t *testing.T) { check(t, readStdin(t, gz(f.tar()))) })
	t.Run("zip", func(t *testing.T) { check(t, readFile(t, f.zip())) })
	t.Run("piped zip", func(t *testing.T) { check(t, readStdin(t, f.zip())) })
}

func names[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
