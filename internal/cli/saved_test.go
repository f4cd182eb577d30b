package cli_test

import (
	"bytes"
	"encoding/json"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	utf "golang.org/x/text/encoding/unicode"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/capacity"
	"github.com/rdblens/rdblens/analyze/check"
	"github.com/rdblens/rdblens/analyze/diff"
	"github.com/rdblens/rdblens/analyze/trend"
	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/cli"
	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/output"
)

func TestSavedReportRendersAsItsDumpDoes(t *testing.T) {
	t.Chdir(fixtures.Path("."))
	cut := tempFile(t, "cut.rdb", contentsOf(t, "demo.rdb")[:100_000])
	types, err := filepath.Glob("types/*.rdb")
	require.NoError(t, err)
	for _, args := range [][]string{
		{"demo.rdb"}, {"odd-keys.rdb", "--max-key-memory", "1"}, {"lru.rdb"}, {"cluster"}, types, {cut}, {"cluster", "missing.rdb"},
		{"demo.rdb", "--match", "l\xff*", "--match", "l*", "--pattern", "login:*", "--target", "valkey-9.1", "--depth", "0"},
		{tempFile(t, "empty.rdb", testdump.New().Bytes())},
	} {
		saved := []byte(rdblensWith(nil, append(args, "-f", "json")...).stdout)
		for _, format := range output.FormatsOf[*analyze.Report]() {
			want, got := rdblensWith(nil, append(args, "-q", "--all", "-f", format)...), rdblensWith(saved, "-", "--all", "-f", format)
			assert.True(t, want == got, "%q as %s", args, format)
		}
	}
}

// reformatted is a report as jq -S writes it.
func reformatted(t *testing.T, report []byte) []byte {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(report))
	decoder.UseNumber()
	require.NoError(t, decoder.Decode(&value))
	sorted, err := json.MarshalIndent(value, "", "\t")
	require.NoError(t, err)
	return sorted
}

func TestSavedReportAsShellsAndEditorsSaveIt(t *testing.T) {
	report := []byte(stdoutOf(t, fixtures.Path("odd-keys.rdb"), "-f", "json"))
	crlf := bytes.ReplaceAll(report, []byte("\n"), []byte("\r\n"))
	variants := map[string][]byte{"CRLF": crlf, "BOM": append([]byte("\xef\xbb\xbf"), report...), "sorted": reformatted(t, report)}
	for name, order := range map[string]utf.Endianness{"UTF-16LE": utf.LittleEndian, "UTF-16BE": utf.BigEndian} {
		encoded, err := utf.UTF16(order, utf.UseBOM).NewEncoder().Bytes(crlf)
		require.NoError(t, err)
		variants[name] = encoded
	}
	for name, variant := range variants {
		path := tempFile(t, "report.json", variant)
		assert.Equal(t, string(report), stdoutOf(t, path, "-f", "json"), name)
		assert.Equal(t, string(report), stdoutOf(t, filepath.Dir(path), "-f", "json"), name)
	}
}

func TestSavedReportRefusals(t *testing.T) {
	demo := fixtures.Path("demo.rdb")
	report := stdoutOf(t, demo, "-f", "json")
	edited := func(old, replacement string) string {
		require.Contains(t, report, old)
		return strings.Replace(report, old, replacement, 1)
	}
	for _, c := range []struct{ report, message string }{
		{report[:100], "cut short"},
		{report[:len(report)-500], "cut short"},
		{report[:len(report)-2], "cut short"},
		{report + report, "a second JSON value"},
		{report + "done\n", "after the end"},
		{edited(`"findings": [`, `"findings": [[}`), "invalid JSON"},
		{stdoutOf(t, "diff", demo, demo, "-f", "json"), "not a saved report"},
		{stdoutOf(t, "keys", demo, "-f", "jsonl"), "not a saved report"},
		{stdoutOf(t, "capacity", demo, "-f", "json"), `no "summary"`},
		{edited(`"format": 1`, `"format": 2`), "upgrade rdblens"},
		{`{"summary": {"totals": [], "slots": "x"}, "totals": 3, "format": 2}`, "upgrade rdblens"},
		{`{"format": 7} and then anything`, "upgrade rdblens"},
		{edited(`"complete": true`, `"complete": false`), "contradicts"},
		{edited(`"totals":{"keys":4921`, `"totals":{"keys":4922`), "do not add up"},
		{edited(`"depth":3`, `"depth":4`), "depth"},
		{edited(`"kept":100`, `"kept":"all"`), "summary.kept"},
		{`{"format":1,"summary":{"sources":[` + strings.Repeat("{},", 20_000) + `{}]}}`, "over the limit"},
		{`{"format":1,"summary":{"hottest":[` + strings.Repeat("0,", aggregate.MaxSummaryItems+1) + `0]}}`, "over the limit"},
	} {
		result := rdblensWith([]byte(c.report), "-")
		assert.Equal(t, 3, result.status, c.message)
		assert.Contains(t, result.stderr, c.message)
	}
}

