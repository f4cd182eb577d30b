package input

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzEach checks that any bytes give a stream or an error, and never silence or a panic.
func FuzzEach(f *testing.F) {
	archive := files{"a.rdb": gz(dump), "l.rdb": "-> a.rdb", "r.json": report, "x.manifest": manifestText}.tar()
	for _, seed := range []string{
		dump, report, gz(dump), skippableFrame + zst(dump), "VCS\x01\x01\x00\x01" + lz4Of(dump), archive, zst(archive),
		xzOf(dump), files{"a": dump}.zip(),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		visits := 0
		err := stdinFile(strings.NewReader(content)).Each(Options{}, func(s Stream) error {
			visits++
			_, _ = io.Copy(io.Discard, s)
			return nil
		})
		require.True(t, visits > 0 || err != nil)
	})
}
