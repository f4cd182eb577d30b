package html

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/output/internal/view"
	"github.com/rdblens/rdblens/output/internal/web"
)

// fewestBuckets keeps a lone column from filling its plot.
const fewestBuckets = 8

func describeTally(t summary.Tally) string {
	return units.Of(t.Keys, "key") + ", " + units.Size(t.Memory)
}

// shortSpan writes the edge of a bucket of seconds for an axis.
func shortSpan(seconds int64) string {
	for _, unit := range []struct {
		name    string
		seconds int64
	}{{"y", units.Year}, {"d", units.Day}, {"h", units.Hour}, {"min", units.Minute}} {
		if seconds >= unit.seconds {
			return fmt.Sprint(seconds/unit.seconds, " ", unit.name)
		}
	}
	return fmt.Sprint(seconds, " s")
}

// edges labels where each bucket starts, and where the last ends.
func edges(h summary.Histogram, format func(int64) string) (ticks []web.Tick) {
	for i, bucket := range h {
		ticks = append(ticks, web.Tick{At: float64(i) / float64(len(h)), Label: format(bucket.From)})
		if i == len(h)-1 && bucket.Below > 0 {
			ticks = append(ticks, web.Tick{At: 1, Label: format(bucket.Below)})
		}
	}
	return ticks
}

// bucketTable gives a histogram's figures to those who cannot read them off its plot.
func bucketTable(id, title string, h summary.Histogram, format func(int64) string) web.HTML {
	t := web.NewTable(id, title, "<"+title, "Keys", "Memory")
	for _, bucket := range h {
		if bucket.Keys > 0 {
			t.Add(web.Figure(bucket.From, view.BucketLabel(bucket, format)), countCell(bucket.Keys), sizeCell(bucket.Memory))
		}
	}
	return web.Folded("Figures", t.HTML())
}

// shares plots each bucket's share of the keys beside its share of the memory.
func shares(id, title string, h summary.Histogram, format func(int64) string) web.HTML {
	if len(h) == 0 {
		return ""
	}
	total, most := h.Total(), 0.0
	for _, b := range h {
		most = max(most, web.Fraction(b.Keys, total.Keys), web.Fraction(b.Memory, total.Memory))
	}
	ticks, top := web.Scale(int64(math.Ceil(100*most)), 1000, func(percent int64) string { return fmt.Sprint(percent, "%") })
	plot := web.Plot{Label: "Shares of keys and memory by " + strings.ToLower(title), X: edges(h, format), Y: ticks}
	width, scale := 1/float64(len(h)), 100/float64(top)
	for i, b := range h {
		left, tip := float64(i)*width, view.BucketLabel(b, format)+": "+describeTally(b.Tally)
		plot.Column(left+0.1*width, left+0.48*width, scale*web.Fraction(b.Keys, total.Keys), "first", tip)
		plot.Column(left+0.52*width, left+0.9*width, scale*web.Fraction(b.Memory, total.Memory), "second", tip)
	}
	legend := web.Legend(web.Swatch("first", "share of keys (left)"), web.Swatch("second", "share of memory (right)"))
	return web.Join(plot.HTML(), legend, bucketTable(id, title, h, format))
}

func (p reportPage) sizes() web.HTML {
	return web.Card("Key sizes", "", shares("size-table", "Size", view.PowersFilled(p.Distributions.Memory, fewestBuckets), units.ShortSize))
}

func (p reportPage) elements() web.HTML {
	return web.Card("Elements per collection", "", shares("element-table", "Elements", view.PowersFilled(p.Distributions.Elements, fewestBuckets), units.Count))
}

func (p reportPage) idle() web.HTML {
	return web.Card("Idle time", "How long before the snapshot each key was last used.",
		shares("idle-table", "Idle time", view.SpansFilled(p.Distributions.Idle), shortSpan))
}

// memoryColumns plots the memory of each bucket, and returns the memory at the plot's top.
func memoryColumns(label string, buckets []summary.Bucket, name func(summary.Bucket) string) (plot *web.Plot, top int64) {
	plot = &web.Plot{Label: label}
	plot.Y, top = web.Scale(view.Largest(buckets, func(b summary.Bucket) int64 { return b.Memory }), 1024, units.ShortSize)
	width := 1 / float64(len(buckets))
	for i, b := range buckets {
		plot.Column((float64(i)+0.1)*width, (float64(i)+0.9)*width, web.Fraction(b.Memory, top), "first", name(b)+": "+describeTally(b.Tally))
	}
	return plot, top
}

