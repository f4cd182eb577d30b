//go:build shared

package content_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/fixtures"
)

// The right answers are those of the README beside the dump.
func TestAnInstanceSharedByFrameworks(t *testing.T) {
	dump := fixtures.Read("../../shared/apps/apps.rdb")
	got := map[string]string{}
	for _, row := range patterns(t, summarize(t, dump, analyze.Options{})) {
		got[string(row.Pattern)] = strings.TrimSpace(row.Format + " " + label(row.Contents))
	}
	assert.Subset(t, got, map[string]string{
		"celery-task-meta-*": "json celery result", "reindex": "json celery queue", "rq:job:*": "zlib rq job",
		":1:product:*": "pickle django cache", "session:*": "pickle flask-session session", "bull:webhooks:*": "json bullmq job",
		"sess:*": "json connect-redis session", "rlflx:*": "integer rate-limiter-flexible rate-limit", "queue:billing": "json sidekiq queue",
		"schedule": "json sidekiq schedule", "PHPREDIS_SESSION:*": "php php session", "lock:order:*": "text lock",
		"wp:posts:*": "php", "rails:views/users/*/*": "marshal", "api:t:*:product:*": "json", "seen:*": "integer", "gz:page:*": "gzip",
		"reco:v3:*": "msgpack", "ship:pb:*": "protobuf", "hll:visitors:*": "hyperloglog", "dau:*": "bitmap", "geo:stores": "geo", "joblog:*": "text",
	})
}
