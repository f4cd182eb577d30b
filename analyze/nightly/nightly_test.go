package nightly_test

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/check"
	"github.com/rdblens/rdblens/analyze/nightly"
	"github.com/rdblens/rdblens/internal/testdump"
)

const day = 86400

// A backup is one night's keys, and the flags that they are read with.
type backup struct {
	keys    map[string]int // by prefix; sessions, pages and licences have a TTL
	size    int            // of the values of user:
	shards  int
	missing int // shards, from the end
	stale   int // nights that the first shard is behind
	damaged bool
	same    bool // as the night before
	accept  bool
	redact  bool
	flags   func(*analyze.Settings, *nightly.Options)
}

func (b *backup) dumps(night int) (dumps [][]byte) {
	shards := max(b.shards, 1)
	for shard := range shards - b.missing {
		at := night
		if shard == 0 {
			at -= b.stale
		}
		dump := testdump.Undated().Aux("ctime", fmt.Sprint(testdump.SavedAt+at*day+shard))
		for _, prefix := range slices.Sorted(maps.Keys(b.keys)) {
			for i := shard; i < b.keys[prefix]; i += shards {
				id, size := 1000+i, 100
				if life := map[string]int{"session:": 14 * day, "page:": 3600, "licence:": 2000 * day}[prefix]; life > 0 {
					id += 100_000 * at
					dump.TTL(int64(at*day + 10 + life*i/b.keys[prefix]))
				} else if prefix == "user:" {
					size = cmp.Or(b.size, size)
				}
				dump.String(fmt.Sprint(prefix, id), size)
			}
		}
		dumps = append(dumps, dump.Bytes())
	}
	if b.damaged {
		dumps[0] = dumps[0][:len(dumps[0])/2]
	}
	return dumps
}

// judge adds a night to a history that is saved and read back, as between two runs.
func (b *backup) judge(t testing.TB, history *nightly.History, night int) *nightly.Night {
	settings, options := analyze.DefaultSettings(), nightly.DefaultOptions()
	if options.Limits.MaxAge, options.AcceptLoss = 0, b.accept; b.flags != nil {
		b.flags(&settings, &options)
	}
	options.Filter = settings.Filter
	checker, err := check.NewChecker(settings, options.CheckLimits(), 100)
	require.NoError(t, err)
	checker.Redact = b.redact
	var merger analyze.Merger
	for i, dump := range b.dumps(night) {
		s, _ := checker.SummarizeWhole(bytes.NewReader(dump), analyze.Options{Name: fmt.Sprint("shard", i)})
		require.NoError(t, merger.Add(s))
	}
	sum := merger.Summary()
	verdict, err := checker.JudgeWhole(sum, time.Time{})
	require.NoError(t, err)
	report, err := analyze.NewReport(sum, 10)
	require.NoError(t, err)
	result, err := history.Add(report, verdict, options)
	require.NoError(t, err)
	var saved bytes.Buffer
	require.NoError(t, history.Write(&saved))
	read, err := nightly.ReadHistory(&saved)
	require.NoError(t, err)
	*history = *read
	return result
}

// alarmsOf lists a night's alarms, with a + before the new ones.
func alarmsOf(n *nightly.Night) string {
	var words []string
	for _, a := range n.Alarms {
		words = append(words, map[bool]string{true: "+"}[a.New]+a.Alarm+"="+string(a.Subject))
	}
	return strings.Join(words, " ")
}

type keys = map[string]int

