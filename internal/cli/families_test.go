package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/parser"
)

// namesDump has families that are learned, adopted or renamed, with the number of keys in each.
func namesDump(carts, day int) (dump []byte, families map[string]int) {
	random, b, families := rand.New(rand.NewPCG(3, 4)), testdump.New().Aux("ctime", fmt.Sprint(testdump.SavedAt+day*86400)), map[string]int{}
	text := func(alphabet string, n int) (text string) {
		for range n {
			text += alphabet[random.IntN(len(alphabet)):][:1]
		}
		return text
	}
	add := func(family, name string) {
		b.String(name, 10)
		families[family]++
	}
	const lower = "abcdefghijklmnopqrstuvwxyz"
	for i := range 120 {
		java := fmt.Sprint("stock:", 1<<(i%40)+i*1000)
		add("(java) stock:*", "\xac\xed\x00\x05t\x00"+string(rune(len(java)))+java)
		add("bull:mail:*", fmt.Sprint("bull:mail:", i))
		add(":1:product:*", fmt.Sprint(":1:product:", i))
		add("celery-task-meta-*", "celery-task-meta-"+text("0123456789abcdef", 32))
		add("item*:stock", fmt.Sprint("item", i*99, ":stock"))
		add("order*:stock", fmt.Sprint("order", i*99, ":stock"))
		add("crm:*:contact:*", fmt.Sprint("crm:firm", lower[i%12:][:1], ":contact:", i))
		add("sess:*", "sess:"+text(lower+strings.ToUpper(lower)+"0123456789-_", 32))
		add("k:*", "k:"+text("\x00\x01\x02\x03\xfe\xfd\xfc\xfb\xfa\xf9:|", 16))
	}
	for range carts {
		add("cart:*:items", "cart:"+text(lower, 8)+":items")
	}
	add("bull:mail:meta", "bull:mail:meta")
	add("sess:*", "sess:abc-a1B2c3D4e5")
	return b.Bytes(), families
}

type namesReport struct {
	Patterns []struct {
		Pattern string
		Keys    int
	}
	Prefixes []struct {
		Prefix string
		Keys   int
	}
}

func namesOf(t *testing.T, args ...string) (families, prefixes map[string]int) {
	t.Helper()
	var report namesReport
	require.NoError(t, json.Unmarshal([]byte(stdoutOf(t, append([]string{"report", "-f", "json"}, args...)...)), &report))
	families, prefixes = map[string]int{}, map[string]int{}
	for _, row := range report.Patterns {
		families[row.Pattern] = row.Keys
	}
	for _, row := range report.Prefixes {
		prefixes[row.Prefix] = row.Keys
	}
	return families, prefixes
}

func TestEveryCommandKnowsTheSameFamilies(t *testing.T) {
	dump, want := namesDump(60, 0)
	path := tempFile(t, "dump.rdb", dump)
	families, prefixes := namesOf(t, path)
	assert.Equal(t, want, families)
	assert.Subset(t, prefixes, map[string]int{"(java) stock:": 120, ":1:": 120, "celery-task-meta-": 120})
	assert.NotContains(t, prefixes, ":")

	listed := map[string]int{}
	for _, row := range parquetRows(t, []byte(rdblensWith(dump, "keys", "-", "-f", "parquet").stdout)) {
		listed[fmt.Sprintf("%s", row["pattern"])]++
	}
	assert.Equal(t, want, listed)

	for family, keys := range want {
		assert.Len(t, keyRows(t, path, "--family", family), keys, family)
		assert.Equal(t, keys, strings.Count(rdblensWith(dump, "export", "-", "--family", family).stdout, "\n"), family)
		alone, _ := namesOf(t, path, "--family", family)
		assert.Equal(t, map[string]int{family: keys}, alone)
	}
}

func TestFamilyFilter(t *testing.T) {
	dump, _ := namesDump(60, 0)
	few, _ := namesDump(3, 0)
	path, fewPath := tempFile(t, "dump.rdb", dump), tempFile(t, "few.rdb", few)

	assert.Len(t, keyRows(t, path, "--family", "bull:mail:meta", "--family", "sess:*"), 122)
	assert.Len(t, keyRows(t, path, "--family", "bull:*", "--pattern", "bull:*"), 121)
	assert.Len(t, keyRows(t, path, "--family", "crm:firma:contact:*", "--match", "crm:firma:*"), 10, "as the filtered report names it")
	alone, _ := namesOf(t, path, "--family", "crm:*:contact:*", "--match", "crm:firma:*")
	assert.Equal(t, map[string]int{"crm:*:contact:*": 10}, alone)
	assert.Contains(t, stdoutOf(t, "diff", fewPath, path, "--family", "cart:*:items", "-f", "json"), `"keys_before": 3`, "too few to learn from alone")

	saved := savedReport(t, path)
	for message, args := range map[string][]string{
		"did you mean bull:mail:* or bull:mail:meta?": {"keys", path, "--family", "bull:*"},
		"saved with a different --family":             {"report", saved, "--family", "sess:*"},
	} {
		result := rdblensWith(nil, args...)
		assert.Equal(t, 2, result.status)
		assert.Contains(t, result.stderr, message)
	}
	cut := rdblensWith(dump[:len(dump)/2], "keys", "-", "--family", "cart:*:items")
	assert.Equal(t, 3, cut.status, "damage, and not a wrong name")
}

func nameOfItsOwnShape(random *rand.Rand) string {
	name := make([]byte, 12)
	for at := range name {
		name[at] = "ghijklmnop:/.|"[random.IntN(14)]
	}
	return string(name)
}

