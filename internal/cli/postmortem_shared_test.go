//go:build shared

package cli_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestShopTraffic(t *testing.T) {
	type command struct {
		Command string
		Calls   int
	}
	type key struct {
		Key    string
		Hits   int
		Absent bool
	}
	var result struct {
		Seconds    float64
		Commands   []command
		Keys       []key
		WholeValue []key `json:"whole_value"`
	}
	text := stdoutOf(t, "traffic", sharedCases+"shop-monitor.txt", sharedCases+"shop-day1.rdb", "-f", "json")
	require.NoError(t, json.Unmarshal([]byte(text), &result))
	assert.InDelta(t, 2.26, result.Seconds, 0.005)
	assert.Equal(t, []command{{"GET", 1600}, {"SCARD", 300}, {"MGET", 100}, {"PING", 10}}, result.Commands)
	assert.Equal(t, []key{
		{"product:stock:7", 1500, false},
		{"user:3000:fans", 300, false},
		{"product:stock:1", 100, false},
		{"product:stock:2", 100, false},
		{"no \"such\"\nkey", 80, true},
		{"article:content:98765", 20, false},
	}, result.Keys)
	assert.Equal(t, "article:content:98765", result.WholeValue[0].Key)
}

func TestShopInspect(t *testing.T) {
	flags := inspectJSON(t, sharedCases+"shop-day1.rdb", "config:flags")
	assert.EqualValues(t, 10_001, flags.Elements)
	assert.Equal(t, "blob", flags.Largest[0].Name)
	assert.EqualValues(t, len("blob")+1_000_000, flags.LargestElement)
	assert.Regexp(t, `(?s)Group mailer.*pending +4,000`, stdoutOf(t, "inspect", sharedCases+"shop-day1.rdb", "events"))
}
