package savings

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
)

type builder = testdump.Builder

// A run is a way to make a plan. The zero value is the command's.
type run struct {
	limit    int64
	parallel bool
	match    string
	slots    []summary.SlotRange
	redact   bool
}

func (r run) plan(t *testing.T, dumps ...[]byte) *Plan {
	t.Helper()
	planner, settings := NewPlanner(), summary.DefaultSettings()
	if r.limit > 0 {
		planner.sample.limit = r.limit
	}
	if r.match != "" {
		settings.Filter.Match = []string{r.match}
	}
	settings.Filter.Slots = r.slots
	sums := make([]*analyze.Summary, len(dumps))
	var readers sync.WaitGroup
	for i, dump := range dumps {
		readers.Go(func() {
			sums[i], _ = planner.Summarize(bytes.NewReader(dump), settings, summary.Options{Name: fmt.Sprint(i), Parallel: r.parallel})
		})
		if !r.parallel {
			readers.Wait()
		}
	}
	readers.Wait()
	merger := aggregate.Merger{AllowDuplicates: true}
	for _, sum := range sums {
		require.NoError(t, merger.Add(sum))
	}
	plan, err := planner.Plan(merger.Summary(), Options{Redact: r.redact})
	require.NoError(t, err)
	return plan
}

// dumpOf writes n keys or groups of keys, as the release that needs least memory.
func dumpOf(n int, write func(b *builder, i int)) []byte {
	b := testdump.New().Aux("valkey-ver", "9.1.0")
	for i := range n {
		write(b, i)
	}
	return b.Bytes()
}

// image returns bytes that depend on the seed alone, and do not compress.
func image(seed, size int) string {
	data, random := []byte("\x89PNG"), rand.New(rand.NewPCG(uint64(seed), 0))
	for len(data) < size {
		data = append(data, byte(random.Uint32()))
	}
	return string(data)
}

func document(id int) string {
	return fmt.Sprintf(`{"id":%d,"secret":"hunter2","lines":[%s0]}`, id, strings.Repeat(`{"state":"shipped"},`, 40+id%30))
}

func job(b *builder, name string, more ...string) {
	b.Fields(name, append([]string{"name", "send", "data", image(len(name), 2000), "opts", "{}", "timestamp", "1", "delay", "0", "priority", "0"}, more...)...)
}

func rqJob(b *builder, name string) {
	b.Fields(name, "created_at", "now", "data", image(0, 2000), "origin", "active", "timeout", "180", "status", "queued")
}

func ids(n int) (list []string) {
	for i := range n {
		list = append(list, fmt.Sprint(i))
	}
	return list
}

