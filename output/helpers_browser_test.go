//go:build browser

package output_test

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A tab shows one page in Chromium.
type tab struct {
	*testing.T
	ctx context.Context

	mu       sync.Mutex
	problems []string // console messages, exceptions, dialogs and requests for anything but the page
}

// openTab loads a page from a file, after any steps that prepare the browser.
// The test fails if the page logs anything or makes a request.
func openTab(t *testing.T, html string, prepare ...chromedp.Action[chromedp.Void]) *tab {
	t.Helper()
	program, err := exec.LookPath("chromium")
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "page.html")
	require.NoError(t, os.WriteFile(path, []byte(html), 0o600))
	address := (&url.URL{Scheme: "file", Path: path}).String()

	ctx, stop := context.WithTimeout(context.WithoutCancel(t.Context()), 5*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WindowSize(1280, 900), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.WSURLReadTimeout(3*time.Minute), // a first start from a cold disk
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)

	b := &tab{T: t, ctx: ctx}
	require.NoError(t, chromedp.Listen(ctx, func(event any) {
		b.mu.Lock()
		defer b.mu.Unlock()
		switch event := event.(type) {
		case *network.EventRequestWillBeSent:
			if event.Request.URL != address {
				b.problems = append(b.problems, "request for "+event.Request.URL)
			}
		case *log.EventEntryAdded:
			b.problems = append(b.problems, event.Entry.Text)
		case *runtime.EventExceptionThrown:
			b.problems = append(b.problems, event.ExceptionDetails.Text)
		case *runtime.EventConsoleAPICalled, *page.EventJavascriptDialogOpening:
			b.problems = append(b.problems, "the page spoke up")
		}
	}))
	b.do(append(prepare, chromedp.Navigate(address))...)
	t.Cleanup(func() { assert.Empty(t, b.takeProblems()) })
	return b
}

func (b *tab) takeProblems() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	problems := b.problems
	b.problems = nil
	return problems
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	require.NoError(b, chromedp.Do(b.ctx, steps...))
}

func evaluate[T any](b *tab, expression string) T {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	require.NoError(b, err, expression)
	return value
}

// shown returns an expression's value for each visible element e that a selector finds.
func shown[T any](b *tab, selector, expression string) []T {
	b.Helper()
	return evaluate[[]T](b, "[...document.querySelectorAll(`"+selector+"`)].filter(e => e.checkVisibility()).map(e => "+expression+")")
}

func (b *tab) texts(selector string) []string {
	b.Helper()
	return shown[string](b, selector, "e.textContent.trim()")
}

// click clicks with the mouse near the corner of the first visible element that a selector finds.
func (b *tab) click(selector string) {
	b.Helper()
	at := evaluate[[2]float64](b, "(e => { e.scrollIntoView({block: 'center'}); const r = e.getBoundingClientRect(); return [r.x + 8, r.y + 8] })"+
		"([...document.querySelectorAll(`"+selector+"`)].find(e => e.checkVisibility()))")
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}
