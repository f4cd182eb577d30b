package web

import (
	"math"
)

// A Tick labels a place on an axis. All places in a plot are fractions of it,
// from the left and from the bottom, so that it fits any width with its text unscaled.
type Tick struct {
	At    float64
	Label string
}

// A Plot is a chart on two axes.
type Plot struct {
	Label  string // what it shows, for those who cannot see it
	X, Y   []Tick
	XTitle string
	Tall   bool
	marks  []HTML
}

// Scale returns round ticks from zero to at least most, and the top one's
// value. Its unit is 1024 for bytes and 1000 for counts.
func Scale(most, unit int64, format func(int64) string) (ticks []Tick, top int64) {
	step := roundStep(most/4+1, unit)
	steps := max((most-1)/step+1, 1)
	for i := range steps + 1 {
		ticks = append(ticks, Tick{float64(i) / float64(steps), format(i * step)})
	}
	return ticks, steps * step
}

func roundStep(least, unit int64) int64 {
	if least > 500 {
		return unit * roundStep((least-1)/unit+1, unit)
	}
	for _, step := range []int64{1, 2, 5, 10, 20, 25, 50, 100, 200, 250} {
		if step >= least {
			return step
		}
	}
	return 500
}

// Column draws a column from the floor. One that is not zero is always visible.
func (p *Plot) Column(left, right, height float64, series, tip string) {
	if height > 0 {
		height = max(height, 0.008)
		p.add(F(`<rect class="%s" x="%.2f%%" y="%.1f%%" width="%.2f%%" height="%.1f%%" rx="2"><title>%s</title></rect>`,
			series, 100*left, 100-100*height, 100*(right-left), 100*height, tip))
	}
}

// Dot draws a point.
func (p *Plot) Dot(x, y float64, series, tip string) {
	p.add(F(`<circle class="%s" cx="%.1f%%" cy="%.1f%%" r="5"><title>%s</title></circle>`, series, 100*x, 100-100*y, tip))
}

// Line draws a line. Its class is a series, with "dashed" for what was not measured.
func (p *Plot) Line(x1, y1, x2, y2 float64, class string) {
	p.add(F(`<line class="stroke %s" x1="%.1f%%" y1="%.1f%%" x2="%.1f%%" y2="%.1f%%"/>`, class, 100*x1, 100-100*y1, 100*x2, 100-100*y2))
}

// Note writes text above a point, leaning away from the nearer edge.
func (p *Plot) Note(x, y float64, text string) {
	anchor, shift := "middle", 0
	if x < 0.25 {
		anchor, shift = "start", -4
	} else if x > 0.75 {
		anchor, shift = "end", 4
	}
	p.add(F(`<text class="note" x="%.1f%%" y="%.1f%%" dx="%d" dy="-9" text-anchor="%s">%s</text>`, 100*x, 100-100*y, shift, anchor, text))
}

func (p *Plot) add(mark HTML) { p.marks = append(p.marks, mark) }

// HTML returns the plot, or nothing if nothing was drawn.
func (p *Plot) HTML() HTML {
	if len(p.marks) == 0 {
		return ""
	}
	var axes []HTML
	for _, tick := range p.Y {
		axes = append(axes, F(`<line x2="100%%" y1="%.1[1]f%%" y2="%.1[1]f%%"/><text x="-8" y="%.1[1]f%%" dy="4" text-anchor="end">%[2]s</text>`,
			100-100*tick.At, tick.Label))
	}
	const mostLabels, mostWhenNarrow = 9, 5
	stride := int(math.Ceil(float64(len(p.X)) / mostLabels))
	for i := 0; i < len(p.X); i += stride {
		minor := len(p.X) > mostWhenNarrow*stride && i/stride%2 == 1
		axes = append(axes, F(`<text%s x="%.1f%%" y="100%%" dy="18" text-anchor="middle">%s</text>`, If(minor, ` class="m"`), 100*p.X[i].At, p.X[i].Label))
	}
	return F(`<div class="plot%s"><svg role="img" aria-label="%s">%s%s</svg></div>%s`, If(p.Tall, " tall"), p.Label, Join(axes...), Join(p.marks...),
		If(p.XTitle != "", F(`<p class="axis">%s</p>`, p.XTitle)))
}
