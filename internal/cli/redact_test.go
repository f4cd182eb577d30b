package cli_test

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/capacity"
	"github.com/rdblens/rdblens/analyze/check"
	"github.com/rdblens/rdblens/analyze/diff"
	"github.com/rdblens/rdblens/analyze/trend"
	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/output"
)

// Every planted secret holds this, and nothing else does.
const secretMark = "zqx"

func dumpWithSecrets(day int) []byte {
	b := testdump.New().Aux("ctime", fmt.Sprint(testdump.SavedAt+day*86400))
	for i := range 300 + 20*day {
		b.Freq(1).String(fmt.Sprintf("user:%d:profile", i), 20)
		b.TTL(9e5).String(fmt.Sprintf("inbox:ann.zqx@example.com:%d", i), 20) // shared by many, and still an address
		b.String(fmt.Sprintf("{bob.zqx@example.com}:cart:%d", i), 2000)
		b.String(fmt.Sprintf("api:zqxAbCdEfGhIjKlMnOpQrStUv:%d", i), 20)
	}
	for i := range 12 {
		b.TTL(9e5).Idle(9e6).String(fmt.Sprintf("user:carolzqx:%d", i), 20_000+day)
		b.TTL(-5).String(fmt.Sprintf("{zqxteam}:job:%d", i), 9000)
		b.String("reset/zqx"+strings.Repeat("k", i)+"/token", 9000+day)
	}
	for _, name := range []string{
		"zqx", "user:zqx:profile", "user:7:zqx", "\xff\xfezqx:\x00", "dave_zqx.smith", strings.Repeat("zqx:", 200), "user:" + strings.Repeat("zqx", 200),
	} {
		b.Freq(200).Hash(name, 6000+day)
	}
	return b.Bytes()
}

func assertNoSecret(t *testing.T, result ran, args []string) {
	for _, secret := range []string{secretMark, hex.EncodeToString([]byte(secretMark)), "example.com", "key_hex"} {
		assert.False(t, strings.Contains(result.stdout+result.stderr, secret), "%s in %q", secret, args)
	}
	assert.NotRegexp(t, `rdblens (inspect|split|keys) `, result.stdout, args)
}

func TestRedactLeavesNoSecretInAnyOutput(t *testing.T) {
	var nights []string
	for day := range 3 {
		nights = append(nights, tempFile(t, "dump.rdb", dumpWithSecrets(day)))
	}
	dump := dumpWithSecrets(3)
	cut := tempFile(t, "cut.rdb", dump[:len(dump)-1000])
	savedCut := tempFile(t, "cut.json", []byte(rdblensWith(nil, cut, "-f", "json").stdout))
	for _, last := range []string{nights[2], savedReport(t, nights[2]), cut, savedCut} {
		for _, c := range []struct{ args, formats []string }{
			{[]string{"report", last, "--all", "-n", "100"}, output.FormatsOf[*analyze.Report]()},
			{[]string{"report", nights[0], last}, []string{"json"}},
			{[]string{"check", last, "-n", "100", "--fail-on", "big-key,cold,expired,slot-skew"}, output.FormatsOf[*check.Check]()},
			{[]string{"capacity", last, "--shards", "8"}, output.FormatsOf[*capacity.Capacity]()},
			{[]string{"diff", nights[0], last, "-n", "100"}, output.FormatsOf[*diff.Diff]()},
			{[]string{"trend", nights[0], nights[1], last, "-n", "100"}, output.FormatsOf[*trend.Trend]()},
		} {
			for _, format := range c.formats {
				args := append(c.args[:len(c.args):len(c.args)], "-f", format, "--redact")
				result := rdblensWith(nil, args...)
				require.NotEqual(t, 2, result.status, result.stderr)
				assertNoSecret(t, result, args)
				if format != "prometheus" {
					assert.Contains(t, strings.ToLower(result.stdout), "redacted", args)
				}
				if format == "json" {
					plain := rdblensWith(nil, args[:len(args)-1]...)
					assert.Equal(t, plain.status, result.status, args)
					assert.True(t, strings.Contains(plain.stdout, secretMark), "the test plants nothing in %q", args)
				}
			}
		}
	}
	for _, flags := range [][]string{
		{"--match", "*zqx*", "--exclude", "user:zqx:*", "--regex", "zqx"}, {"--pattern", "user:carolzqx:*"}, {"--separator", "."}, {"--separator", "z"}, {"--depth", "32"},
	} {
		for _, command := range [][]string{{"report", nights[0]}, {"check", nights[0]}, {"diff", nights[0], nights[1]}, append([]string{"trend"}, nights...)} {
			args := append(append(command, flags...), "--redact", "-f", "json")
			result := rdblensWith(nil, args...)
			require.Less(t, result.status, 2, result.stderr)
			assertNoSecret(t, result, args)
		}
	}
}

