//go:build shared

package cli_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const sharedCases = "../../../shared/cases/"

type caseReport struct {
	Patterns []struct {
		Pattern string
		Keys    int
	}
	Findings []struct {
		Rule, Severity, Subject string
		Keys                    int
	}
	Hottest []struct {
		Key  string
		Freq int
	}
	Tags []struct {
		Tag        string
		Slot, Keys int
	}
}

func reportOfCase(t *testing.T, names ...string) (report caseReport, findings []string) {
	args := []string{"-f", "json"}
	for _, name := range names {
		args = append(args, sharedCases+name)
	}
	require.NoError(t, json.Unmarshal([]byte(stdoutOf(t, args...)), &report))
	for _, f := range report.Findings {
		findings = append(findings, fmt.Sprintf("%s %s %s %d", f.Severity, f.Rule, f.Subject, f.Keys))
	}
	return report, findings
}

func TestTheShop(t *testing.T) {
	report, findings := reportOfCase(t, "shop-day1.rdb")
	families := map[string]int{}
	for _, row := range report.Patterns {
		if row.Keys > 1 {
			families[row.Pattern] = row.Keys
		}
	}
	assert.Equal(t, map[string]int{
		"session:*": 6000, "cache:page:*": 4000, "user:*:fans": 3000, "user:*:profile": 2500,
		"{tenant42}:order:*": 2200, "cart:*:items": 1800, "product:stock:*": 1000, "*": 700,
	}, families)
	assert.Subset(t, findings, []string{
		"warning big-and-hot leaderboard:global 1", "warning hot-key product:stock:7 1", "warning big-key user:3000:fans 1",
		"warning big-key article:content:98765 1", "warning big-element config:flags 1", "warning stream-backlog events 1",
		"warning expiry-spike cache:page:* 4000",
	})
	assert.Equal(t, "{product:stock:7 194}", fmt.Sprint(report.Hottest[0]))
	assert.Equal(t, "[{tenant42 14826 2200}]", fmt.Sprint(report.Tags))
}

func TestTheOtherCases(t *testing.T) {
	for _, test := range []struct {
		names []string
		want  string
	}{
		{[]string{"shop-day2.rdb"}, "warning no-ttl session:* 5000"},
		{[]string{"shop-day1.rdb", "shop-day2.rdb"}, "warning double-count " + sharedCases + "shop-day2.rdb 26104"},
		{[]string{"cluster"}, "warning shard-skew " + sharedCases + "cluster/shard2.rdb 4991"},
		{[]string{"cluster"}, "warning slot-skew slot 14826 3000"},
		{[]string{"idle.rdb"}, "warning cold archive:* 600"},
		{[]string{"far-expiry.rdb"}, "notice far-expiry epoch-ms-as-seconds 1"},
	} {
		_, findings := reportOfCase(t, test.names...)
		assert.Contains(t, findings, test.want)
	}
}
