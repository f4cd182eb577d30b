// Package web holds the parts of a one-file HTML page: escaped markup, tables,
// plots and treemaps, with the style sheet and script that they need. Every
// part reads without the script, which adds zoom, sorting, search and copying.
package web

import (
	"fmt"
	"html"
	"slices"
	"strings"

	"golang.org/x/text/unicode/bidi"

	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/keyname"
)

// HTML is markup in which all text is already escaped.
type HTML string

// longestText is where any one piece of text is cut, so that none can swell a page.
const longestText = 2000

// F formats markup as [fmt.Sprintf] does. It escapes every argument but numbers
// and HTML, so that text is safe between tags and in quoted attributes.
func F(format HTML, args ...any) HTML {
	safe := make([]any, len(args))
	for i, arg := range args {
		switch arg.(type) {
		case HTML, int, int64, float64:
			safe[i] = arg
		default:
			safe[i] = Text(fmt.Sprint(arg))
		}
	}
	return HTML(fmt.Sprintf(string(format), safe...))
}

// Text returns text as markup.
func Text(text string) HTML { return escape(keyname.Printable(Clip(text, longestText))) }

// Sentence is [Text] that may hold names. A word written right to left is set
// apart, since it would otherwise reorder the figures beside it.
func Sentence(text string) HTML {
	words := strings.Split(string(Text(text)), " ")
	for i, word := range words {
		if strings.ContainsFunc(word, rightToLeft) {
			words[i] = `<bdi dir="ltr">` + word + "</bdi>"
		}
	}
	return HTML(strings.Join(words, " "))
}

func rightToLeft(r rune) bool {
	properties, _ := bidi.LookupRune(r)
	return slices.Contains([]bidi.Class{bidi.R, bidi.AL, bidi.AN}, properties.Class())
}

func escape(text string) HTML { return HTML(html.EscapeString(text)) }

// Clip cuts text to about n bytes, between characters, and marks the cut.
func Clip(text string, n int) string {
	if start, rest := lists.CutText(text, n); rest != "" {
		return start + "…"
	}
	return text
}

// Join puts pieces of markup one after another.
func Join(pieces ...HTML) HTML {
	var out strings.Builder
	for _, piece := range pieces {
		out.WriteString(string(piece))
	}
	return HTML(out.String())
}

// If returns markup only if a condition holds.
func If(condition bool, markup HTML) HTML {
	if condition {
		return markup
	}
	return ""
}

// Card frames a chart or table. It is empty if its body is.
func Card(title, caption string, body ...HTML) HTML {
	content := Join(body...)
	return If(content != "", F(`<div class="card">%s%s%s</div>`, If(title != "", F(`<h3>%s</h3>`, title)), Caption(caption), content))
}

// Caption is a quiet line of explanation.
func Caption(text string) HTML { return If(text != "", F(`<p class="caption">%s</p>`, text)) }

// Grid sets cards side by side where there is room.
func Grid(cards ...HTML) HTML {
	content := Join(cards...)
	return If(content != "", F(`<div class="grid">%s</div>`, content))
}

// Folded hides its body until the reader asks for it.
func Folded(summary string, body HTML) HTML {
	return If(body != "", F(`<details><summary>%s</summary>%s</details>`, summary, body))
}

// A Tone says whether something is good or bad news. Each has a sign as well as a colour.
type Tone string

// The tones.
const (
	Plain   Tone = "plain"
	Good    Tone = "good"
	Notice  Tone = "notice"
	Warning Tone = "warning"
	Bad     Tone = "bad"
)

// Badge is a word or two in a tone.
func Badge(tone Tone, text string) HTML { return F(`<span class="badge %s">%s</span>`, tone, text) }

// Banner is a message that must not be missed.
func Banner(tone Tone, title string, body HTML) HTML {
	return F(`<div class="banner %s" role="note"><strong>%s</strong>%s</div>`, tone, title, body)
}

// Article is one of a list of findings, alarms or steps. Its badge and kind stand beside the title and body, and commands below.
func Article(badge HTML, kind string, title, body HTML, commands ...string) HTML {
	var lines HTML
	for _, line := range commands {
		lines += command(line)
	}
	return F(`<article class="finding"><p>%s <small>%s</small></p><div><h3>%s</h3>%s</div>%s</article>`, badge, kind, title, body, lines)
}

// List is a list with bullets.
func List(items []string) HTML {
	var out []HTML
	for _, item := range items {
		out = append(out, F(`<li>%s</li>`, Sentence(item)))
	}
	return If(len(out) > 0, F(`<ul class="bullets">%s</ul>`, Join(out...)))
}

// A Stat is one headline figure.
type Stat struct {
	ID     string // the figure's field in the JSON
	Label  string
	Text   string
	Value  int64 // exactly
	Remark string
}

// Stats is a row of headline figures.
func Stats(stats ...Stat) HTML {
	var out []HTML
	for _, s := range stats {
		out = append(out, F(`<div><dt>%s</dt><dd><data id="%s" value="%d">%s</data><small>%s</small></dd></div>`,
			s.Label, s.ID, s.Value, s.Text, s.Remark))
	}
	return F(`<dl class="stats">%s</dl>`, Join(out...))
}

// Facts lists labels and their values, given in turn.
func Facts(labelsAndValues ...string) HTML {
	var out []HTML
	for i := 0; i+1 < len(labelsAndValues); i += 2 {
		out = append(out, F(`<div><dt>%s</dt><dd>%s</dd></div>`, labelsAndValues[i], labelsAndValues[i+1]))
	}
	return F(`<dl class="facts">%s</dl>`, Join(out...))
}

// Swatch is text after a dot in the colour of a series.
func Swatch(series, text string) HTML { return F(`<span class="swatch %s">%s</span>`, series, text) }

// Legend lines up swatches.
func Legend(swatches ...HTML) HTML { return F(`<p class="legend">%s</p>`, Join(swatches...)) }

// command is a line for a shell, with a button to copy it. One too long to show is left out.
func command(line string) HTML {
	return If(line != "" && len(line) <= longestText, F(`<p class="command"><code data-copy="command">%s</code></p>`, line))
}
