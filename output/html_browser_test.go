//go:build browser

package output_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/fixtures"
	_ "github.com/rdblens/rdblens/internal/cli" // words the commands that findings suggest
	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/output"
)

func fixturePage(t *testing.T, name string) (string, *analyze.Report) {
	report := reportOfDump(t, name, fixtures.Read(name), 100)
	return htmlOf(t, report), report
}

var (
	scriptsOff = chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
		return err
	})
	printing = chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
		return err
	})
	allowPaste = chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.CallBrowser(ctx, browser.SetPermission, browser.SetPermissionParams{
			Permission: &browser.PermissionDescriptor{Name: "clipboard-read"}, Setting: browser.PermissionSettingGranted,
		})
		return err
	})
)

// copied clicks a copy button and returns what the clipboard then holds.
func (b *tab) copied(selector string) string {
	b.Helper()
	// The message goes again after a moment, so polling could miss it.
	evaluate[bool](b, `(toast => {
		toast.replaceChildren();
		window.said = new Promise(resolve => new MutationObserver(() => toast.textContent && resolve(toast.textContent)).observe(toast, {childList: true}));
		return true;
	})(document.querySelector('.toast'))`)
	b.click(selector)
	require.Equal(b, "Copied", evaluate[string](b, "window.said"))
	return evaluate[string](b, "navigator.clipboard.readText()")
}

func TestBrowserShowsTheFiguresOfTheJSONWithScriptsOff(t *testing.T) {
	html, report := fixturePage(t, "demo.rdb")
	var saved bytes.Buffer
	require.NoError(t, output.Write(&saved, "json", report, output.Style{}))
	type row struct {
		Pattern, Type, Key string
		Keys, Memory       int64
	}
	var want struct {
		Totals   row
		Capacity struct {
			RestoreBytes int64 `json:"restore_bytes"`
		}
		Patterns, Types []row
		Top             map[string][]row
	}
	require.NoError(t, json.Unmarshal(saved.Bytes(), &want))

	b := openTab(t, html, scriptsOff)
	require.Empty(t, b.texts("input, .copy"), "the script ran")
	assert.Equal(t, []int64{want.Capacity.RestoreBytes, want.Totals.Memory, want.Totals.Keys},
		shown[int64](b, "#restore_bytes, #total_memory, #total_keys", "+e.value"))
	rows := func(id, fields string) []row {
		return shown[row](b, "#"+id+" tbody tr", "((name, v) => ({"+fields+"}))(e.cells[0].textContent.trim(), i => +e.cells[i].dataset.v)")
	}
	assert.Equal(t, want.Patterns, rows("family-table", "Pattern: name, Keys: v(3), Memory: v(4)"))
	assert.Equal(t, want.Types, rows("type-table", "Type: name, Keys: v(1), Memory: v(3)"))
	keys := rows("key-table", "Key: name, Type: e.cells[1].textContent, Memory: v(4)")
	for _, top := range want.Top {
		assert.Subset(t, keys, top)
	}
	areas := shown[float64](b, ".view > .tile", "e.offsetWidth * e.offsetHeight / e.parentNode.offsetWidth / e.parentNode.offsetHeight")
	assert.InDelta(t, float64(want.Patterns[0].Memory)/float64(want.Totals.Memory), areas[0], 0.005)
}

func TestBrowserZooms(t *testing.T) {
	html, _ := fixturePage(t, "demo.rdb")
	b := openTab(t, html)
	b.click(".tile[title^='listener:*: ']")
	assert.Equal(t, []string{"All keys", "listener:*:"}, b.texts(".crumbs button"))
	assert.Equal(t, []string{"listener:*:profile", "listener:*:follows", "listener:*:queue"}, b.texts(".tile .name"))

	b.click(".tile[title^='listener:*:follows']")
	assert.Equal(t, []string{"listener:*:follows"}, b.texts(".panel h3"))
	assert.Contains(t, b.texts(".panel dd"), "700")
	assert.Equal(t, "listener:111:follows", b.texts(".panel .keys .name")[0])

	b.do(chromedp.KeyEvent(kb.Escape), chromedp.KeyEvent(kb.Tab), chromedp.KeyEvent(kb.Enter))
	assert.Equal(t, []string{"All keys", "listener:*:", "listener:*:profile"}, b.texts(".crumbs button"))
	b.click(".crumbs button")
	assert.Contains(t, b.texts(".tile .name"), "chart:episodes")
}

func TestBrowserSortsSearchesAndCopies(t *testing.T) {
	html, report := fixturePage(t, "demo.rdb")
	b := openTab(t, html, allowPaste)
	elements := func() []int64 { return shown[int64](b, "#key-table td:nth-child(4)", "+e.dataset.v") }
	b.click("#key-table th:nth-child(4) button")
	assert.Equal(t, []int64{12000, 6000}, elements()[:2])
	b.click("#key-table th:nth-child(4) button")
	short := len(elements())
	b.click("#keys .foot button")
	assert.Greater(t, len(elements()), 10*short)
	assert.True(t, slices.IsSorted(elements()))

	b.click("#keys .facets button:nth-child(3)")
	assert.Equal(t, []string{"chart:episodes"}, b.texts("#key-table .name"))
	b.click("#keys .facets button")
	b.click("#keys input")
	b.do(chromedp.KeyEvent("PLAYS:"))
	assert.Equal(t, []string{"plays:log"}, b.texts("#key-table .name"))
	assert.Equal(t, "plays:log", b.copied("#key-table .copy"))
	assert.Equal(t, report.Findings[0].Command, b.copied(".command .copy"))
}