func TestAlarms(t *testing.T) {
	type step struct {
		backup
		nights int // more than one
		want   string
	}
	shop := func(changes keys) keys {
		all := keys{"user:": 1000, "order:": 400, "session:": 300}
		maps.Copy(all, changes)
		return all
	}
	whole, noOrders := backup{keys: shop(nil)}, shop(keys{"order:": 0})
	week := step{whole, 9, ""}
	with := func(changes keys, want string) step { return step{backup{keys: shop(changes)}, 1, want} }
	flags := func(all keys, set func(*analyze.Settings, *nightly.Options), want string) step {
		return step{backup{keys: all, flags: set}, 1, want}
	}
	lowLimit := func(_ *analyze.Settings, o *nightly.Options) { o.Limits.MaxTotalMemory = 1 }
	tenants := func(n int) keys {
		all := keys{}
		for _, a := range "abcdefgh" {
			for depth := range 5 {
				all[string(a)+"x"+strings.Repeat(":part", depth)+":"] = n
			}
		}
		return all
	}
	for name, steps := range map[string][]step{
		"a loss stands until it is mended, and can happen again": {
			{whole, 1, ""}, {backup{keys: noOrders}, 1, "+lost-keys=order:*"}, {backup{keys: noOrders}, 11, "lost-keys=order:*"},
			{whole, 1, ""}, with(keys{"order:": 0}, "+lost-keys=order:*"),
		},
		"sessions are lost twice in a week": {
			week, with(keys{"session:": 5}, "+lost-keys=session:*"), {whole, 2, ""}, with(keys{"session:": 0}, "+lost-keys=session:*"),
		},
		"a loss is accepted only once it was reported": {
			{whole, 1, ""}, {backup{keys: noOrders, accept: true}, 1, "+lost-keys=order:*"}, {backup{keys: noOrders, same: true}, 1, "lost-keys=order:*"},
			{backup{keys: noOrders, same: true, accept: true}, 1, ""}, {backup{keys: noOrders, same: true}, 1, ""}, {backup{keys: noOrders}, 2, ""},
			with(keys{"order:": 0, "user:": 500}, "+lost-keys=user:*"),
		},
		"a sixth of a steady family": {week, with(keys{"user:": 840}, "+lost-keys=user:*"), with(keys{"user:": 100}, "+lost-keys=user:*")},
		"a slow loss": {
			week, with(keys{"user:": 970}, ""), with(keys{"user:": 940}, ""), with(keys{"user:": 910}, ""), with(keys{"user:": 880}, "+lost-keys=user:*"),
		},
		"a slow loss of keys with a long TTL": {
			{backup{keys: shop(keys{"licence:": 1000})}, 9, ""}, with(keys{"licence:": 930}, ""), with(keys{"licence:": 860}, ""), with(keys{"licence:": 720}, "+lost-keys=licence:*"),
		},
		"sessions expire, and no new ones come": {week, with(keys{"session:": 275}, ""), with(keys{"session:": 250}, ""), with(keys{"session:": 225}, ""), with(keys{"session:": 200}, "")},
		"a weekend that mended is a cycle the week after": {
			{whole, 4, ""}, with(keys{"order:": 260}, "+lost-keys=order:*"), {whole, 6, ""}, with(keys{"order:": 260}, ""), {whole, 6, ""}, with(keys{"order:": 260}, ""),
		},
		"a slow loss from the first night":  {{whole, 1, ""}, with(keys{"user:": 900}, ""), with(keys{"user:": 800}, ""), with(keys{"user:": 700}, "+lost-keys=user:*")},
		"a loss spread over small families": {{backup{keys: tenants(15)}, 1, ""}, {backup{keys: tenants(8)}, 1, "+lost-keys=total"}},
		"values are emptied":                {{backup{keys: shop(nil), size: 1000}, 1, ""}, {backup{keys: shop(nil), size: 10}, 1, "+lost-keys=user:*"}},
		"a standing breach hides nothing": {
			flags(shop(nil), lowLimit, "+max-total-memory=total"), flags(shop(nil), lowLimit, "max-total-memory=total"),
			flags(noOrders, lowLimit, "+lost-keys=order:* max-total-memory=total"),
			flags(shop(keys{"order:": 0, "session:": 0}), lowLimit, "+lost-keys=session:* lost-keys=order:* max-total-memory=total"),
		},
		"a damaged night is no baseline, and ends no loss": {
			{whole, 1, ""}, {backup{keys: noOrders, damaged: true}, 1, "+damaged=shard0"}, {backup{keys: noOrders}, 1, "+lost-keys=order:*"},
			{backup{keys: shop(nil), damaged: true, accept: true}, 1, "+damaged=shard0 lost-keys=order:*"}, {backup{keys: noOrders}, 1, "lost-keys=order:*"},
		},
		"other sizes and depths hide no loss": {
			{whole, 1, ""},
			flags(noOrders, func(s *analyze.Settings, _ *nightly.Options) {
				s.Depth, s.Sizing.Target, s.MaxElements = 1, "valkey-9.1", 7
			}, "+lost-keys=order:*"),
			{whole, 1, ""},
		},
		"other filters are no loss, and end none": {
			{whole, 1, ""}, flags(shop(nil), func(s *analyze.Settings, _ *nightly.Options) { s.Filter.Match = []string{"order:*"} }, ""),
			{whole, 1, ""}, {backup{keys: noOrders}, 1, "+lost-keys=order:*"},
			flags(noOrders, func(s *analyze.Settings, _ *nightly.Options) { s.Filter.Match = []string{"user:*"} }, "lost-keys=order:*"), {whole, 1, ""},
		},
		"other family names leave the total": {
			{whole, 1, ""}, flags(noOrders, func(s *analyze.Settings, _ *nightly.Options) { s.Patterns = []string{"u*"} }, "+lost-keys=total"),
		},
		"redacted": {
			{backup{keys: shop(nil), redact: true}, 2, ""}, {backup{keys: noOrders, redact: true}, 1, "+lost-keys=order:*"}, {backup{keys: shop(nil), redact: true}, 1, ""},
		},
		"redaction hides a loss's name, and keeps the loss": {
			{whole, 1, ""}, {backup{keys: noOrders}, 1, "+lost-keys=order:*"}, {backup{keys: noOrders, redact: true}, 1, "+lost-keys=total lost-keys=*"},
			{backup{keys: noOrders, redact: true, accept: true}, 2, ""},
		},
		"an allowed family":                       {{whole, 1, ""}, flags(noOrders, func(_ *analyze.Settings, o *nightly.Options) { o.Limits.Allow = []string{"order:*"} }, "")},
		"a queue drains":                          {{backup{keys: shop(keys{"queue:": 900})}, 9, ""}, {whole, 1, ""}},
		"a steady family that is named like work": {{backup{keys: shop(keys{"task:": 900})}, 9, ""}, {whole, 1, "+lost-keys=task:*"}},
		"a shard is lost": {
			{backup{keys: shop(nil), shards: 8}, 1, ""}, {backup{keys: shop(nil), shards: 8, missing: 1}, 1, "+lost-shard=total"},
			{backup{keys: shop(nil), shards: 8, missing: 1}, 2, "lost-shard=total"}, {backup{keys: shop(nil), shards: 8}, 1, ""},
		},
		"the last shard of the same backup is lost": {
			{backup{keys: shop(nil), shards: 8}, 1, ""}, {backup{keys: shop(nil), shards: 8, missing: 1, same: true}, 1, "+lost-shard=total"},
			{backup{keys: shop(nil), shards: 8, same: true}, 1, ""},
		},
		"a reshard": {{backup{keys: shop(nil), shards: 3}, 1, ""}, {backup{keys: shop(nil), shards: 2}, 1, ""}},
		"a stale shard": {
			{backup{keys: shop(nil), shards: 3}, 1, ""}, {backup{keys: shop(nil), shards: 3, stale: 1}, 1, "+stale-shard=shard0"},
			{backup{keys: shop(nil), shards: 3, stale: 2}, 1, "stale-shard=shard0"}, {backup{keys: shop(nil), shards: 3}, 1, ""},
		},
		"sudden growth":  {{whole, 1, ""}, with(keys{"event:": 800}, "+max-growth=total"), with(keys{"event:": 800}, "")},
		"a cache swells": {week, with(keys{"page:": 800}, "+max-growth=total")},
		"a limit on shrinking": {
			with(keys{"page:": 500}, ""), flags(shop(nil), func(_ *analyze.Settings, o *nightly.Options) { o.Limits.MaxShrink = 10 }, "+max-shrink=total"),
		},
		"full on the first night": {flags(shop(nil), func(_ *analyze.Settings, o *nightly.Options) { o.MaxMemory = 1000 }, "+full-within=total")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var history nightly.History
			night := 0
			for i, step := range steps {
				for range step.nights {
					if !step.same {
						night++
					}
					require.Equal(t, step.want, alarmsOf(step.judge(t, &history, night)), "step %d, night %d", i, night)
				}
			}
		})
	}
}

