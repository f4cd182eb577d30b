//go:build unix

package main

import (
	"errors"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPickedRowsBringTheirBaselines(t *testing.T) {
	names := func(c config, workload string) (names []string) {
		for _, r := range c.rowsFor(workload) {
			names = append(names, r.name)
		}
		return names
	}
	assert.Equal(t, []string{checkRDB, report}, names(config{}, "small"))
	only := config{only: regexp.MustCompile(`mixed.*\.gz`)}
	assert.Equal(t, []string{checkRDB, "gzip -dc", "report, .gz"}, names(only, "mixed"))
	assert.Empty(t, names(only, "giant"))
}

func TestFailureIsNotTimed(t *testing.T) {
	r := &result{args: []string{"false"}}
	require.Error(t, r.runOnce(""))
	assert.Empty(t, r.wall)

	r.mayBreach = true
	require.NoError(t, r.runOnce(""))
	r.args = []string{"sh", "-c", "echo damaged >&2; exit 3"}
	require.EqualError(t, r.runOnce(""), "exit status 3 damaged")
	assert.Len(t, r.wall, 1)
}

func TestTableComparesMedians(t *testing.T) {
	const s = time.Second
	text := table([]*result{
		{row: row{name: checkRDB}, workload: "w", wall: []time.Duration{9 * s, s, 4 * s}, cpu: []time.Duration{s}, peak: 5e8},
		{row: row{name: report}, workload: "w", wall: []time.Duration{s, 3 * s}, cpu: []time.Duration{s}, peak: 8e6, floor: 8e6},
		{row: row{name: "keys"}, workload: "w", wall: []time.Duration{s}, err: errors.New("exit status 3")},
	})
	assert.Contains(t, text, "| w | report | 2.00 s | 1.00 s | ≤ 8 MB | 2.0x |")
	assert.Contains(t, text, "| w | keys | failed |")
}
