//go:build servers

package glob

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/internal/testserver"
)

func TestAgreesWithScanMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	var patterns, names []string
	for _, c := range cases {
		patterns, names = append(patterns, c.pattern), append(names, c.name)
	}
	for range 400 {
		names = append(names, randomText(random, 4))
	}
	for range 3000 {
		// Where C's char is unsigned, a range across 0x80 means something else.
		if pattern := randomText(random, 8); runtime.GOARCH == "amd64" || !strings.Contains(pattern, "-") {
			patterns = append(patterns, pattern)
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)

	for _, release := range []string{"redis-7.2.11", "redis-8.8.0", "valkey-9.1.0"} {
		t.Run(release, func(t *testing.T) {
			server := testserver.New(t, release, testserver.Options{})
			for _, name := range names {
				_, err := server.Do("SET", name, 1)
				require.NoError(t, err)
			}
			for _, pattern := range patterns {
				reply, err := server.Do("SCAN", 0, "MATCH", pattern, "COUNT", 100_000)
				require.NoError(t, err)
				var want, got []string
				for _, name := range reply.([]any)[1].([]any) {
					want = append(want, name.(string))
				}
				slices.Sort(want)
				g := Compile(pattern)
				for _, name := range names {
					if g.Match([]byte(name)) {
						got = append(got, name)
					}
				}
				require.Equal(t, want, got, "pattern %q", pattern)
			}
		})
	}
}
