package analyze_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/check"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/owner"
	"github.com/rdblens/rdblens/internal/redact"
	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/internal/testreport"
)

func ownedBy(t *testing.T, file string, dumps ...[]byte) *analyze.Summary {
	t.Helper()
	settings, merger := analyze.DefaultSettings(), analyze.Merger{AllowDuplicates: true}
	var err error
	settings.Owners, err = owner.Read(strings.NewReader(file))
	require.NoError(t, err)
	for i, dump := range dumps {
		s, err := analyze.Summarize(bytes.NewReader(dump), settings, analyze.Options{Name: fmt.Sprint(i), Parallel: true})
		require.NoError(t, err)
		require.NoError(t, merger.Add(s))
	}
	return merger.Summary()
}

// reopened also holds the summary to all that a saved one must keep to, such as rows that add up.
func reopened(t *testing.T, s *analyze.Summary) *analyze.Summary {
	t.Helper()
	saved, err := analyze.ReadSaved(strings.NewReader(testreport.JSON(t, testreport.Report(t, s))))
	require.NoError(t, err)
	return saved
}

func TestOwnersAddUpOnRealDumps(t *testing.T) {
	for _, name := range []string{"demo.rdb", "odd-keys.rdb", "cluster/shard0.rdb", "types/redis-8.8.0.rdb", "frameworks/default.rdb"} {
		dump := fixtures.Read(name)
		s := ownedBy(t, "l* list\n*:* $1", dump)
		var sum summary.OwnerSums
		for _, row := range testreport.Report(t, reopened(t, s)).Owners {
			sum.AddSums(&row.OwnerSums)
		}
		assert.Equal(t, summary.OwnerSums{Tally: s.Tally(), RestoreBytes: s.Restore.Bytes, WithoutTTL: s.Totals.WithoutTTL}, sum, name)
	}
}

func TestAnOwnerRestoresOnlyItsLiveKeys(t *testing.T) {
	b := testdump.New().Function("#!lua name=lib\n")
	for i := range 100 {
		b.String(fmt.Sprint("a:", i), 100).TTL(60).String(fmt.Sprint("b:", i), 100).TTL(-60).String(fmt.Sprint("c:", i), 100)
	}
	s := ownedBy(t, "*:* $1", b.Bytes())
	rows := s.Owners.ByName()
	assert.Equal(t, s.Restore.Parts.ExpiryTables, rows["b"].RestoreBytes-rows["a"].RestoreBytes)
	assert.Zero(t, rows["c"].RestoreBytes)
	assert.Equal(t, s.Restore.Parts.Scripts, rows[summary.Unowned].RestoreBytes)
	assert.Positive(t, s.Restore.Parts.Scripts)
}

// tenants writes a key for each tenant, and ten large ones for the first three.
func tenants(shard, count int) []byte {
	b := testdump.New().String(fmt.Sprint("staff:", shard), 1)
	for i := range count {
		if b.String(fmt.Sprintf("t:%05d:%d", i, shard), 1); i%(count/10) == count/10-1 {
			b.String(fmt.Sprintf("t:big%d:%d-%d", i%3, shard, i), 5000)
		}
	}
	return b.String(fmt.Sprint("t:staff:", shard), 1).Bytes()
}

func TestOwnersAreExactUpToTheLimit(t *testing.T) {
	const small = aggregate.ExactOwners - 3
	s := reopened(t, ownedBy(t, "staff:* staff\nt:*:* $1", tenants(0, small), tenants(1, small)))
	assert.Zero(t, s.Owners.Bound+s.Owners.Other.Keys)
	rows := s.Owners.ByName()
	assert.EqualValues(t, 4, rows["staff"].Keys)
	for i := range small {
		require.EqualValues(t, 2, rows[fmt.Sprintf("%05d", i)].Keys)
	}
}