func TestWhichSteps(t *testing.T) {
	name := func(prefix string, id int) string { return fmt.Sprint(prefix, id) }
	for _, c := range []struct {
		name  string
		keys  int
		write func(b *builder, i int)
		match string
		want  []string
	}{
		{"nothing to save", 300, func(b *builder, i int) { b.Text(name("img:", i), image(i, 1000)) }, "", nil},
		{"dense ids", 2000, func(b *builder, i int) { b.Int(name("seen:", i), 1) }, "", []string{"bucket seen:* 100"}},
		{"ids with gaps", 2000, func(b *builder, i int) { b.Int(name("seen:", 40*i), 1) }, "", []string{"bucket seen:* 1000"}},
		{"ids far apart", 2000, func(b *builder, i int) { b.Int(name("seen:", 77777*i), 1) }, "", nil},
		{"counters that expire", 2000, func(b *builder, i int) { b.TTL(60).Int(name("seen:", i), 1) }, "", nil},
		{"keys that have expired", 300, func(b *builder, i int) { b.TTL(-60).Text(name("doc:", i), document(i)) }, "", nil},
		{"small bitmaps", 2000, func(b *builder, i int) { b.Text(name("flags:", i), "\x00\x80\x01") }, "", nil},
		{"large bitmaps", 50, func(b *builder, i int) { b.Text(name("dau:", i), strings.Repeat("\x00\x00\x00\x00\x00\x10", 2000)) }, "", nil},
		{"HyperLogLogs", 50, func(b *builder, i int) { b.Idle(9e6).Text(name("uv:", i), "HYLL"+strings.Repeat("\x00", 12300)) }, "", nil},
		{"documents", 60, func(b *builder, i int) { b.Text(name("doc:", i), document(i)) }, "", []string{"compress doc:*"}},
		{"a huge value", 1, func(b *builder, _ int) { b.Text("log", strings.Repeat("a line of text\n", 200_000)) }, "", []string{"compress log"}},
		{"a huge field after many small ones", 1, func(b *builder, _ int) {
			b.Fields("notes", append(ids(60_000), "text", strings.Repeat("a line of text\n", 200_000))...)
		}, "", []string{"compress notes"}},
		{"hashes that a search index covers", 30, func(b *builder, i int) {
			if title := []any{"body\x00", 0, 1, 0, 0, 0, 1.0}; i == 0 {
				b.ModuleData("ft_index0", 25, 1, "docs\x00", 0, 1, title, "HASH\x00", 1, "doc:\x00", 0, 0, 0, 0, 1.0, 0, 0, 0, 0)
			}
			b.Fields(name("doc:", i), "body", document(i)).Fields(name("note:", i), "body", document(i))
		}, "", []string{"compress note:*"}},
		{"equal values", 300, func(b *builder, i int) { b.Text(name("img:", i), image(i%10, 1000)) }, "", []string{"dedupe img:*"}},
		{"equal huge values", 2, func(b *builder, i int) { b.Text(name("img:", i), image(0, 3<<20)) }, "", []string{"dedupe img:*"}},
		{"values that differ at the end", 20, func(b *builder, i int) { b.Text(name("img:", i), image(0, 200_000)+fmt.Sprint(i)) }, "", nil},
		{"a copy in another family", 300, func(b *builder, i int) { b.Text(name("old:", i), image(i, 1000)).Text(name("new:", i), image(i, 1000)) }, "", nil},
		{"like families", 200, func(b *builder, i int) {
			b.Text(fmt.Sprintf("doc:%s:%d", []string{"red", "green", "blue", "grey"}[i%4], i), document(i))
			b.Text(name("img:", i), image(i, 6000))
		}, "", []string{"compress doc:*:*"}},
		{"long names", 2000, func(b *builder, i int) { b.TTL(60).Int(name("production:billing-service:invoice:", i), 1) }, "",
			[]string{"shorten production:billing-service:invoice:* p:bs:i:*"}},
		{"a framework's names", 2000, func(b *builder, i int) { b.Int(name("laravel_database_laravel_thing:", i), 1) }, "", nil},
		{"idle keys", 300, func(b *builder, i int) { b.Idle(i*units.Day/5).Text(name("img:", i), image(i, 1000)) }, "", []string{"cold img:*"}},
		{"waiting jobs", 100, func(b *builder, i int) {
			if job(b.Idle(9e6), name("bull:mail:", i)); i == 50 {
				b.List("bull:mail:wait", ids(100)...)
			}
		}, "", nil},
		{"finished jobs", 100, func(b *builder, i int) {
			if job(b, name("bull:mail:", i), "finishedOn", "2"); i == 50 {
				b.Scored("bull:mail:completed", 1, ids(100)...)
			}
		}, "", []string{"leftovers bull:mail:* finished"}},
		{"orphans", 100, func(b *builder, i int) { job(b, name("bull:mail:", i)) }, "", []string{"leftovers bull:mail:* orphaned"}},
		{"jobs whose queue a filter may hide", 100, func(b *builder, i int) { job(b, name("bull:mail:", i)) }, "bull:*", nil},
		{"jobs that RQ 2.4 is running", 100, func(b *builder, i int) {
			rqJob(b, name("rq:job:", i))
			b.Scored(name("rq:wip:video", i), 1, fmt.Sprint(i, ":2cafde9cecb14caf85b070a915af4d53"))
		}, "", nil},
		{"BullMQ's other keys, under a prefix of the application's", 60, func(b *builder, i int) {
			if job(b, name("shop:batch:", i)); i == 50 {
				b.List("shop:batch:wait", ids(60)...)
			}
			b.List(fmt.Sprintf("shop:batch:%d:logs", i), document(i)).List(fmt.Sprintf("shop:user:%d:logs", i), document(i))
		}, "", []string{"compress shop:user:*:logs"}},
		{"a queue named as another framework's", 100, func(b *builder, i int) {
			if rqJob(b, name("rq:job:", i)); i == 50 {
				b.List("rq:queue:active", ids(100)...)
			}
		}, "", nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			var got []string
			for _, step := range (run{match: c.match}).plan(t, dumpOf(c.keys, c.write)).Steps {
				if step.Measure == "restart" || step.Measure == "upgrade" { // the dump has all hashes as tables
					continue
				}
				detail := string(step.RenameTo) + step.Leftovers
				if step.BucketSize > 0 {
					detail = fmt.Sprint(step.BucketSize)
				}
				got = append(got, strings.TrimSpace(step.Measure+" "+string(step.Subject)+" "+detail))
			}
			assert.Equal(t, c.want, got)
		})
	}
}

func TestSweepStopsWhereItNoLongerPays(t *testing.T) {
	plan := run{}.plan(t, dumpOf(200, func(b *builder, i int) {
		if b.Hash(fmt.Sprint("h:", i), 520); i == 0 {
			b.Hash("big", 1500)
		}
		b.Scored(fmt.Sprint("z:", i), 1, ids(200+700*(i/199))...)
	}))
	require.Len(t, plan.Steps, 2)
	assert.Equal(t, map[string]int64{"hash-max-listpack-entries": 1024}, plan.Steps[1].Settings)
	assert.Equal(t, map[string]int64{"zset-max-listpack-entries": 256}, plan.Steps[0].Settings)
}

