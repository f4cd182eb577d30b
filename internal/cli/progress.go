package cli

import (
	"io"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/rdblens/rdblens/internal/input"
)

const progressInterval = 200 * time.Millisecond

// progress polls a count of bytes read, and draws it. A nil one does nothing.
type progress struct {
	read    atomic.Int64
	total   int64 // or -1 if some input has no size
	bar     *progressbar.ProgressBar
	stopped bool
}

// startProgress adds files to the work that the bar shows, if stderr is a terminal.
func (c *call) startProgress(files []input.File) {
	if c.quiet || !isTerminal(c.stderr) {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.progress == nil {
		c.progress = new(progress)
		go c.drawProgress(c.progress)
	}
	for _, file := range files {
		if c.progress.total < 0 || file.Size < 0 {
			c.progress.total = -1
		} else {
			c.progress.total += file.Size
		}
	}
}

func (c *call) drawProgress(p *progress) {
	for running := true; running; {
		time.Sleep(progressInterval)
		c.mutex.Lock()
		if running = !p.stopped; running {
			p.draw(c.stderr)
		}
		c.mutex.Unlock()
	}
}

func (c *call) stopProgress() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.progress != nil {
		c.progress.clear()
		c.progress.stopped = true
	}
}

func (p *progress) counter() *atomic.Int64 {
	if p == nil {
		return nil
	}
	return &p.read
}

// A bar that cannot be drawn or cleared is no reason to fail, so errors are dropped.

func (p *progress) draw(w io.Writer) {
	read := p.read.Load()
	if p.total == 0 {
		return
	} else if p.total > 0 {
		read = min(read, p.total-1) // a full bar would end itself
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions64(p.total,
			progressbar.OptionSetWriter(w), progressbar.OptionSetDescription("reading"), progressbar.OptionSetWidth(24),
			progressbar.OptionShowBytes(true), progressbar.OptionUseIECUnits(true), progressbar.OptionShowCount(),
			progressbar.OptionSetPredictTime(true), progressbar.OptionSetSpinnerChangeInterval(0))
	} else if p.total > 0 && p.bar.GetMax64() != p.total {
		p.bar.ChangeMax64(p.total)
	}
	_ = p.bar.Set64(read)
}

func (p *progress) clear() {
	if p != nil && p.bar != nil && !p.stopped {
		_ = p.bar.Clear()
	}
}