func TestOwnersPastTheLimitStateTheirError(t *testing.T) {
	const file = "staff:* staff\nt:*:* $1"
	dumps := [][]byte{tenants(0, 50_000), tenants(1, 20_000)}
	s, exact := reopened(t, ownedBy(t, file, dumps...)), ownedBy(t, "t:big0:* big0\nt:big1:* big1\nt:00007:* 00007\nt:49000:* 49000", dumps...)
	assert.LessOrEqual(t, len(s.Owners.Rows), aggregate.ExactOwners+1)
	rows := s.Owners.ByName()
	assert.Equal(t, [2]int64{4, 0}, [2]int64{rows["staff"].Keys, rows["staff"].Missed})
	assert.Contains(t, rows, "big0")
	for _, want := range exact.Owners.Rows {
		got, listed := rows[string(want.Name)]
		if !listed {
			got.Missed = s.Owners.Bound
		}
		assert.True(t, got.Memory <= want.Memory && want.Memory <= got.Memory+got.Missed, want.Name)
	}

	for budget, ok := range map[int64]bool{s.Owners.Bound - 1: false, s.Owners.Bound: true} {
		checker, err := check.NewChecker(s.Settings, check.Limits{AllowUnverified: true, AllowDuplicates: true, OwnerBudgets: check.Budgets{"49000": budget}}, 5)
		require.NoError(t, err)
		require.NoError(t, checker.Admit(s))
		result, err := checker.Judge(s, nil, time.Unix(testdump.SavedAt, 0))
		require.NoError(t, err)
		assert.Equal(t, ok, result.OK, "an owner without a row passes only if it must be within its budget")
	}
}

func TestRedactionHidesOwnersFromNamesAndGlobs(t *testing.T) {
	build := func(shard int) *analyze.Summary {
		b := testdump.New().String("vip:topsecret:1", 1)
		for i := range 30 {
			b.String(fmt.Sprint("t:wonka:", shard, i), 1)
		}
		s := ownedBy(t, "vip:topsecret:* sales\nt:*:* $1", b.Bytes())
		redact.Summary(s)
		return reopened(t, s)
	}
	text := testreport.JSON(t, testreport.Report(t, build(0)))
	assert.NotContains(t, text, "wonka")
	assert.NotContains(t, text, "topsecret")
	assert.Contains(t, text, "sales")

	merger := analyze.Merger{AllowDuplicates: true}
	require.NoError(t, merger.Add(build(0)))
	require.NoError(t, merger.Add(build(1)))
	assert.EqualValues(t, 60, reopened(t, merger.Summary()).Owners.Other.Keys, "made-up names of two reports are not the same owners")
}

func TestIdleTimesAndTTLsByFamilyAndPrefix(t *testing.T) {
	b := testdump.New()
	for i := range 3000 {
		if i%3 == 0 {
			b.TTL(60)
		}
		b.Idle(100+i%2*200).String(fmt.Sprintf("user:%d:job:%d", i%2, i), 1).Idle(7).String(fmt.Sprint("task-meta-", i), 1)
	}
	dump := b.Bytes()
	s := reopened(t, testreport.Summary(t, dump))
	r, got := testreport.Report(t, s), map[string][2]int64{}
	for _, row := range r.Prefixes {
		got[string(row.Prefix)] = [2]int64{*row.WithoutTTL, *row.AverageIdle}
	}
	for _, row := range r.Patterns {
		got[string(row.Pattern)] = [2]int64{row.WithoutTTL, *row.AverageIdle}
	}
	assert.Equal(t, map[string][2]int64{
		"user:*:job:*": {2000, 200}, "user:": {2000, 200}, "user:0:": {1000, 100}, "user:1:": {1000, 300},
		"user:0:job:": {1000, 100}, "user:1:job:": {1000, 300}, "task-meta-*": {3000, 7}, "task-meta-": {3000, 7},
	}, got)

	// An older report has neither, and then nor has its sum with a newer one.
	s.EachFamily(func(f *aggregate.FamilyStats) { f.Idle = summary.Idle{} })
	for i := range s.Prefixes {
		s.Prefixes[i].Retention = nil
	}
	merger := analyze.Merger{AllowDuplicates: true}
	require.NoError(t, merger.Add(s))
	require.NoError(t, merger.Add(testreport.Summary(t, dump)))
	r = testreport.Report(t, reopened(t, merger.Summary()))
	assert.Nil(t, r.Patterns[0].AverageIdle)
	assert.Nil(t, r.Prefixes[0].AverageIdle)
	assert.Nil(t, r.Prefixes[0].WithoutTTL)
}
