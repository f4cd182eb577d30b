package cli_test

import (
	"bytes"
	"compress/gzip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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

func TestTrafficExitStatus(t *testing.T) {
	capture, dump := contentsOf(t, fixtures.Path("demo-monitor.txt")), contentsOf(t, fixtures.Path("demo.rdb"))
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := packer.Write(capture)
	require.NoError(t, err)
	require.NoError(t, packer.Close())
	assert.Equal(t, rdblensWith(capture, "traffic", "-"), rdblensWith(packed.Bytes(), "traffic", "-"))

	for _, damaged := range []ran{
		rdblensWith(packed.Bytes()[:packed.Len()-1], "traffic", "-"),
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
