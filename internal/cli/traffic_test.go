package cli_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rdblens/rdblens/fixtures"
)

func TestTrafficText(t *testing.T) {
	capture := fixtures.Path("demo-monitor.txt")
	text := stdoutOf(t, "traffic", capture, fixtures.Path("demo.rdb"), "--max-rate", "50")
	assert.Contains(t, text, "chart:episodes peaks at")
	assert.Regexp(t, `bytes touched\n  show:1042:notes +HGETALL`, text)
	assert.NotContains(t, text, "WITHSCORES")
	assert.NotContains(t, stdoutOf(t, "traffic", capture), "peaks at")
	assert.NotContains(t, stdoutOf(t, "traffic", capture, "--exclude", "chart:*"), "chart:")
	assert.Regexp(t, `chart:episodes .* absent`, stdoutOf(t, "traffic", capture, fixtures.Path("lru.rdb")))
}

func TestTrafficFiltersByWhatTheDumpSays(t *testing.T) {
	capture, dump := fixtures.Path("demo-monitor.txt"), fixtures.Path("demo.rdb")
	// The busiest hash is not the busiest key, so it is found only if the filter comes before the cut.
	assert.NotRegexp(t, `Busiest keys.*\n.* hash `, stdoutOf(t, "traffic", capture, dump, "-n", "1"))
	hashes := stdoutOf(t, "traffic", capture, dump, "-n", "1", "--type", "hash", "--max-rate", "50")
	assert.Regexp(t, `Busiest keys.*\n.* hash `, hashes)
	assert.NotContains(t, hashes, "chart:episodes peaks at")
	assert.Contains(t, hashes, "that pass --type hash")
	assert.Equal(t, 2, rdblensWith(nil, "traffic", capture, "--min-memory", "1kb").status)
}

func TestTrafficExitStatus(t *testing.T) {
	capture, dump := contentsOf(t, fixtures.Path("demo-monitor.txt")), contentsOf(t, fixtures.Path("demo.rdb"))
	packed := gzipped(t, capture)
	assert.Equal(t, rdblensWith(capture, "traffic", "-"), rdblensWith(packed, "traffic", "-"))

	for _, damaged := range []ran{
		rdblensWith(packed[:len(packed)-1], "traffic", "-"),
		rdblensWith(capture, "traffic", "-", tempFile(t, "cut.rdb", dump[:len(dump)/2])),
		rdblensWith(capture, "traffic", "-", "no-such.rdb"),
	} {
		assert.Equal(t, 3, damaged.status)
		assert.True(t, strings.HasPrefix(damaged.stdout, "INCOMPLETE"))
		assert.NotContains(t, damaged.stdout, "absent")
	}

	none := rdblensWith([]byte("OK\nsecret\n"), "traffic", "-")
	assert.Equal(t, 3, none.status)
	assert.Contains(t, none.stderr, "no MONITOR output")
	assert.NotContains(t, none.stdout+none.stderr, "secret")

	noisy := rdblensWith(append([]byte("secret\n"), capture...), "traffic", "-", "-f", "json")
	assert.Zero(t, noisy.status)
	assert.Equal(t, "rdblens: -: 1 line could not be read (line 1)\n", noisy.stderr)

	assert.Equal(t, 2, rdblensWith(capture, "traffic", "-", "--max-rate", "nan").status)
	assert.Equal(t, 2, rdblensWith(capture, "traffic", t.TempDir()).status)
}
