//go:build servers

package analyze_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/internal/testserver"
)

// The two owners have as many keys, so the tables that they share are twice those of either alone.
func TestAnOwnersRestoreIsWhatItsKeysTakeOnAServer(t *testing.T) {
	const release, keys = "redis-7.2.11", 1 << 15
	add := map[string]func(b *testdump.Builder, name string){
		"web":      func(b *testdump.Builder, name string) { b.TTL(50*365*86400).String(name, 150) },
		"accounts": func(b *testdump.Builder, name string) { b.Hash(name, 5) },
	}
	dumpOf := func(owners ...string) []byte {
		b := testdump.New()
		for _, owner := range owners {
			for i := range keys {
				add[owner](b, fmt.Sprint(owner, ":", i))
			}
		}
		return b.Bytes()
	}
	used := func(dump []byte) int64 {
		path := filepath.Join(t.TempDir(), "dump.rdb")
		require.NoError(t, os.WriteFile(path, dump, 0o600))
		bytes, err := testserver.New(t, release, testserver.Options{Dump: path}).UsedMemory()
		require.NoError(t, err)
		return bytes
	}
	settings := analyze.DefaultSettings()
	settings.Owners = summary.OwnerRules{{Glob: "*:*", Owner: "$1"}}
	s, err := analyze.Summarize(bytes.NewReader(dumpOf("web", "accounts")), settings, analyze.Options{})
	require.NoError(t, err)
	require.Len(t, s.Owners.Rows, 2)
	empty := used(dumpOf())
	for _, row := range s.Owners.Rows {
		assert.InEpsilon(t, used(dumpOf(string(row.Name)))-empty, row.RestoreBytes, 0.02, row.Name)
	}
}