func TestFamiliesThatSurviveFoldingCanBeChosen(t *testing.T) {
	b, random := testdump.New(), rand.New(rand.NewPCG(1, 2))
	for i := range 40_000 {
		if b.String(nameOfItsOwnShape(random), 1); i == 7000 {
			b.String("heavy:alone", 100_000)
		}
	}
	for i := range 50 {
		b.String(fmt.Sprintf("cart:%cx%c:items", 'g'+i/10, 'g'+i%10), 10_000)
	}
	path := tempFile(t, "dump.rdb", b.Bytes())
	families, _ := namesOf(t, path)
	require.Contains(t, families, "(other)")
	for family, keys := range map[string]int{"heavy:alone": 1, "cart:*:items": 50} {
		assert.Equal(t, keys, families[family])
		assert.Len(t, keyRows(t, path, "--family", family), keys)
	}
}

func TestFamiliesOfADamagedDumpAreThoseOfItsReport(t *testing.T) {
	b := testdump.New().Text("user:alice", "x").Text("hash", "\x0d\x00\x00\x00\x02\x00\xfaa\x02\x81b\x02\xff") // no element starts with 0xfa
	for i := range 3000 {
		b.Text(fmt.Sprintf("user:%cx%cx%c", 'g'+i/400, 'g'+i/20%20, 'g'+i%20), "x")
	}
	dump := b.Bytes()
	dump[bytes.Index(dump, []byte("hash"))-2] = byte(parser.LayoutHashListpack)
	assert.Contains(t, rdblensWith(dump, "-", "-f", "csv").stdout, "user:alice")
	assert.Contains(t, rdblensWith(dump, "keys", "-", "--family", "user:alice").stdout, "user:alice")
}

func TestAFullTableOfFamiliesLeavesCountersToBeJudgedWhole(t *testing.T) {
	b, random := testdump.New(), rand.New(rand.NewPCG(1, 2))
	for i := range 20 {
		b.Freq(50).Int(fmt.Sprint("count:", i), 1) // which look shared, so far
	}
	for range 100_000 {
		b.Freq(5).String(nameOfItsOwnShape(random), 1)
	}
	for i := 20; i < 400; i++ {
		b.Freq(i%200).Int(fmt.Sprint("count:", i), 1)
	}
	assert.Len(t, keyRows(t, tempFile(t, "dump.rdb", b.Bytes()), "--family", "count:*", "--sort", "freq", "--top", "2"), 2)
}

func TestSeveralSeparators(t *testing.T) {
	b := testdump.New()
	for i := range 30 {
		b.String(fmt.Sprint([]string{"a:b/", "c/d::", "e.f."}[i%3], i), 1)
	}
	path := tempFile(t, "dump.rdb", b.Bytes())
	_, prefixes := namesOf(t, path, "--separator", ":", "--separator", "/", "--separator", ".")
	assert.Equal(t, map[string]int{"a:": 10, "a:b/": 10, "c/": 10, "c/d:": 10, "c/d::": 10, "e.": 10, "e.f.": 10}, prefixes)
	_, prefixes = namesOf(t, savedReport(t, path, "--separator", "::", "--separator", "/"))
	assert.Equal(t, map[string]int{"a:b/": 10, "c/": 10, "c/d::": 10, "e.f.": 10}, prefixes)
}

// The report is what the first release saved of namesDump(60, 0).
func TestReportWithTheFirstShapesLinesUp(t *testing.T) {
	const old = "testdata/format1-names.json.gz"
	dump, _ := namesDump(60, 0)
	var diff struct {
		Patterns, Prefixes []struct {
			Pattern, Prefix string
			Before          int `json:"keys_before"`
			After           int `json:"keys_after"`
		}
	}
	require.NoError(t, json.Unmarshal([]byte(stdoutOf(t, "diff", old, tempFile(t, "dump.rdb", dump), "-f", "json")), &diff))
	require.Len(t, diff.Patterns, 10)
	for _, row := range append(diff.Patterns, diff.Prefixes...) {
		assert.Equal(t, row.Before, row.After, row.Pattern+row.Prefix)
	}

	nights := []string{"trend", "-f", "json", old}
	for day := range 3 {
		dump, _ := namesDump(60, 1+day)
		nights = append(nights, tempFile(t, "dump.rdb", dump))
	}
	var trend struct {
		Patterns []struct {
			Pattern     string
			BytesPerDay *int64 `json:"bytes_per_day"`
		}
	}
	require.NoError(t, json.Unmarshal([]byte(stdoutOf(t, nights...)), &trend))
	require.Len(t, trend.Patterns, 10)
	for _, row := range trend.Patterns {
		assert.Equal(t, new(int64), row.BytesPerDay, row.Pattern)
	}
}

func TestASharedIdleTimeChoosesNoKey(t *testing.T) {
	const month = 30 * 86400
	for drift, want := range map[int]int{0: 1, 600: 21} {
		dump := testdump.New().Idle(month).String("old", 10)
		for i := range 20 {
			dump.Idle(2*month+drift*i).Text(fmt.Sprint("count:", i), "1")
		}
		data := dump.Bytes()
		for _, args := range []string{"keys - --min-idle 7d -f jsonl", "keys - --sort idle -f jsonl", "export - --min-idle 7d", "keys - --min-idle 7d --match * --sort idle -f jsonl"} {
			result := rdblensWith(data, strings.Fields(args)...)
			assert.Equal(t, want, strings.Count(result.stdout, "\n"), args)
			assert.Equal(t, want == 1, strings.Contains(result.stderr, "are left out"), args)
		}
	}
}