// timeline plots the memory due to expire, with the part of each column that spikes make up.
func (p reportPage) timeline() web.HTML {
	h := view.SpansFilled(p.Distributions.TTL)
	plot, top := memoryColumns("Memory by time left to live", h, func(b summary.Bucket) string { return view.BucketLabel(b, shortSpan) })
	plot.X, plot.XTitle = edges(h, shortSpan), "time left at the snapshot"
	width, spiked := 1/float64(len(h)), false
	for i, b := range h {
		if sum := view.InSpikes(p.Report, b); sum.Keys > 0 && b.Keys > 0 {
			plot.Column((float64(i)+0.1)*width, (float64(i)+0.9)*width, web.Fraction(min(sum.Memory, b.Memory), top), "second", "In spikes: "+describeTally(sum))
			plot.Note((float64(i)+0.6)*width, web.Fraction(b.Memory, top), "▲")
			spiked = true
		}
	}
	return web.Card("When memory expires", "", plot.HTML(),
		web.If(spiked, web.Legend(web.Swatch("first", "spread out"), web.Swatch("second", "▲ in spikes"))), bucketTable("ttl-table", "Time left", h, shortSpan))
}

func (p reportPage) spikes() web.HTML {
	t := web.NewTable("spike-table", "expiry spikes", "<Family", "<Second", "Keys", "Memory?")
	for _, row := range lists.Head(p.Spikes, p.Rows) {
		keys := countCell(row.Keys)
		if row.AtLeast {
			keys.Markup = "≥" + keys.Markup
		}
		t.Add(p.nameCell(string(row.Pattern)), web.Figure(row.Second, units.Time(row.Second)), keys, sizeCell(row.Memory))
	}
	return web.Card("Spikes", "Seconds in which unusually much expires at once.", t.HTML(), leftOut(p.Rows, len(p.Spikes), "spike"))
}

// logAxis has a tick at each power of a base, from at most least to above most.
func logAxis(least, most int64, base float64, format func(int64) string) (ticks []web.Tick, place func(int64) float64) {
	power := func(n int64) float64 { return math.Log(float64(max(n, 1))) / math.Log(base) }
	low, high := math.Floor(power(least)), math.Floor(power(most))+1
	for at := low; at <= high; at++ {
		ticks = append(ticks, web.Tick{At: (at - low) / (high - low), Label: format(int64(math.Pow(base, at)))})
	}
	return ticks, func(n int64) float64 { return (power(n) - low) / (high - low) }
}

// heat plots the hottest, costliest and biggest keys by size and hits, and names a few.
func (p reportPage) heat() web.HTML {
	n := p.accessRows()
	keys := slices.DeleteFunc(aggregate.Distinct(lists.Head(p.Hottest, n), lists.Head(p.Costliest, n), lists.Head(p.Biggest, n)),
		func(k analyze.Key) bool { return k.Freq == summary.Absent })
	if len(keys) == 0 {
		return ""
	}
	plot := web.Plot{Label: "Keys by memory and recent hits", XTitle: "memory of the key"}
	var x, y func(int64) float64
	plot.X, x = logAxis(keys[len(keys)-1].Memory, keys[0].Memory, 4, units.ShortSize)
	plot.Y, y = logAxis(1, view.Largest(keys, func(k analyze.Key) int64 { return int64(k.Hits) }), 10, units.Count)
	var types []string
	for _, k := range keys {
		types = append(types, k.Type.String())
		plot.Dot(x(k.Memory), y(int64(k.Hits)), k.Type.String(), fmt.Sprintf("%s: %s, %s, ≈%s", web.Clip(keyname.Display(string(k.Name)), 60),
			k.TypeName(), view.Memory(k.Memory, k.Rough), units.Of(int64(k.Hits), "hit")))
	}
	var named [][2]float64
	for _, k := range slices.Concat(lists.Head(p.Costliest, 3), lists.Head(p.Hottest, 1)) {
		at := [2]float64{x(k.Memory), y(int64(k.Hits))}
		if !slices.ContainsFunc(named, func(other [2]float64) bool { return math.Abs(other[0]-at[0]) < 0.6 && math.Abs(other[1]-at[1]) < 0.1 }) {
			named = append(named, at)
			plot.Note(at[0], at[1], web.Clip(keyname.Display(string(k.Name)), 24))
		}
	}
	var legend []web.HTML
	for _, name := range distinct(types) {
		legend = append(legend, web.Swatch(name, name))
	}
	return web.Card("Size against heat", "Recent hits of the hottest and the biggest keys. Those at the top right cost the most.", plot.HTML(), web.Legend(legend...))
}
