package web

import "cmp"

// An Answer is one card of a page's first screen.
type Answer struct {
	Question, Text string
	Tone           Tone
	Detail         HTML
	Section        string // the id of the section with more, if there is one
}

// Answers sets cards in rows.
func Answers(answers ...Answer) HTML {
	var out []HTML
	for _, a := range answers {
		out = append(out, F(`<div class="%s"><dt>%s</dt><dd><strong>%s</strong><p>%s%s</p></dd></div>`, cmp.Or(a.Tone, Plain), a.Question, a.Text, a.Detail,
			If(a.Section != "", F(` <a href="#%s" aria-label="Details: %s">Details</a>`, a.Section, a.Question))))
	}
	return F(`<dl class="answers">%s</dl>`, Join(out...))
}

// StaleNotice is a banner that the script shows once a time, in Unix seconds, is two days past.
func StaleNotice(at int64) HTML {
	return If(at != 0, F(`<div id="stale" data-at="%d" hidden>%s</div>`, at,
		Banner(Warning, "This is not last night's backup", "It is over two days old. Unless this page is a copy, the backups or their checks have stopped.")))
}
