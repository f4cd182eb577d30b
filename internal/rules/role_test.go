package rules_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/internal/rules"
	"github.com/rdblens/rdblens/internal/testdump"
)

func TestAdviceFollowsTheRole(t *testing.T) {
	type builder = *testdump.Builder
	numbered := func(n int, format string) (list []string) {
		for i := range n {
			list = append(list, fmt.Sprintf(format, i))
		}
		return list
	}
	each := func(n int, format string, add func(b builder, name string)) func(builder) {
		return func(b builder) {
			for _, name := range numbered(n, format) {
				add(b, name)
			}
		}
	}
	rqJob := func(b builder, name, status string) {
		b.Fields(name, "status", status, "origin", "mail", "created_at", "2026", "timeout", "180", "data", "x")
	}
	bullJob := []string{"name", "a", "data", "{}", "opts", "{}", "timestamp", "1", "delay", "0", "priority", "0"}
	const sidekiqJob = `{"class":"Mail","args":[],"jid":"%d"}`
	const harmful = `(?i)\b(expire|ttl|trim|compress|unlink|delete|split)\b`

	for name, test := range map[string]struct {
		add         func(builder)
		want        string
		says, never string
	}{
		"long queue": {func(b builder) { b.List("queue:mail", numbered(6000, sidekiqJob)...) }, "warning big-key", "workers are behind", harmful},
		"schedule":   {func(b builder) { b.Scored("schedule", 1.8e9, numbered(6000, sidekiqJob)...) }, "notice big-key", "wait for their time", harmful},
		"geo":        {func(b builder) { b.Scored("cafes", 3480343273965391, numbered(6000, "cafe %d")...) }, "warning big-key", "GEO search", harmful},
		"bitmap":     {func(b builder) { b.Text("seen", strings.Repeat("\x00\x10", 1<<20)) }, "warning big-key", "BITCOUNT", harmful},
		"big JSON":   {func(b builder) { b.Text("doc", "["+strings.Repeat("1,", 9000)+"1]") }, "notice big-string", "compress", "DEL"},
		"big gzip":   {func(b builder) { b.Text("doc", "\x1f\x8b\x08"+strings.Repeat("x", 20_000)) }, "notice big-string", "GET", "compress"},
		"hot queue":  {func(b builder) { b.Freq(200).List("queue:mail", numbered(3, sidekiqJob)...) }, "notice hot-key", "does not help", harmful},
		"hot limit":  {func(b builder) { b.TTL(5).Freq(200).Text("rlflx:a", "900000") }, "warning hot-key", "writes a rate limit", "refresh"},
		"cold jobs": {
			each(500, "rq:job:%d", func(b builder, name string) { rqJob(b.Idle(1e7), name, "scheduled") }), "notice cold", "no worker takes it", harmful,
		},
		"counts of visitors": {add: each(100, "hll:%d", func(b builder, name string) { b.Text(name, "HYLL"+strings.Repeat("\x00", 12300)) })},
		"healthy queue": {add: each(3000, "rq:job:%d", func(b builder, name string) {
			if len(name) > len("rq:job:999") {
				rqJob(b, name, "queued")
			} else {
				rqJob(b.TTL(int64(name[len(name)-1])), name, "finished")
			}
		})},
		"waiting jobs": {add: each(3000, "bull:mail:%d", func(b builder, name string) { b.Fields(name, bullJob...) })},
		"completed jobs": {
			each(1000, "bull:mail:%d", func(b builder, name string) { b.Fields(name, append(bullJob, "finishedOn", "2")...) }),
			"notice no-ttl", "removeOnComplete", "EXPIRE",
		},
		"results": {
			each(10_000, "celery-task-meta-%d", func(b builder, name string) { b.Text(name, `{"status": "SUCCESS", "result": 1}`) }),
			"warning no-ttl", "result_expires", "EXPIRE",
		},
		"cache": {each(2000, ":1:book:%d", func(b builder, name string) { b.Text(name, "\x80\x04\x95.") }), "notice no-ttl", "TIMEOUT", "EXPIRE"},
	} {
		t.Run(name, func(t *testing.T) {
			sum, err := analyze.Summarize(bytes.NewReader(ordinary(test.add)), analyze.DefaultSettings(), analyze.Options{})
			require.NoError(t, err)
			findings := rules.Apply(sum, sum.Families())
			if test.want == "" {
				assert.Empty(t, verdicts(findings))
				return
			}
			require.Len(t, findings, 1, verdicts(findings))
			f := findings[0]
			assert.Equal(t, test.want, f.Severity+" "+f.Rule)
			assert.Contains(t, f.Message+f.Advice, test.says)
			assert.NotRegexp(t, test.never, f.Advice+" "+f.Command)
		})
	}
}
