package cli_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/fixtures"
)

// tarOf names its members a.rdb, b.rdb and on.
func tarOf(t *testing.T, members ...[]byte) []byte {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for i, member := range members {
		require.NoError(t, w.WriteHeader(&tar.Header{Name: string(rune('a'+i)) + ".rdb", Size: int64(len(member))}))
		_, err := w.Write(member)
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return archive.Bytes()
}

func gzipped(t *testing.T, data []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(data)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return packed.Bytes()
}

func TestDamageIsNotBlamedOnAWholeDump(t *testing.T) {
	whole, packed := contentsOf(t, fixtures.Path("lru.rdb")), gzipped(t, contentsOf(t, fixtures.Path("odd-keys.rdb")))
	member := rdblensWith(tarOf(t, packed[:len(packed)-3], whole), "-")
	assert.Equal(t, 3, member.status)
	assert.Contains(t, member.stderr, "a.rdb: gzip data is cut short")
	assert.NotContains(t, member.stderr, "b.rdb")

	archive := tarOf(t, whole)
	around := rdblensWith(archive[:len(archive)-1024], "-")
	assert.Equal(t, 3, around.status)
	assert.Contains(t, around.stderr, "the archive around it is damaged: tar data is cut short")

	baseline := rdblensWith(whole, "check", "-", "--max-age", "0", "--baseline", "no-such.json", "--max-growth", "5")
	assert.Equal(t, 3, baseline.status)
	assert.Contains(t, baseline.stdout, "INCOMPLETE -: whole, with 0 breaches, but the baseline could not be read")
}

func TestOtherResultsAmongSavedReportsAreSkipped(t *testing.T) {
	dump := fixtures.Path("lru.rdb")
	folder := filepath.Dir(savedReport(t, dump))
	for _, args := range [][]string{{"capacity"}, {"check", "--max-age", "0"}, {"diff", dump}, {"trend"}} {
		stdoutOf(t, append(args, dump, "-o", filepath.Join(folder, args[0]+".json"))...)
	}
	assert.Equal(t, 4, strings.Count(stdoutOf(t, "-q", folder, "-f", "json"), `"reason": "not a dump"`))
}
