package diff_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/diff"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/internal/testreport"
)

const day = 86400

// savedNight returns a night's report as it is read back. No key of the family was there on another night.
func savedNight(t *testing.T, night int, prefix string, keys int, ttl int64) *analyze.Summary {
	b := testdump.Undated().Aux("ctime", strconv.Itoa(testdump.SavedAt+night*day))
	for i := range 300 {
		b.String(fmt.Sprint("product:", i), 500)
	}
	for i := range keys {
		if ttl > 0 {
			b.TTL(int64(night)*day + 1 + ttl*int64(i)/int64(keys))
		}
		b.String(fmt.Sprint(prefix, night*10_000+i), 20)
	}
	s, err := analyze.ReadSaved(strings.NewReader(testreport.JSON(t, testreport.Report(t, testreport.Summary(t, b.Bytes())))))
	require.NoError(t, err)
	return s
}

func TestLostKeys(t *testing.T) {
	for _, c := range []struct {
		name, prefix string
		ttl          int64
		nights       []int // keys
		want         string
	}{
		{"every session", "session:", 14 * day, []int{400, 0}, "warning"},
		{"sessions, with a few new ones", "session:", 14 * day, []int{400, 20}, "warning"},
		{"sessions that were due", "session:", day, []int{400, 0}, ""},
		{"logouts and logins", "session:", 14 * day, []int{400, 300}, ""},
		{"a weekend", "session:", 14 * day, []int{400, 100}, "notice"},
		{"a queue, on two nights", "job:", 0, []int{400, 0}, "notice"},
		{"a handful", "cart:", 0, []int{12, 0}, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			d, err := diff.New(savedNight(t, 0, c.prefix, c.nights[0], c.ttl), savedNight(t, 1, c.prefix, c.nights[1], c.ttl), 10)
			require.NoError(t, err)
			assert.Empty(t, d.LossUnknown)
			got := ""
			for _, f := range d.Findings {
				assert.Equal(t, diff.RuleLostKeys+" "+c.prefix+"*", f.Rule+" "+string(f.Subject))
				got += f.Severity
			}
			assert.Equal(t, c.want, got)
		})
	}
}

func TestKeysThatARestoreWouldDropAreLost(t *testing.T) {
	ordersDueAt := func(seconds int64) *analyze.Summary {
		b := testdump.Undated().Aux("ctime", strconv.Itoa(testdump.SavedAt+day))
		for i := range 400 {
			b.TTL(seconds).String(fmt.Sprint("order:", i), 20)
		}
		for i := range 300 {
			b.String(fmt.Sprint("product:", i), 500)
		}
		return testreport.Summary(t, b.Bytes())
	}
	lost := diffOf(t, savedNight(t, 0, "order:", 400, 0), ordersDueAt(day-60)).Findings
	require.Len(t, lost, 1)
	assert.Equal(t, "order:* has lost all its 400 keys, and none was due to expire", lost[0].Message)

	assert.Empty(t, diffOf(t, savedNight(t, 0, "order:", 400, 0), ordersDueAt(day+60)).Findings)
	ofAnEarlierRelease := ordersDueAt(day + 60)
	ofAnEarlierRelease.EachFamily(func(f *aggregate.FamilyStats) { f.TimeLeft = nil })
	assert.Empty(t, diffOf(t, savedNight(t, 0, "order:", 400, 0), ofAnEarlierRelease).Findings)
}

func TestLossIsUnknownWithoutDeadlines(t *testing.T) {
	older := savedNight(t, 0, "session:", 400, 14*day)
	older.EachFamily(func(f *aggregate.FamilyStats) { f.TimeLeft = nil })
	d := diffOf(t, older, savedNight(t, 1, "session:", 0, 0))
	assert.Empty(t, d.Findings)
	assert.Contains(t, d.LossUnknown, "did not keep each family's deadlines")
}
