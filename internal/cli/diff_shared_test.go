//go:build shared

package cli_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDiffOfTheShop(t *testing.T) {
	older, newer := sharedCases+"shop-day1.rdb", sharedCases+"shop-day2.rdb"
	diff, families := diffJSON(t, older, newer)
	for pattern, keys := range map[string][2]int{
		"session:*": {6000, 11000}, "cache:page:*": {4000, 4000}, "user:*:fans": {3000, 3000}, "user:*:profile": {2500, 2500},
		"{tenant42}:order:*": {2200, 2200}, "cart:*:items": {1800, 1800}, "product:stock:*": {1000, 0}, "retry:*": {0, 900}, "*": {700, 700},
	} {
		row := families[pattern]
		assert.Equal(t, keys, [2]int{row.KeysBefore, row.KeysAfter}, pattern)
		assert.Equal(t, pattern == "session:*", row.LosingTTL, pattern)
	}
	assert.Equal(t, "new", families["retry:*"].Status)
	assert.Equal(t, "gone", families["product:stock:*"].Status)
	assert.Equal(t, "user:3000:fans", diff.Keys[0].Key)
	assert.Equal(t, 70000, diff.Keys[0].ElementsAfter)

	trend := stdoutOf(t, "trend", older, newer, "--maxmemory", "1gb", "-f", "json")
	assert.Contains(t, trend, "Too little history")
	assert.NotContains(t, trend, "full_at")
}