type endless string

func (e endless) Read(p []byte) (int, error) { return copy(p, strings.Repeat(string(e), len(p))), nil }

func TestEndlessReportIsRefused(t *testing.T) {
	var stderr strings.Builder
	stdin := io.MultiReader(strings.NewReader(`{"format":1,"notes":["`), endless("x"))
	assert.Equal(t, 3, cli.Run([]string{"-"}, stdin, io.Discard, &stderr))
	assert.Contains(t, stderr.String(), "over the limit")
}

// smallReport has one of everything that a summary can hold, and only the summary.
func smallReport() []byte {
	b := testdump.New().TTL(9e8).Freq(200).Hash("big:{tag}:1", 600).Idle(9e6).TTL(-5).String("old", 20_000)
	for _, name := range []string{"a:1", "a:2", "a:3", "a:4"} {
		b.TTL(500).String(name, 10)
	}
	report := rdblensWith(b.DB(2).String("\xff", 1).Bytes(), "-", "-f", "json", "--max-elements", "100").stdout
	report = strings.Replace(report, `"shapes":{`, `"shapes":{"rules":[{"before":"big:","after":":*","open":true,"words":["x"],"apart":5}],`, 1)
	return []byte(`{"format":1,` + report[strings.Index(report, `"summary"`):])
}

// useSaved runs everything that reads reports on one, unless the reader refuses it.
func useSaved(t *testing.T, report []byte) (accepted bool) {
	if _, err := analyze.ReadSaved(bytes.NewReader(report)); err != nil {
		return false
	}
	path := tempFile(t, "report.json", report)
	for _, c := range []struct{ args, formats []string }{
		{[]string{"report", path, "--all"}, output.FormatsOf[*analyze.Report]()},
		{[]string{"report", path, path, "--allow-duplicates", "--redact"}, []string{"json"}},
		{[]string{"check", path, "--fail-on", "big-key", "--baseline", path, "--max-growth", "1"}, output.FormatsOf[*check.Check]()},
		{[]string{"capacity", path, "--shards", "2"}, output.FormatsOf[*capacity.Capacity]()},
		{[]string{"diff", path, path}, output.FormatsOf[*diff.Diff]()},
		{[]string{"trend", path, "--maxmemory", "1"}, output.FormatsOf[*trend.Trend]()},
	} {
		for _, format := range c.formats {
			result := rdblensWith(nil, append(c.args, "-f", format)...)
			require.False(t, strings.ContainsFunc(result.stdout+result.stderr, func(r rune) bool { return r < ' ' && !unicode.IsSpace(r) }), c.args)
			if format == "json" && c.args[0] == "report" && result.status == 0 {
				var shown judgedReport
				require.NoError(t, json.Unmarshal([]byte(result.stdout), &shown))
				left := shown.Totals["memory"]
				for _, row := range shown.Patterns {
					left -= row.Memory
				}
				require.Zero(t, left)
			}
		}
	}
	return true
}

// Each value of a report in turn is replaced by ones that nothing wrote.
func TestEditedReportsAreRefusedOrHarmless(t *testing.T) {
	report := smallReport()
	require.True(t, useSaved(t, report))
	edits := []string{"-9", "0", "9223372036854775807", "null", `"\u001b[2J"`}
	seen := map[string]bool{}
	for _, at := range regexp.MustCompile(`("\w+":)(-?\d+|"[^"]*"|true|false|\[[^][]*])`).FindAllSubmatchIndex(report, -1) {
		// One field of each name and neighbourhood is enough.
		field := regexp.MustCompile(`\d+`).ReplaceAllString(string(report[max(at[2]-12, 0):at[3]]), "")
		for _, edit := range edits {
			if !seen[field] {
				useSaved(t, []byte(string(report[:at[4]])+edit+string(report[at[5]:])))
			}
		}
		seen[field] = true
	}
}

func FuzzSavedReport(f *testing.F) {
	f.Add(smallReport())
	f.Add([]byte(rdblensWith([]byte("REDIS0011\xfe"), "-", "-f", "json").stdout))
	f.Fuzz(func(t *testing.T, report []byte) { useSaved(t, report) })
}
