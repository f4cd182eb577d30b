//go:build unix

package main

import (
	"errors"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPickedRowsBringTheirBaselines(t *testing.T) {
	names := func(c config, workload string) (names []string) {
		for _, r := range c.rowsFor(workload) {
			names = append(names, r.name+r.note)
		}
		return names
	}
	assert.Equal(t, []string{checkRDB, report}, names(config{}, "small")[:2])
	assert.Len(t, names(config{all: true}, "urls"), 2+len(filterRows()))
	only := config{only: regexp.MustCompile(`mixed.*\.gz`)}
	assert.Equal(t, []string{checkRDB, report, "report, .gz"}, names(only, "mixed"))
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

func TestTablesCompareMedians(t *testing.T) {
	const s = time.Second
	text := tables([]*dump{{
		workload: workload{name: "small", about: "few"}, size: 5e6,
		serial: serialTimes{total: 10 * s, cutting: s, merging: s},
		results: []*result{
			{row: row{name: checkRDB}, wall: []time.Duration{9 * s, s, 4 * s}, cpu: []time.Duration{s}, peak: 5e8},
			{row: row{name: report}, wall: []time.Duration{s, 3 * s}, cpu: []time.Duration{s}, peak: 8e6, floor: 8e6},
			{row: row{name: "report --pattern zz:*"}, wall: []time.Duration{3 * s}, peak: 9e6},
			{row: row{name: "keys"}, wall: []time.Duration{s}, err: errors.New("exit status 3")},
		},
	}})
	assert.Contains(t, text, "| small, 5 MB | few | 4.00 s | 2.00 s | 2.0x | 1.00 s | ≤ 8 MB |")
	assert.Contains(t, text, "| small | 10.00 s | 10% | 10% | 0% | 20% | 3.3x | 4.4x |")
	assert.Contains(t, text, "| `report --pattern zz:*` | 1.50x | 9 MB |")
	assert.Contains(t, text, "| `keys` | failed |")
}

func TestWorkloadsDependOnTheSeedAlone(t *testing.T) {
	for _, w := range workloads {
		commands := slices.Collect(w.commands(20, 1))
		assert.Equal(t, commands, slices.Collect(w.commands(20, 1)), w.name)
		assert.NotEqual(t, commands, slices.Collect(w.commands(20, 2)), w.name)
		for _, command := range commands {
			assert.NotRegexp(t, placeholder, command[1], w.name)
		}
	}
}