func TestAnOlderOrMisdatedBackupEndsNoLoss(t *testing.T) {
	whole, lost := backup{keys: keys{"user:": 200, "order:": 200}}, backup{keys: keys{"user:": 200}}
	var history nightly.History
	whole.judge(t, &history, 1)
	lost.judge(t, &history, 2)
	assert.Contains(t, whole.judge(t, &history, 1).Notes[1], "older than one that was checked before")
	whole.judge(t, &history, 9000)
	assert.Contains(t, alarmsOf(lost.judge(t, &history, 3)), "lost-keys=order:*")
}

func TestAShardThatIsGoneForGoodLeavesTheForecast(t *testing.T) {
	var history nightly.History
	for night := range 6 {
		b := backup{keys: keys{"user:": 300}, shards: 3, missing: night / 4, accept: true}
		n := b.judge(t, &history, night)
		assert.Equal(t, night == 4, len(n.Trend.Stale) > 0)
		assert.Equal(t, night != 4, n.OK)
	}
}

func TestMemoryRunsOutWithinTwoWeeks(t *testing.T) {
	const fullOn = 30
	on := func(night int) *backup { return &backup{keys: keys{"user:": 600 + 10*night}} }
	limit := on(fullOn).judge(t, &nightly.History{}, fullOn).Used
	var history nightly.History
	for night := range 20 {
		b := on(night)
		b.flags = func(_ *analyze.Settings, o *nightly.Options) { o.MaxMemory = limit }
		if n := b.judge(t, &history, night); night >= 18 {
			assert.Contains(t, alarmsOf(n), "full-within")
			assert.InDelta(t, fullOn-night, *n.DaysUntilFull, 1.5)
			assert.False(t, n.LastsAYear())
			assert.InDelta(t, (limit-n.Used)*365/int64(fullOn-night), n.InAYear.Within[0].Bytes-n.Used, float64(n.Used))
		} else if night < 15 {
			assert.Empty(t, n.Alarms)
		}
	}
}

func TestThin(t *testing.T) {
	start := time.Date(2027, 1, 1, 4, 0, 0, 0, time.UTC)
	var kept []time.Time
	for night := range 3 * 365 {
		kept, _ = nightly.Thin(append(kept, start.AddDate(0, 0, night)), func(at time.Time) time.Time { return at })
	}
	last := kept[len(kept)-1]
	for at := start; !at.After(last); at = at.AddDate(0, 0, 1) {
		age := int(last.Sub(at).Hours() / 24)
		assert.Equal(t, age < 30 || at.Day() == 1 || at.Weekday() == time.Monday && age < 30+52*7, slices.Contains(kept, at), at)
	}
	_, dropped := nightly.Thin(append(kept, last.AddDate(70, 0, 0)), func(at time.Time) time.Time { return at })
	assert.LessOrEqual(t, len(dropped), 2, "a wrong clock counts as one night")
}