func TestBrowserKeepsOddNamesAsText(t *testing.T) {
	html, _ := fixturePage(t, "odd-keys.rdb")
	b := openTab(t, html, allowPaste)
	b.click("#keys .foot button")
	var want, copied []string
	for _, key := range fixtures.Answers("odd-keys.rdb").Keys {
		want = append(want, key.Name)
	}
	for i, seen := range shown[string](b, "#key-table .name", "e.innerText") {
		text := b.copied(fmt.Sprintf("#key-table tbody tr:nth-child(%d) .copy", i+1))
		assert.True(t, text == seen || len(seen) > 100 && strings.HasPrefix(text, seen), "%q is shown as %q", text, seen)
		copied = append(copied, keyname.Candidates(text)[0])
	}
	assert.ElementsMatch(t, want, copied)
	assert.Equal(t, 1, evaluate[int](b, "document.querySelectorAll('script, img, iframe, object, link').length"))
}

// This also shows that a tab notices what goes wrong in it.
func TestBrowserRefusesForeignCodeAndFiles(t *testing.T) {
	html, _ := fixturePage(t, "demo.rdb")
	b := openTab(t, strings.Replace(html, "<footer>", `<script>window.ran = true</script><img src="absent.png"><footer>`, 1))
	assert.False(t, evaluate[bool](b, "'ran' in window"))
	assert.Regexp(t, `(?s)script-src.*absent\.png[^\n]*default-src 'none'`, strings.Join(b.takeProblems(), "\n"))
}

func TestBrowserSearchesNamesAndPrintsTheFilter(t *testing.T) {
	html, _ := fixturePage(t, "demo.rdb")
	b := openTab(t, html)
	search := func(text string) []string {
		b.click("#keys input")
		evaluate[bool](b, "!document.activeElement.select()")
		b.do(chromedp.KeyEvent(text))
		return b.texts("#key-table .name")
	}
	assert.Empty(t, search("pack"), "that is part of an encoding")
	assert.Empty(t, search("it's[1]"))
	assert.Equal(t, []string{`rdblens keys DUMP --match '*it'\''s\[1\]*'`}, b.texts(".hint code"))
	assert.Equal(t, []string{"plays:log"}, search(" plays: "))

	b.click("#keys .facets button:nth-child(3)")
	search("chart")
	b.do(printing)
	require.Len(t, b.texts("caption"), 1)
	assert.Regexp(t, `^Filtered to 1 of \d+ rows: name contains “chart”, type is zset$`, b.texts("caption")[0])
}

func TestBrowserGoesOneLevelUp(t *testing.T) {
	html, _ := fixturePage(t, "demo.rdb")
	b := openTab(t, html)
	// reaches waits until the map and the browser's history are both so many levels down.
	reaches := func(depth int) {
		t.Helper()
		require.Eventually(t, func() bool {
			return len(b.texts(".crumbs button")) == depth+1 && evaluate[int](b, "new Set(history.state).size") == depth+1
		}, time.Minute, 10*time.Millisecond)
	}
	b.click(".tile .tile[title^='listener:*:profile']")
	reaches(2)
	evaluate[bool](b, "!history.back()")
	reaches(1)
	evaluate[bool](b, "!history.forward()")
	reaches(2)

	b.click(".top a[href='#keys']")
	b.click("#keys h2")
	reaches(2)
	b.do(chromedp.KeyEvent(kb.Escape))
	reaches(1)
	evaluate[bool](b, "!history.back()")
	reaches(0)
}

// wideReport fills every column: it has two dumps, several databases, and long names that are big and hot.
func wideReport(t *testing.T) *analyze.Report {
	var merger analyze.Merger
	for shard := range 2 {
		dump := testdump.New()
		for i := range 30 {
			name := fmt.Sprintf("{tenant%d}:%s:%d", shard, strings.Repeat("recommendations", 1+i%5), i)
			dump.DB(i/3).TTL(86400*400).Freq(255-i).Hash(name, 3000).Idle(86400*300).String(name+":text", 1000)
		}
		require.NoError(t, merger.Add(reportOfDump(t, fmt.Sprintf("backups/production-shard-%d.rdb", shard), dump.Bytes(), 100).Summary))
	}
	report, err := analyze.NewReport(merger.Summary(), 100)
	require.NoError(t, err)
	return report
}

func TestBrowserFitsEveryTableToScreenAndPaper(t *testing.T) {
	const a4 = 703 // pixels between the margins
	pages := otherPages(t)
	pages["huge"], pages["wide"] = htmlOf(t, hugeReport(t)), htmlOf(t, wideReport(t))
	pages["releases"] = writeCapacity(t, "html", "demo.rdb", "", 1)
	for _, name := range []string{"demo.rdb", "odd-keys.rdb"} {
		pages[name], _ = fixturePage(t, name)
	}
	for name, html := range pages {
		t.Run(name, func(t *testing.T) {
			b := openTab(t, html)
			evaluate[bool](b, "!document.querySelectorAll('.foot button').forEach(e => e.click())")
			fits := func(width int64) {
				b.do(chromedp.EmulateViewport(width, 800))
				// Tables are fitted in the frames after the new width arrives.
				evaluate[bool](b, fmt.Sprintf("(async () => { for (let i = 0; i < 3; i += innerWidth == %d) await new Promise(requestAnimationFrame); return true })()", width))
				assert.LessOrEqual(t, evaluate[int64](b, "document.documentElement.scrollWidth"), width)
				tooWide := shown[string](b, "table", "e.offsetWidth > e.closest('.table').clientWidth ? e.id : ''")
				assert.Empty(t, strings.Join(tooWide, ""), "at %d px", width)
			}
			for _, width := range []int64{1280, 1000, 700, 320} {
				fits(width)
			}
			b.do(printing)
			fits(a4)
			assert.NotContains(t, shown[bool](b, "table", "[...e.rows[0].cells].every(c => c.checkVisibility())"), false, "every column prints")
		})
	}
}
