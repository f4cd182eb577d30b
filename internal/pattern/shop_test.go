//go:build shared

package pattern

import (
	"encoding/hex"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestShop(t *testing.T) {
	for day, changing := range map[string]map[string]int64{
		"shop-day1": {"session:*": 6000, "product:stock:*": 1000},
		"shop-day2": {"session:*": 11000, "retry:*": 900},
	} {
		truth, err := os.ReadFile("../../../shared/cases/" + day + ".truth.tsv")
		require.NoError(t, err)
		var names []string
		for _, line := range strings.Split(strings.TrimSpace(string(truth)), "\n")[2:] {
			name, err := hex.DecodeString(strings.Split(line, "\t")[1])
			require.NoError(t, err)
			names = append(names, string(name))
		}
		want := map[string]int64{
			"cache:page:*": 4000, "user:*:fans": 3000, "user:*:profile": 2500, "{tenant42}:order:*": 2200, "cart:*:items": 1800,
			"*": 700, "leaderboard:global": 1, "article:content:*": 1, "config:flags": 1, "events": 1,
		}
		for family, keys := range changing {
			want[family] = keys
		}
		shapes := tableOf(names).Finish()
		assert.Equal(t, want, keysByFamily(Align(shapes)[0]))
		assert.Len(t, shapes.Rows, len(want))
	}
}

func init() { thorough = true }