type judgedReport struct {
	Redacted bool
	Totals   map[string]int64
	Patterns []struct {
		Pattern      string
		Keys, Memory int64
	}
	Findings []struct {
		Rule, Severity string
		Memory         int64
	}
}

func TestRedactKeepsFiguresAndFindings(t *testing.T) {
	tagged := testdump.New() // its tag skews a slot by memory alone
	for i := range 4000 {
		tagged.String(fmt.Sprint("page:", i), 10)
	}
	for i := range 110 {
		tagged.String(fmt.Sprint("{a@b.example}:", i), 3000)
	}
	for _, args := range [][]string{{tempFile(t, "tagged.rdb", tagged.Bytes())}, {"demo.rdb"}, {"cluster"}, {"odd-keys.rdb"}, {"demo.rdb", "demo-next.rdb"}} {
		t.Chdir(fixtures.Path("."))
		var plain, redacted judgedReport
		require.NoError(t, json.Unmarshal(contentsOf(t, savedReport(t, args...)), &plain))
		saved := savedReport(t, append(args, "--redact")...)
		require.NoError(t, json.Unmarshal(contentsOf(t, saved), &redacted))
		assert.True(t, redacted.Redacted)
		assert.Equal(t, plain.Totals, redacted.Totals)
		require.Len(t, redacted.Patterns, len(plain.Patterns))
		for i, row := range plain.Patterns {
			assert.Equal(t, row.Memory, redacted.Patterns[i].Memory)
			if row.Keys >= 120 {
				assert.Equal(t, row.Pattern, redacted.Patterns[i].Pattern)
			}
		}
		assert.ElementsMatch(t, plain.Findings, redacted.Findings, args)
		assert.Equal(t, string(contentsOf(t, saved)), stdoutOf(t, saved, "-f", "json", "--redact"))
		assert.Equal(t, stdoutOf(t, append(args, "--redact", "--all")...), stdoutOf(t, saved, "--all"))
	}
}

func TestRedactedReportsAsInputs(t *testing.T) {
	demo, next := fixtures.Path("demo.rdb"), fixtures.Path("demo-next.rdb")
	older, newer := savedReport(t, demo, "--redact"), savedReport(t, next, "--redact")
	diff, families := diffJSON(t, older, newer)
	assert.Empty(t, diff.Keys, "serial numbers do not match up")
	assert.Equal(t, "new", families["clip:*:waveform"].Status)
	assert.Equal(t, 2, rdblensWith(nil, "diff", older, next).status)
	assert.Equal(t, 2, rdblensWith(nil, "check", older, "--allow", "chart:*").status)

	shards := []string{savedReport(t, fixtures.Path("cluster/shard0.rdb"), "--redact"), savedReport(t, fixtures.Path("cluster/shard1.rdb"), "--redact")}
	assert.NotContains(t, stdoutOf(t, savedReport(t, shards...), "--all"), "same data twice")
}

func TestRedactComesAfterAllow(t *testing.T) {
	demo := fixtures.Path("demo.rdb")
	for _, input := range []string{demo, savedReport(t, demo)} {
		stdoutOf(t, "check", input, "--redact", "--max-age", "0", "--fail-on", "big-key", "--allow", "chart:*", "--allow", "show:*", "--allow", "plays:log")
	}
}

func TestRedactLeavesNoSecretInAPlan(t *testing.T) {
	dump := dumpWithSecrets(0)
	for _, path := range []string{tempFile(t, "dump.rdb", dump), tempFile(t, "cut.rdb", dump[:len(dump)-1000])} {
		for _, format := range []string{"text", "json", "html"} {
			args := []string{"savings", path, "-f", format, "--redact"}
			result := rdblensWith(nil, args...)
			require.NotEqual(t, 2, result.status, result.stderr)
			assertNoSecret(t, result, args)
		}
	}
}
