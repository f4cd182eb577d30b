//go:build shared

package cli_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCheckOfTheShop(t *testing.T) {
	day1, day2 := sharedCases+"shop-day1.rdb", sharedCases+"shop-day2.rdb"
	const known = "--max-age 0 --allow leaderboard:* --allow user:3000:fans --allow article:* --allow config:flags "
	for _, input := range []string{day1, savedReport(t, day1)} {
		var subjects []string
		for _, breach := range checkOf(t, "--max-age 0 --max-elements 0", input).Breaches {
			subjects = append(subjects, breach.Subject)
		}
		assert.ElementsMatch(t, []string{"leaderboard:global", "user:3000:fans", "article:content:98765", "config:flags"}, subjects)
		assert.Equal(t, []string{"max-elements user:3000:fans 50000", "max-elements leaderboard:global 30000", "max-elements config:flags 10001"},
			checkOf(t, "--max-age 0 --max-key-memory 0", input).lines(), "events has exactly 5,000 entries")
		assert.Zero(t, checkOf(t, known, input).status)
		assert.Equal(t, []string{"fail-on cache:page:* 4000", "fail-on events 1"}, checkOf(t, known+"--fail-on expiry-spike,stream-backlog", input).lines())
	}
	assert.NotContains(t, checkOf(t, known+"--fail-on no-ttl", day1).lines(), "fail-on session:* 5000")
	assert.Contains(t, checkOf(t, known+"--fail-on no-ttl", day2).lines(), "fail-on session:* 5000")
	assert.Equal(t, 1, checkOf(t, known+"--max-growth 10 --baseline "+day1, day2).status)
	assert.Zero(t, checkOf(t, known+"--max-growth 20 --baseline "+day1, day2).status)
}

func TestCheckOfTheCluster(t *testing.T) {
	cluster := sharedCases + "cluster"
	assert.Zero(t, checkOf(t, "--max-age 0 --expect-sources 3 --min-keys 9000", cluster).status)
	assert.ElementsMatch(t, []string{"fail-on shard2.rdb 4991"}, checkOf(t, "--max-age 0 --fail-on shard-skew", cluster).lines())
	assert.Equal(t, "slot 14826", checkOf(t, "--max-age 0 --fail-on slot-skew", cluster).Breaches[0].Subject)
	assert.Zero(t, checkOf(t, "--max-age 0 --fail-on slot-skew --allow {tenant42}*", cluster).status)
}
