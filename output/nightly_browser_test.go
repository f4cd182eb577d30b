//go:build browser

package output_test

import (
	"regexp"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
)

func TestBrowserShowsTheNightsAnswersOnTheFirstScreen(t *testing.T) {
	savedAt := regexp.MustCompile(`data-at="\d+"`)
	for name, html := range nightPages(t) {
		b := openTab(t, savedAt.ReplaceAllString(html, `data-at="99999999999"`))
		b.do(chromedp.EmulateViewport(1280, 800))
		assert.Len(t, b.texts(".answers dt"), 6, name)
		assert.Empty(t, b.texts("#stale strong"), name)
		assert.LessOrEqual(t, evaluate[float64](b, "document.querySelector('.answers').getBoundingClientRect().bottom"), 800.0, name)
	}

	b := openTab(t, savedAt.ReplaceAllString(nightPages(t)["good night"], `data-at="1"`))
	assert.Equal(t, []string{"This is not last night's backup"}, b.texts("#stale strong"))
	evaluate[bool](b, "!document.querySelector('.top nav a:last-child').focus()")
	b.do(chromedp.KeyEvent(kb.Tab), chromedp.KeyEvent(kb.Enter))
	assert.Equal(t, "#forecast", evaluate[string](b, "location.hash"))
}
