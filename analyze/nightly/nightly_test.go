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
	"github.com/rdblens/rdblens/internal/owner"
	"github.com/rdblens/rdblens/internal/testdump"
)

const day = 86400

// A backup is one night's keys, and the flags that they are read with.
type backup struct {
	keys    map[string]int // by prefix; sessions, pages, licences and user:9 have a TTL
	size    int            // of the values of user:
	log     int            // the items of a list, or 0 for none
	streams int
	otherDB int // more users, in database 1
	shards  int
	emptied int // shards, from the end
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
			for i := shard; i < b.keys[prefix] && (shard < shards-b.emptied || i == shard); i += shards {
				id, size := 1000+i, 100
				if life := map[string]int{"session:": 14 * day, "page:": 3600, "licence:": 2000 * day, "user:9": 30 * day}[prefix]; life > 0 {
					id += 100_000 * at
					dump.TTL(int64(at*day + 10 + life*i/b.keys[prefix]))
				} else if prefix == "user:" {
					size = cmp.Or(b.size, size)
				}
				dump.String(fmt.Sprint(prefix, id), size)
			}
		}
		if shard == 0 {
			for i := range b.streams {
				dump.Stream(fmt.Sprint("events:", i))
			}
			if b.log > 0 {
				dump.List("audit", slices.Repeat([]string{strings.Repeat("x", 1000)}, b.log)...)
			}
			for i := range b.otherDB {
				dump.DB(1).String(fmt.Sprint("user:", i), 100)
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
	checker.ForReport = true
	checker.Redact = b.redact
	var merger analyze.Merger
	for i, dump := range b.dumps(night) {
		s, _ := checker.Summarize(bytes.NewReader(dump), analyze.Options{Name: fmt.Sprint("shard", i)})
		require.NoError(t, merger.Add(s))
	}
	sum := merger.Summary()
	verdict, err := checker.Judge(sum, nil, time.Time{})
	require.NoError(t, err)
	report, err := analyze.NewReport(sum, 10)
	require.NoError(t, err)
	result, err := history.Add(report, verdict, options)
	require.NoError(t, err)
	var saved bytes.Buffer
	require.NoError(t, history.Write(&saved))
	read, err := nightly.ReadHistory(saved.Bytes())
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
	scattered := func(n int) keys {
		all := keys{}
		for _, a := range "abcdefgh" {
			for depth := range 5 {
				all[string(a)+"x"+strings.Repeat(":part", depth)+":"] = n
			}
		}
		return all
	}
	// crm has twelve tenants in one family, of which acme is 3.6%.
	crm := func(changes keys, want string) step {
		all := keys{"crm:acme:contact:": 70}
		for _, name := range strings.Fields("bolt core dune echo flux gale hive iris jade kite luna") {
			all["crm:"+name+":contact:"] = 170
		}
		maps.Copy(all, changes)
		return step{backup{keys: all}, 1, want}
	}
	times := func(nights int, s step) step { return step{s.backup, nights, s.want} }
	accepting := func(s step) step { s.accept = true; return s }
	owned := func(file string, s step) step {
		s.flags = func(settings *analyze.Settings, _ *nightly.Options) {
			settings.Depth = 0
			settings.Owners, _ = owner.Read(strings.NewReader(file))
		}
		return s
	}
	oneFamily := func(s *analyze.Settings, _ *nightly.Options) { s.Patterns = []string{"v2:*"} }
	const byTenant = "crm:*:contact:* $1"
	noAcme, threeGone := keys{"crm:acme:contact:": 0}, keys{"crm:bolt:contact:": 0, "crm:core:contact:": 0, "crm:dune:contact:": 0}
	with3Gone := func(changes keys) keys { maps.Copy(changes, threeGone); return changes }
	for name, steps := range map[string][]step{
		"a small tenant": {
			crm(nil, ""), crm(noAcme, "+lost-keys=crm:acme:"), times(10, crm(noAcme, "lost-keys=crm:acme:")), crm(nil, ""),
			crm(noAcme, "+lost-keys=crm:acme:"), accepting(crm(noAcme, "")), crm(noAcme, ""),
		},
		"a tenant that another outgrows": {crm(nil, ""), crm(keys{"crm:acme:contact:": 0, "crm:mint:contact:": 200}, "+lost-keys=crm:acme:")},
		"a tenant with a number":         {crm(keys{"crm:42:contact:": 70}, ""), crm(nil, "+lost-keys=crm:42:")},
		"a tenant under a version": {
			{backup{keys: keys{"v2:acme:": 60, "v2:bolt:": 900, "v2:core:": 900}, flags: oneFamily}, 1, ""},
			{backup{keys: keys{"v2:mint:": 60, "v2:bolt:": 900, "v2:core:": 900}, flags: oneFamily}, 1, "+lost-keys=v2:acme:"},
		},
		"a batch that the next replaces": {crm(keys{"crm:42:contact:": 70}, ""), crm(keys{"crm:43:contact:": 70}, "")},
		"a month that is dropped":        {crm(keys{"crm:2026-11:contact:": 70}, ""), crm(nil, "")},
		"a tenant's backlog drains":      {times(9, crm(keys{"crm:acme:queue:": 500}, "")), crm(nil, "")},
		"a tenant goes with its backlog": {crm(keys{"crm:acme:job:": 60}, ""), crm(noAcme, "+lost-keys=crm:acme:")},
		"a family's loss stands for its tenants, and hides no other": {
			times(9, crm(nil, "")), crm(threeGone, "+lost-keys=crm:*:contact:*"), crm(threeGone, "lost-keys=crm:*:contact:*"),
			crm(with3Gone(keys{"crm:acme:contact:": 0}), "+lost-keys=crm:acme: lost-keys=crm:*:contact:*"), accepting(crm(with3Gone(keys{"crm:acme:contact:": 0}), "")),
			crm(with3Gone(keys{"crm:acme:contact:": 0}), ""),
		},
		"a restore leaves a tenant out": {
			times(9, crm(nil, "")), crm(with3Gone(keys{"crm:acme:contact:": 0}), "+lost-keys=crm:*:contact:*"), crm(noAcme, "+lost-keys=crm:acme:"),
		},
		"an owner": {owned(byTenant, crm(nil, "")), owned(byTenant, crm(noAcme, "+lost-keys=acme")), crm(noAcme, "lost-keys=acme"), owned(byTenant, crm(nil, ""))},
		"an owner's keys are given to another": {
			owned("crm:acme:* ann\ncrm:bolt:* bob", crm(nil, "")), owned("crm:acme:* cy\ncrm:bolt:* bob", crm(keys{"crm:bolt:contact:": 0}, "+lost-keys=bob")),
		},
		"a database":             {{backup{keys: shop(nil), otherDB: 60}, 1, ""}, {whole, 1, "+lost-keys=database 1"}},
		"a stream":               {{backup{keys: shop(nil), streams: 1}, 1, ""}, {whole, 1, "+lost-keys=events:*"}, {backup{keys: shop(nil), streams: 1}, 1, ""}},
		"one of 16 streams":      {{backup{keys: shop(nil), streams: 16}, 9, ""}, {backup{keys: shop(nil), streams: 15}, 1, "+lost-keys=events:*"}},
		"a list that was steady": {{backup{keys: shop(nil), log: 100}, 3, ""}, {whole, 1, "+lost-keys=audit"}},
		"a list that was a backlog": {
			{backup{keys: shop(nil), log: 70}, 1, ""}, {backup{keys: shop(nil), log: 100}, 1, ""}, {backup{keys: shop(nil), log: 130}, 1, ""}, {whole, 1, ""},
		},
		"keys with a TTL make up for none without": {
			{backup{keys: shop(keys{"user:9": 3000, "user:": 200})}, 1, ""}, with(keys{"user:9": 3000, "user:": 0}, "+lost-keys=user:*"),
		},
		"keys are given a TTL": {week, times(3, with(keys{"user:9": 1000, "user:": 0}, ""))},
		"a shard comes back empty": {
			{backup{keys: shop(nil), shards: 20}, 1, ""}, {backup{keys: shop(nil), shards: 20, emptied: 1}, 1, "+lost-shard=total"}, {backup{keys: shop(nil), shards: 20}, 1, ""},
		},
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
		"a loss spread over small families": {{backup{keys: scattered(15)}, 1, ""}, {backup{keys: scattered(8)}, 1, "+lost-keys=total"}},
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
		"an allowed family":                       {{whole, 1, ""}, flags(noOrders, func(_ *analyze.Settings, o *nightly.Options) { o.Limits.Allow = []string{"order:*"} }, "+lost-keys=order:*")},
		"an ignored family":                       {{whole, 1, ""}, flags(noOrders, func(_ *analyze.Settings, o *nightly.Options) { o.IgnoreLoss = []string{"order:*"} }, "")},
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
