//go:build servers && unix

package cli_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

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

// backupOf returns a gzipped tar of three shards.
func backupOf(t *testing.T, keys int, age time.Duration) []byte {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	members := tar.NewWriter(zipped)
	for _, shard := range []string{"a", "b", "c"} {
		dump := numbered(testdump.New().Aux("ctime", fmt.Sprint(time.Now().Add(-age).Unix())), shard, keys, 100).Bytes()
		require.NoError(t, members.WriteHeader(&tar.Header{Name: shard + ".rdb", Size: int64(len(dump))}))
		_, err := members.Write(dump)
		require.NoError(t, err)
	}
	require.NoError(t, members.Close())
	require.NoError(t, zipped.Close())
	return archive.Bytes()
}

func TestTheNightlyRecipe(t *testing.T) {
	script, morning := fenced(t, "nightly.md", "bash")[0], fenced(t, "nightly.md", "sh")[0]
	job := strings.Fields(fenced(t, "nightly.md", "crontab")[0])
	bin, state, metrics := putOnPath(t), t.TempDir(), t.TempDir()
	succeed(t, script, "shellcheck", "-")
	for name, text := range map[string]string{
		"rdblens-nightly": script,
		"aws":             "#!/bin/sh\ncat \"$OBJECT\"\nexit \"$AWS_STATUS\"\n",
		"date":            "#!/bin/sh\necho \"$NIGHT\"\n",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(bin, name), []byte(text), 0o700))
	}
	t.Setenv("STATE", state)
	t.Setenv("METRICS", metrics)
	t.Chdir(state)

	first := backupOf(t, 100, 30*time.Hour)
	for number, night := range []struct {
		object            []byte
		awsStatus, status int
		mail              []string
	}{
		{first, 0, 0, nil},
		{first, 0, 0, nil},
		{backupOf(t, 110, 20*time.Hour), 0, 0, nil},
		{first[:len(first)-20], 0, 3, []string{"cut short", "INCOMPLETE"}},
		{nil, 1, 3, []string{"INCOMPLETE"}},
		{backupOf(t, 111, 19*time.Hour), 1, 3, []string{"INCOMPLETE"}},
		{backupOf(t, 110, 50*time.Hour), 0, 1, []string{"max-age:", "is stale"}},
		{backupOf(t, 50, 10*time.Hour), 0, 1, []string{"max-shrink:", "a:*"}},
		{backupOf(t, 120, 2*time.Hour), 0, 0, nil},
		// A breach that stands does not hold the baseline back, so a loss since then shows.
		{backupOf(t, 240, 41*time.Hour), 0, 1, []string{"max-age:", "max-growth:"}},
		{backupOf(t, 130, 40*time.Hour), 0, 1, []string{"max-age:", "max-shrink:"}},
	} {
		t.Setenv("OBJECT", tempFile(t, "object", night.object))
		t.Setenv("AWS_STATUS", fmt.Sprint(night.awsStatus))
		t.Setenv("NIGHT", fmt.Sprint(number))
		result := execute(t, "", job[len(job)-1])
		mail := result.stdout + result.stderr
		require.Equal(t, night.status, result.status, "night %d: %s", number, mail)
		assert.Equal(t, night.mail == nil, mail == "", mail)
		for _, words := range night.mail {
			assert.Contains(t, mail, words)
		}
		// One node_exporter reads both files, so no series may be in both.
		samples := samplesOf(t, succeed(t, "", "cat", metrics+"/rdblens.prom", metrics+"/rdblens-check.prom"))
		if night.status == 3 {
			assert.Equal(t, map[string]int64{"rdblens_complete": 0, `rdblens_complete{command="check"}`: 0}, samples)
		} else {
			assert.EqualValues(t, 3, samples["rdblens_sources"])
		}
	}
	kept, err := filepath.Glob("reports/*")
	require.NoError(t, err)
	assert.Equal(t, []string{"reports/0.json", "reports/10.json", "reports/2.json", "reports/6.json", "reports/7.json", "reports/8.json", "reports/9.json"}, kept)
	assert.Contains(t, succeed(t, morning, "sh", "-e"), "390 keys")
}

func TestPromtoolAcceptsTheMetrics(t *testing.T) {
	awkward := tempFile(t, "dump.rdb", awkwardFamilies())
	for _, input := range []string{fixtures.Path("demo.rdb"), fixtures.Path("odd-keys.rdb"), awkward, "missing.rdb"} {
		for _, command := range []string{"report", "check"} {
			text := rdblensWith(nil, command, input, "-f", "prometheus", "--label", "app=a\\\"\nb").stdout
			require.Contains(t, text, "rdblens_complete")
			succeed(t, text, "promtool", "check", "metrics")
		}
	}
}

func TestTheAlertRulesFire(t *testing.T) {
	rules := tempFile(t, "rules.yml", []byte(fenced(t, "nightly.md", "yaml")[0]))
	succeed(t, "", "promtool", "check", "rules", rules)
	// promtool's clock starts at 0.
	dump := tempFile(t, "dump.rdb", testdump.New().Aux("ctime", "1").String("a", 1).Bytes())
	type object = map[string]any
	var tests []object
	for _, test := range []struct{ input, flag, at, alert string }{
		{dump, "--min-keys=1", "35h", ""},
		{dump, "--min-keys=1", "37h", `alertname="RedisBackupStale"`},
		{dump, "--min-keys=2", "2h", `alertname="RedisBackupPastLimit",limit="min-keys"`},
		{"missing.rdb", "--min-keys=1", "2h", `alertname="RedisBackupUnreadable"`},
		{"", "", "2h", `alertname="RedisBackupUnwatched"`},
	} {
		series, alerts := []object{}, []object{}
		if test.input != "" {
			text := rdblensWith(nil, test.input, "-f", "prometheus").stdout +
				rdblensWith(nil, "check", test.input, "-f", "prometheus", "--max-age=0", test.flag).stdout
			for name, value := range samplesOf(t, text) {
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
	suite, err := json.Marshal(object{"rule_files": []string{rules}, "evaluation_interval": "1h", "tests": tests})
	require.NoError(t, err)
	succeed(t, "", "promtool", "test", "rules", tempFile(t, "tests.yml", suite))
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
