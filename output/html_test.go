package output_test

import (
	"bytes"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/capacity"
	"github.com/rdblens/rdblens/analyze/diff"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/analyze/trend"
	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/output"
)

// reportOfDump reports on a dump, or on as much of it as can be read.
func reportOfDump(t testing.TB, name string, dump []byte, top int) *analyze.Report {
	t.Helper()
	summary, _ := analyze.Summarize(bytes.NewReader(dump), analyze.DefaultSettings(), analyze.Options{Name: name, Keep: top})
	report, err := analyze.NewReport(summary, top)
	require.NoError(t, err)
	return report
}

func htmlOf[Result any](t testing.TB, result Result) string {
	t.Helper()
	page := written(t, "html", result)
	for _, slip := range []string{"%!", "NaN", "Inf%"} {
		require.False(t, strings.Contains(page, slip), "the page holds %q", slip)
	}
	return page
}

func assertHolds(t *testing.T, page string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		assert.True(t, strings.Contains(page, part), "the page lacks %q", part)
	}
}

func TestHTMLSaysWhatWasRead(t *testing.T) {
	demo := fixtures.Read("demo.rdb")
	for name, c := range map[string]struct {
		dump        []byte
		want, wrong string
	}{
		"whole":      {demo, "Read whole, checksum ok", "Incomplete"},
		"cut short":  {demo[:len(demo)/2], "To restore what was read", "Read whole"},
		"not a dump": {[]byte("nothing of the kind"), "Reading stopped before any key", "Read whole"},
		"empty":      {testdump.New().Bytes(), "The snapshot is empty", `id="memory"`},
		"one key":    {testdump.New().String("a", 1).Bytes(), "Nothing stands out", `id="findings"`},
	} {
		t.Run(name, func(t *testing.T) {
			page := htmlOf(t, reportOfDump(t, "dump.rdb", c.dump, 100))
			assertHolds(t, page, c.want)
			assert.False(t, strings.Contains(page, c.wrong))
		})
	}
}

func TestHTMLMarksWhatIsNotExact(t *testing.T) {
	report := reportOfDump(t, "demo.rdb", fixtures.Read("demo.rdb"), 100)
	report.Filter, report.Totals.Rough, report.Patterns[0].Error = "--match '<a>'", 1, 2048
	report.Patterns = append(report.Patterns, analyze.PatternRow{Pattern: summary.OtherRow, RowError: analyze.RowError{Folded: true, Error: 99}})
	assertHolds(t, htmlOf(t, report), "--match &#39;&lt;a&gt;&#39;", ">~3.9 MiB<", ">+1.8 MiB<",
		"up to 2.0 KiB too low", "none above 99 B", "big-key, covered by big-element", report.Notes[0])
}

func TestHTMLIsTheSameFromASavedReport(t *testing.T) {
	report := reportOfDump(t, "demo.rdb", fixtures.Read("demo.rdb"), 100)
	var saved bytes.Buffer
	require.NoError(t, output.Write(&saved, "json", report, output.Style{}))
	summary, err := analyze.ReadSaved(&saved)
	require.NoError(t, err)
	again, err := analyze.NewReport(summary, 100)
	require.NoError(t, err)
	assert.True(t, htmlOf(t, report) == htmlOf(t, again))
}

// hugeReport has thousands of families, names that swell when escaped, and hundreds of shards.
func hugeReport(t testing.TB) *analyze.Report {
	dump := testdump.New()
	letters := strings.NewReplacer(strings.Split("0 ba 1 ce 2 di 3 fo 4 gu 5 ha 6 ke 7 li 8 mo 9 nu", " ")...)
	for i := range 4000 {
		word := letters.Replace(fmt.Sprint(i))
		dump.TTL(int64(i)).Freq(i%256).String(word+":"+word+strings.Repeat(":<x>", i%7)+strings.Repeat(".&", i%23), 10)
		if i%40 == 0 {
			dump.Idle(i).Hash("{"+word+"}"+strings.Repeat(`<"&`, 7000), 3)
		}
	}
	report := reportOfDump(t, "huge.rdb", dump.Bytes(), 100_000)
	for i := range 16_000 {
		row := report.Patterns[0]
		row.Pattern = keyname.Text(fmt.Sprintf("%d:%d:%d", i%30, i%700, i))
		report.Patterns = append(report.Patterns, row)
	}
	for i := range 200 {
		source := report.Sources[0]
		source.Name, source.Error = fmt.Sprint(strings.Repeat("&", 4000), i), strings.Repeat("<", 20_000)
		report.Sources, report.Notes = append(report.Sources, source), append(report.Notes, source.Error)
	}
	return report
}

func TestHTMLStaysUnderAMegabyte(t *testing.T) {
	page := htmlOf(t, hugeReport(t))
	assert.Less(t, len(page), 1_000_000)
	assertHolds(t, page, "of 201 shards. The JSON has them all.", "of each ranking", "more families", "smaller families")
}

// otherPages returns a diff, a trend and a capacity of growing dumps whose names hold markup.
func otherPages(t *testing.T) map[string]string {
	t.Helper()
	var history trend.History
	var nights []*analyze.Summary
	for night := range 7 {
		dump := testdump.New().Aux("ctime", fmt.Sprint(testdump.SavedAt+night*86400)).Hash("<img src=x>", 6000+1000*night)
		nights = append(nights, reportOfDump(t, fmt.Sprintf("<img src=%d>.rdb", night), dump.Bytes(), 100).Summary)
		require.NoError(t, history.Add(nights[night]))
	}
	diff, err := diff.New(nights[0], nights[6], 100)
	require.NoError(t, err)
	result := history.Trend(2 << 20)
	capacity, err := capacity.New(nights[0], capacity.Options{Shards: 3, Top: 10})
	require.NoError(t, err)
	pages := map[string]string{
		"diff": htmlOf(t, diff), "trend": htmlOf(t, result), "capacity": htmlOf(t, capacity),
		"no nights": htmlOf(t, new(trend.History).Trend(0)),
	}
	maps.Copy(pages, nightPages(t))
	assertHolds(t, pages["diff"], fmt.Sprintf(`id="growth" value="%d"`, diff.Totals.Growth), "6,000 → 12,000")
	assertHolds(t, pages["trend"], fmt.Sprintf(`id="full_at" value="%d"`, result.FullAt), "maxmemory 2.0 MiB", "full by ")
	assertHolds(t, pages["capacity"], fmt.Sprintf(`id="ram" value="%d"`, capacity.Machine.RAM), "5461-10922", "What no split can divide")
	return pages
}

func TestHTMLOfOtherResults(t *testing.T) {
	for name, page := range otherPages(t) {
		assert.False(t, strings.Contains(page, "<img"), name)
	}
}

func BenchmarkReportHTML(b *testing.B) {
	report := reportOfDump(b, "demo.rdb", fixtures.Read("demo.rdb"), 100)
	for b.Loop() {
		require.NoError(b, output.Write(new(bytes.Buffer), "html", report, output.Style{}))
	}
}
