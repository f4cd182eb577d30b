package output_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/diff"
	"github.com/rdblens/rdblens/internal/redact"
	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/output"
)

func written[Result any](t testing.TB, format string, result Result) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, output.Write(&out, format, result, output.Style{}))
	return out.String()
}

func reportOf(t testing.TB, dump *testdump.Builder) *analyze.Report {
	return reportOfDump(t, "dump.rdb", dump.Bytes(), 100)
}

func redacted(t testing.TB, report *analyze.Report) *analyze.Report {
	redact.Summary(report.Summary)
	report, err := analyze.NewReport(report.Summary, 100)
	require.NoError(t, err)
	return report
}

func diffOf(t testing.TB, older, newer *testdump.Builder) *diff.Diff {
	d, err := diff.New(reportOf(t, older).Summary, reportOf(t, newer).Summary, 100)
	require.NoError(t, err)
	return d
}

func TestADiffOfSizesNeverReadsAsIdentical(t *testing.T) {
	same := diffOf(t, testdump.New().Text("price", "ten"), testdump.New().Text("price", "two"))
	grown := diffOf(t, testdump.New().String("price", 10), testdump.New().String("price", 1000))
	for format, want := range map[string][2]string{
		"text": {"the data may still differ", "Only sizes were compared"},
		"html": {"the data may still differ", "Only sizes were compared"},
		"json": {`"sizes_only": true`, `"sizes_only": true`},
	} {
		assertHolds(t, written(t, format, same), want[0])
		assertHolds(t, written(t, format, grown), want[1])
	}
	assert.NotContains(t, written(t, "html", same), `class="stats"`)
}

func TestADiffListsTheLargestChangeFirst(t *testing.T) {
	older, newer := testdump.New().String("vanished", 15_000), testdump.New()
	for i, name := range strings.Fields("ant bee cat dog eel fox gnu hen ibis jay kid lark mole newt owl pig ram") {
		older.String(name, 100)
		newer.String(name, 1000+100*i)
	}
	d := diffOf(t, older, newer)
	assert.Regexp(t, `Key families.*\n  vanished `, written(t, "text", d))
	assert.Regexp(t, `id="family-table".*\n<tr>.*>vanished<`, written(t, "html", d))
	assert.EqualValues(t, "vanished", d.Keys[len(d.Keys)-1].Key, "JSON has the largest loss last")
}

func TestAllocatedShowsWhereItIsFarFromMemory(t *testing.T) {
	report := reportOf(t, testdump.New().String("blob", 3<<20))
	for _, format := range []string{"text", "html"} {
		assert.NotContains(t, written(t, format, report), "allocated", format)
	}
	report.Totals.Allocated, report.Biggest[0].Allocated, report.Top["string"][0].Allocated = 600<<10, 500<<10, 500<<10
	assert.Regexp(t, `(?s)USAGE \(600.0 KiB allocated\).*memory +allocated\n  blob .* 500.0 KiB\n`, written(t, "text", report))
	assertHolds(t, written(t, "html", report), "600.0 KiB allocated", "500.0 KiB allocated")
	assertHolds(t, written(t, "prometheus", report), "rdblens_allocated_bytes 614400\n", "rdblens_biggest_key_allocated_bytes 512000\n")

	var list strings.Builder
	keys, err := output.NewKeyWriter(&list, "text", nil)
	require.NoError(t, err)
	require.NoError(t, keys.Write(output.KeySource{}, report.Biggest))
	assert.Contains(t, list.String(), "(500.0 KiB allocated)")
}

func TestLabelsShowOnlyWhatRedactionWould(t *testing.T) {
	dump := testdump.New()
	for i := range 60 {
		dump.String(fmt.Sprint("cart:open:", i), 10).String(fmt.Sprint("mail:ann@example.com:", i), 10)
	}
	for i := range 3 {
		dump.String(fmt.Sprint("cart:mhopper:", i), 10).String(fmt.Sprint("initech:", i), 10)
	}
	series := regexp.MustCompile(`rdblens_pattern_keys\{.*`)
	report := reportOf(t, dump)
	plain := written(t, "prometheus", report)
	assert.NotRegexp(t, "mhopper|initech|ann@", plain)
	assert.Contains(t, plain, `rdblens_pattern_keys{pattern="cart:open:*"} 60`)
	assert.Equal(t, series.FindAllString(written(t, "prometheus", redacted(t, report)), -1), series.FindAllString(plain, -1))
}

func TestRedactionIsSaidAtTheTop(t *testing.T) {
	report := redacted(t, reportOf(t, testdump.New().String("a", 1)))
	for format, endOfTop := range map[string]string{"text": "\n\n", "html": "<section"} {
		top, _, _ := strings.Cut(written(t, format, report), endOfTop)
		assertHolds(t, top, "Names are redacted")
	}
}
