package input

import (
	"errors"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const skippableFrame = "\x50\x2a\x4d\x18\x03\x00\x00\x00abc"

func stdinFile(r io.Reader) File { return File{Name: Stdin, Size: -1, stdin: r} }

func ignore(Stream) error { return nil }

func TestWrappersGiveThePlainBytes(t *testing.T) {
	front, back := dump[:5], dump[5:]
	for name, wrapped := range map[string]string{
		"plain":                   dump,
		"gzip":                    gz(dump),
		"gzip members":            gz(front) + gz("") + gz(back),
		"gzip padded":             gz(dump) + strings.Repeat("\x00", 999),
		"zstd frames":             zst(front) + skippableFrame + zst(back),
		"zstd after skippable":    strings.Repeat(skippableFrame, 20) + zst(dump),
		"lz4 frames":              skippableFrame + lz4Of(front) + lz4Of(back),
		"tar magic by chance":     "\x50\x2a\x4d\x18\xff\x00\x00\x00" + strings.Repeat("x", 249) + "ustar\x00" + zst(dump),
		"xz streams":              xzOf(front) + xzOf(back),
		"zip":                     files{"x": gz(dump)}.zip(),
		"VCS lz4":                 "VCS\x01\x01\x00\x01" + lz4Of(dump),
		"VCS zstd":                "VCS\x01\x02\x00\x01" + zst(dump),
		"compressed twice":        zst(gz(dump)),
		"tar":                     files{"x": dump}.tar(),
		"tar named like a magic":  files{"BZh9": dump}.tar(),
		"tar with a long name":    files{strings.Repeat("é", 200): dump}.tar(),
		"tar in tar, both packed": zst(files{"a": gz(files{"b": lz4Of(dump)}.tar())}.tar()),
	} {
		for _, single := range []bool{false, true} {
			var count atomic.Int64
			var got []string
			file := stdinFile(iotest.DataErrReader(iotest.OneByteReader(strings.NewReader(wrapped))))
			err := file.Each(Options{BytesRead: &count, SingleThreaded: single}, func(s Stream) error {
				content, err := io.ReadAll(s)
				got = append(got, string(content))
				assert.Equal(t, Dump, s.Content, name)
				return err
			})
			require.NoError(t, err, name)
			assert.Equal(t, []string{dump}, got, name)
			assert.EqualValues(t, len(wrapped), count.Load(), name)
		}
	}
}

func TestEveryCutIsAnErrorEvenIfTheDumpIsNotRead(t *testing.T) {
	archive := files{"a.rdb": dump, "b.txt": "notes", "c.rdb": gz(dump)}.tar()
	for name, c := range map[string]struct {
		whole string
		from  int // anything shorter has no magic, and is for the parser to refuse
	}{
		"gzip": {gz(dump), 2}, "zstd": {zst(dump), 4}, "lz4": {lz4Of(dump), 4},
		"tar": {archive, tarMagicOffset + 8}, "tar.gz": {gz(archive), 2},
		"xz": {xzOf(dump[:99]), 6}, "zip": {files{"a": dump[:99]}.zip(), 4},
	} {
		for n := c.from; n < len(c.whole); n++ {
			err := stdinFile(strings.NewReader(c.whole[:n])).Each(Options{}, ignore)
			require.ErrorIs(t, err, errCut, "%s cut at %d of %d", name, n, len(c.whole))
			require.NotErrorIs(t, err, io.ErrUnexpectedEOF)
		}
	}
}

func spoilEnd(text string) string {
	spoilt := []byte(text)
	spoilt[len(spoilt)-1] ^= 1
	return string(spoilt)
}

func TestDamageAndRefusalsAreNamed(t *testing.T) {
	archive := files{"a.rdb": dump}.tar()
	deep := dump
	for range maxLayers + 1 {
		deep = gz(deep)
	}
	for content, want := range map[string]string{
		spoilEnd(gz(dump)):    "-: gzip data is corrupt",
		spoilEnd(zst(dump)):   "-: zstd data is corrupt",
		spoilEnd(lz4Of(dump)): "-: lz4 data is corrupt",
		spoilEnd(gz(archive)): "-: gzip data is corrupt",
		gz(dump) + "junk":     "other data follows its end",
		archive + archive:     "-: tar data is corrupt (other data follows its end)",
		deep:                  "more than 8 layers",

		files{"a.rdb": spoilEnd(gz(dump)), "b.rdb": dump}.tar(): "-:a.rdb: gzip data is corrupt",
		files{"notes": "text"}.tar():                            `no dump found; skipped "notes" (not a dump)`,

		"\x28\xb5\x2f\xfd\x00\x90\x01\x00\x00": "window over the limit of 128 MiB",
		"VCS\x01\x01\x00\x02":                  "kind 2",
		xzMagic + "......\x02\x00\x21\x01\x26": "xz -dc FILE | rdblens -",
		gz("Rar!\x1a\x07"):                     "RAR archive is not supported",
		"age-encryption.org/v1\n":              "age encryption",
		"*2\r\n$6\r\nSELECT\r\n":               "no RDB snapshot",
	} {
		assert.ErrorContains(t, stdinFile(strings.NewReader(content)).Each(Options{}, ignore), want)
	}
}

func TestKindOfANamedInput(t *testing.T) {
	for content, want := range map[string]Content{
		report: Report, gz(report): Report, "\xef\xbb\xbf\r\n {}": Report,
		"\xff\xfe \x00{\x00": Report, "\xfe\xff\x00{": Report,
		"": Dump, "some text": Dump, "VCS notes": Dump, gz(""): Dump,
	} {
		o := readStdin(t, content)
		assert.Empty(t, o.failed)
		assert.Equal(t, want, o.streams[Stdin].Content, "%q", content)
	}
}

func TestVisitStopsTheWalk(t *testing.T) {
	stop, visits := errors.New("stop"), 0
	archive := zst(files{"a": gz(dump), "b": dump}.tar())
	err := stdinFile(strings.NewReader(archive)).Each(Options{}, func(Stream) error {
		visits++
		return stop
	})
	assert.Same(t, stop, err)
	assert.Equal(t, 1, visits)
}

func TestReadErrorIsNotBlamedOnTheFormat(t *testing.T) {
	broken := errors.New("input/output error")
	for _, content := range []string{gz(dump), zst(dump), lz4Of(dump), files{"a": dump}.tar()} {
		in := io.MultiReader(strings.NewReader(content[:600]), iotest.ErrReader(broken))
		assert.EqualError(t, stdinFile(in).Each(Options{}, ignore), "-: input/output error")
	}
}
