package web

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"io"
	"strings"

	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/keyname"
)

var (
	//go:embed page.css
	styleSheet string
	//go:embed page.js
	script string
)

// maxPageBytes is the size that no page reaches.
const maxPageBytes = 1_000_000

const (
	mostRows    = 200
	longestName = 160 // bytes of a name that are shown
)

// A Page collects the sections of one document.
type Page struct {
	// Rows is the most rows that a list should have. Other limits scale with it.
	Rows int

	title, caption string
	head           HTML
	nav, body      []HTML
	classes        map[string]int
	rules          strings.Builder
	spareForCopy   int // bytes left for the unseen ends of long names
}

// Write writes the page that build fills. If that would be too large, it is
// built again with fewer rows.
func Write(w io.Writer, build func(*Page)) error {
	for rows := mostRows; ; rows = rows * 2 / 3 {
		p := &Page{Rows: rows, classes: map[string]int{}, spareForCopy: 1000 * rows}
		build(p)
		if document := p.document(); len(document) < maxPageBytes || rows == 1 {
			_, err := io.WriteString(w, string(document))
			return err
		}
	}
}

// Head opens the page: what it is, what it is about, and the headline parts.
func (p *Page) Head(caption, title string, parts ...HTML) {
	p.caption, p.title, p.head = caption, Clip(title, longestName), Join(parts...)
}

// Section adds a section and a link to it, unless it is empty.
func (p *Page) Section(id, link, title, caption string, parts ...HTML) {
	if body := Join(parts...); body != "" {
		p.nav = append(p.nav, F(`<a href="#%s">%s</a>`, id, link))
		p.body = append(p.body, F("<section id=\"%s\"><h2>%s</h2>%s%s</section>\n", id, title, Caption(caption), body))
	}
}

// Label returns a name as a terminal would show it, cut if it is long.
func Label(name string) HTML {
	return F(`<bdi class="name">%s</bdi>`, Clip(keyname.Display(name), longestName))
}

// Name is a [Label] with a button that copies the whole name. Once long names
// have used up their share of the page, further ones go without.
func (p *Page) Name(name string) HTML {
	start, rest := lists.CutText(keyname.Display(name), longestName)
	if rest == "" {
		return F(`<bdi class="name" data-copy="name">%s</bdi>`, start)
	}
	if len(rest) > p.spareForCopy {
		return F(`<bdi class="name cut">%s</bdi>`, start)
	}
	unseen := escape(rest)
	p.spareForCopy -= len(unseen)
	return F(`<bdi class="name cut" data-copy="name">%s<span hidden>%s</span></bdi>`, start, unseen)
}

// class returns a class that has some declarations. The page's policy allows no style attributes.
func (p *Page) class(declarations string) HTML {
	number, known := p.classes[declarations]
	if !known {
		number = len(p.classes)
		p.classes[declarations] = number
		fmt.Fprintf(&p.rules, ".g%d{%s}", number, declarations)
	}
	return F("g%d", number)
}

func (p *Page) document() HTML {
	style, code := unixLines(styleSheet)+p.rules.String(), unixLines(script)
	return F(`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src '%s'; script-src '%s'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>%[3]s · rdblens</title>
<style>%[4]s</style>
</head>
<body>
<header class="top"><div><a class="brand" href="#top">rdblens</a> <nav aria-label="Sections">%[5]s</nav></div></header>
<main id="top">
<div class="head"><p class="kind">%[6]s</p><h1><bdi>%[3]s</bdi></h1>%[7]s</div>
%[8]s</main>
<footer>Made by rdblens. This file holds key names and no values, and loads nothing from the network.</footer>
<script type="module">%[9]s</script>
</body>
</html>
`, hash(style), hash(code), p.title, HTML(style), Join(p.nav...), p.caption, p.head, Join(p.body...), HTML(code))
}

// unixLines undoes a checkout with CRLF: a browser drops carriage returns before it checks a hash.
func unixLines(text string) string { return strings.ReplaceAll(text, "\r", "") }

func hash(text string) HTML {
	sum := sha256.Sum256([]byte(text))
	return HTML("sha256-" + base64.StdEncoding.EncodeToString(sum[:]))
}