func TestCodeDoesNotHideASetting(t *testing.T) {
	plan := run{}.plan(t, dumpOf(60, func(b *builder, i int) { b.Fields(fmt.Sprint("h:", i), "a", strings.Repeat("a street, ", 9), "b", "1") }))
	var measures []string
	for _, step := range plan.Steps {
		measures = append(measures, step.Measure)
	}
	assert.Equal(t, []string{"compress", "config"}, measures)
}

func shop(shard int) []byte {
	return dumpOf(12_000, func(b *builder, i int) {
		id := 100_000*shard + i
		switch b.Int(fmt.Sprint("seen:", id), int32(i)); i % 10 {
		case 0:
			b.TTL(60).Text(fmt.Sprint("doc:", id), document(id))
		case 1, 2:
			b.Text(fmt.Sprint("img:", id), image(id/40, 600))
		case 3:
			b.Idle(40*units.Day).Text(fmt.Sprint("old:", id), document(id))
		}
	})
}

func TestSampleAgreesWithAllKeys(t *testing.T) {
	dumps := [][]byte{shop(0), shop(1)}
	whole, sampled := run{limit: 1 << 30}.plan(t, dumps...), run{limit: 4 << 20}.plan(t, dumps...)
	require.Equal(t, whole.Keys, whole.SampledKeys)
	require.Less(t, sampled.SampledKeys, whole.Keys/5)
	prices := func(plan *Plan) map[string]int64 {
		prices := map[string]int64{"total": plan.Total, "with deletions": plan.TotalWithDeletions}
		for _, step := range plan.Steps {
			prices[step.Title+" "+string(step.Subject)] = step.Bytes
		}
		return prices
	}
	require.Len(t, prices(sampled), len(prices(whole)))
	for name, bytes := range prices(whole) {
		assert.InEpsilon(t, bytes, prices(sampled)[name], 0.03, name)
	}
	assert.Equal(t, sampled, run{limit: 4 << 20, parallel: true}.plan(t, dumps...), "threads must not matter")
}

func TestNoByteCountsTwice(t *testing.T) {
	plan := run{}.plan(t, dumpOf(60, func(b *builder, i int) { b.Idle(40*units.Day).Text(fmt.Sprint("doc:", i), document(i)) }))
	require.Len(t, plan.Steps, 2)
	cold, compress := plan.Steps[0], plan.Steps[1]
	assert.Equal(t, compress.Bytes, plan.Total)
	assert.InDelta(t, plan.RestoreBytes, cold.Bytes, 1, "deleting every key frees all")
	assert.InDelta(t, plan.RestoreBytes, plan.TotalWithDeletions, 1, "and compressing them first frees no more")
}

func TestDeletingIdleKeysSparesSharedIntegers(t *testing.T) {
	b := testdump.New() // a release that shares them
	for i := range 60 {
		b.Idle(40*units.Day).Text(fmt.Sprint("thing:", i), document(i)).Idle(40*units.Day).Int(fmt.Sprint("thing:", 100+i), 1)
	}
	plan := run{}.plan(t, b.Bytes())
	assert.EqualValues(t, 60, plan.Steps[0].Keys)
	assert.Contains(t, plan.Steps[0].How, "OBJECT REFCOUNT")
}

func TestShowsNoValueAndRedactsNames(t *testing.T) {
	dump := dumpOf(3, func(b *builder, i int) {
		b.Text("notes-of-"+[]string{"alice", "bob", "carol"}[i], strings.Repeat(document(i), 40))
	})
	for _, redact := range []bool{false, true} {
		plan := run{redact: redact}.plan(t, dump)
		text, err := json.Marshal(plan)
		require.NoError(t, err)
		require.NotEmpty(t, plan.Steps)
		assert.NotContains(t, string(text), "hunter2")
		assert.Equal(t, !redact, strings.Contains(string(text), "alice"))
	}
}

func TestDamageLeavesNoPlan(t *testing.T) {
	dump := dumpOf(60, func(b *builder, i int) { b.Text(fmt.Sprint("doc:", i), document(i)) })
	plan := run{}.plan(t, dump, dump[:len(dump)-20])
	assert.False(t, plan.Complete)
	assert.Empty(t, plan.Steps)
}

// A small part of the slots has few ids of each thousand, but a hash for a thousand would be too large to pack.
func TestBucketsHoldTheIDsOfAllSlots(t *testing.T) {
	const few = 1000
	for nodeSlots, r := range map[int]run{few: {}, keyname.Slots / 3: {slots: []summary.SlotRange{{Last: few}}}} {
		plan := r.plan(t, dumpOf(200_000, func(b *builder, i int) {
			name := fmt.Sprint("seen:", i*7919%200_000)
			if slot, _ := keyname.Slot([]byte(name)); slot < nodeSlots {
				b.Int(name, 1e6)
			}
		}))
		require.NotEmpty(t, plan.Steps)
		assert.EqualValues(t, 100, plan.Steps[0].BucketSize, nodeSlots)
	}
}
