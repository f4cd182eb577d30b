//go:build servers && unix

package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/testdump"
)

// fenced returns the code blocks of one language on a page of the manual.
func fenced(t *testing.T, page, language string) (blocks []string) {
	for _, rest := range strings.Split(string(contentsOf(t, "../../docs/"+page)), "```"+language+"\n")[1:] {
		block, _, _ := strings.Cut(rest, "```")
		blocks = append(blocks, block)
	}
	require.NotEmpty(t, blocks)
	return blocks
}

// putOnPath builds rdblens into a directory at the head of PATH, and returns that.
func putOnPath(t *testing.T) string {
	bin := t.TempDir()
	out, err := exec.Command("go", "build", "-o", filepath.Join(bin, "rdblens"), "../..").CombinedOutput()
	require.NoError(t, err, string(out))
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	return bin
}

func execute(t *testing.T, stdin string, args ...string) ran {
	var stdout, stderr strings.Builder
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); err != nil {
		require.ErrorAs(t, err, new(*exec.ExitError))
	}
	return ran{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func succeed(t *testing.T, stdin string, args ...string) string {
	result := execute(t, stdin, args...)
	require.Zero(t, result.status, result.stdout+result.stderr)
	return result.stdout
}

func nightlyMetrics(t *testing.T, input, flag string) string {
	state := t.TempDir()
	nightlyIn(state, input, flag)
	return string(contentsOf(t, filepath.Join(state, "rdblens.prom")))
}

func TestPromtoolAcceptsTheMetrics(t *testing.T) {
	awkward := tempFile(t, "dump.rdb", awkwardFamilies())
	for _, input := range []string{fixtures.Path("demo.rdb"), fixtures.Path("odd-keys.rdb"), awkward, "missing.rdb"} {
		for _, command := range []string{"report", "check"} {
			text := rdblensWith(nil, command, input, "-f", "prometheus", "--label", "app=a\\\"\nb").stdout
			require.Contains(t, text, "rdblens_complete")
			succeed(t, text, "promtool", "check", "metrics")
		}
		succeed(t, nightlyMetrics(t, input, "--maxmemory=1mb"), "promtool", "check", "metrics")
	}
}

func TestTheAlertRulesFire(t *testing.T) {
	rules := tempFile(t, "rules.yml", []byte(fenced(t, "nightly.md", "yaml")[1]))
	succeed(t, "", "promtool", "check", "rules", rules)
	// promtool's clock starts at 0.
	dump := tempFile(t, "dump.rdb", testdump.New().Aux("ctime", "1").String("a", 1).Bytes())
	type object = map[string]any
	var tests []object
	for _, test := range []struct{ input, flag, at, alert string }{
		{dump, "--min-keys=1", "35h", ""},
		{dump, "--min-keys=1", "37h", `alertname="RedisBackupStale"`},
		{dump, "--min-keys=2", "2h", `alertname="RedisBackupAlarm",limit="min-keys"`},
		{dump, "--maxmemory=1", "2h", `alertname="RedisBackupAlarm",limit="full-within"`},
		{"missing.rdb", "--min-keys=1", "0h", ""},
		{"missing.rdb", "--min-keys=1", "2h", `alertname="RedisBackupUnreadable"`},
		{"", "", "2h", `alertname="RedisBackupUnwatched"`},
	} {
		series, alerts := []object{}, []object{}
		if test.input != "" {
			for name, value := range samplesOf(t, nightlyMetrics(t, test.input, test.flag)) {
				series = append(series, object{"series": name, "values": fmt.Sprint(value, "+0x40")})
			}
		}
		if test.alert != "" {
			alerts = append(alerts, object{"labels": `ALERTS{alertstate="firing",` + test.alert + "}", "value": 1})
		}
		tests = append(tests, object{"interval": "1h", "input_series": series, "promql_expr_test": []object{
			{"expr": `ALERTS{alertstate="firing"}`, "eval_time": test.at, "exp_samples": alerts},
		}})
	}
	tests = append(tests, object{
		"interval": "1h", "input_series": []object{{"series": "rdblens_time_until_full_seconds", "values": fmt.Sprint(20 * 86400)}},
		"alert_rule_test": []object{{"alertname": "RedisFullWithin30Days", "eval_time": "0h", "exp_alerts": []object{
			{"exp_annotations": object{"summary": "Redis reaches maxmemory in 20 days."}},
		}}},
	})
	suite, err := json.Marshal(object{"rule_files": []string{rules}, "evaluation_interval": "1h", "tests": tests})
	require.NoError(t, err)
	succeed(t, "", "promtool", "test", "rules", tempFile(t, "tests.yml", suite))
}

func TestSystemdAcceptsTheUnits(t *testing.T) {
	bin, verify := putOnPath(t), []string{"systemd-analyze", "verify"}
	for i, unit := range fenced(t, "nightly.md", "ini") {
		path := filepath.Join(bin, []string{"rdblens.service", "rdblens.timer"}[i])
		require.NoError(t, os.WriteFile(path, []byte(strings.ReplaceAll(unit, "/usr/local/bin", bin)), 0o644)) //nolint:gosec // systemd warns of any other mode.
		verify = append(verify, path)
	}
	result := execute(t, "", verify...)
	assert.Zero(t, result.status)
	assert.NotContains(t, result.stderr, bin, "it only warns of a key that it does not know")
}

func TestDuckDBGetsTheReportsTotals(t *testing.T) {
	command, queries := fenced(t, "fleet.md", "sh")[0], fenced(t, "fleet.md", "sql")
	require.Len(t, queries, 4)
	bin := putOnPath(t)
	require.NoError(t, os.WriteFile(filepath.Join(bin, "hostname"), []byte("#!/bin/sh\necho \"$HOST\"\n"), 0o700))
	dumps := []string{
		fixtures.Path("demo.rdb"), fixtures.Path("odd-keys.rdb"), fixtures.Path("cluster/shard0.rdb"),
		tempFile(t, "many.rdb", numbered(testdump.New().TTL(-5), "many", 300_000, 1).Bytes()),
	}
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("keys", 0o700))
	for host, dump := range dumps {
		require.NoError(t, os.WriteFile("dump.rdb", contentsOf(t, dump), 0o600))
		t.Setenv("HOST", fmt.Sprint(host))
		succeed(t, command, "sh", "-e")
	}
	var report struct {
		Totals                     map[string]any
		Sources, Patterns, Biggest []map[string]any
	}
	decode := func(text string, into any) {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		require.NoError(t, decoder.Decode(into))
	}
	decode(stdoutOf(t, append(dumps, "-f", "json")...), &report)
	agree := func(query string, want []map[string]any, fields ...string) {
		var rows []map[string]any
		decode(succeed(t, "", "duckdb", "-json", "-c", query), &rows)
		require.GreaterOrEqual(t, len(rows), len(want))
		for i := range want {
			for _, field := range fields {
				assert.Equal(t, fmt.Sprint(want[i][field]), fmt.Sprint(rows[i][field]), field)
			}
		}
	}
	agree(queries[0], []map[string]any{report.Totals}, "keys", "memory", "allocated", "disk", "without_ttl", "expired")
	agree(queries[1], report.Sources, "keys", "memory")
	agree(queries[2], report.Patterns[:1], "pattern", "keys", "memory", "without_ttl")
	agree(queries[3], report.Biggest[:10], "type", "memory")

	var want []string
	for _, key := range fixtures.Answers("odd-keys.rdb").Keys {
		want = append(want, fmt.Sprintf("x%X", key.Name))
	}
	assert.ElementsMatch(t, want, strings.Fields(succeed(t, "", "duckdb", "-list", "-noheader", "-c", "SELECT 'x' || hex(key) FROM 'keys/1.parquet'")))
}
