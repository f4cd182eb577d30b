package savings

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

var shorten = measure{
	name: "shorten", effort: Code, leastOfSubject: 0.05,
	forSubject: func(p *pricer, s *subject) []*proposal {
		if !s.ownsNames() {
			return nil
		}
		return append(shortenNames(p, s), shortenFields(p, s)...)
	},
}

// words matches words that hyphens or underscores join, or else a hash tag, which decides the slot and so stays.
var words = regexp.MustCompile(`\{[^}]*\}|[A-Za-z]+([-_][A-Za-z]+)*`)

// initials cuts each word of a text to its first letter.
func initials(text string) string {
	return words.ReplaceAllStringFunc(text, func(match string) string {
		if match[0] == '{' {
			return match
		}
		var short []byte
		for word := range strings.FieldsFuncSeq(match, func(r rune) bool { return r == '-' || r == '_' }) {
			short = append(short, word[0])
		}
		return string(short)
	})
}

func shortenNames(p *pricer, s *subject) []*proposal {
	const leastCut = 16 // bytes; less is not long
	short := initials(s.pattern)
	if len(s.pattern)-len(short) < leastCut || !strings.Contains(s.pattern, "*") || slices.Contains(p.Settings.Patterns, s.pattern) && strings.ContainsAny(s.pattern, `?[\`) {
		return nil
	}
	// Another family with the same initials may be cut too, so a number sets them apart.
	var namesakes []string
	for i := range p.families.Rows {
		if other := p.families.Rows[i].Pattern; initials(other) == short {
			namesakes = append(namesakes, other)
		}
	}
	if at := slices.Index(namesakes, s.pattern); at != 0 && len(namesakes) > 0 || slices.Contains(namesakes, short) {
		short = strconv.Itoa(at+1) + short
	}
	cut := len(s.pattern) - len(short)
	step := &proposal{keys: where(s.keys, func(k *key) bool { return k.nameLen > cut }), apply: func(_ *key, c *change) { c.cut = cut }}
	step.Title, step.How = "Shorten the names of", fmt.Sprintf("Cut the fixed text of each name by %d bytes.", cut)
	if p.name(s.pattern) == keyname.Text(s.pattern) {
		step.RenameTo, step.How = keyname.Text(short), fmt.Sprintf("Name the keys %s, which is %d bytes shorter.", wording.Mention(short), cut)
	}
	step.How += " RENAME moves the keys that exist and keeps their TTLs; in a cluster, copy them instead."
	step.Cost = "Names say less to people, and ACL patterns, search indexes, scripts and dashboards that use them must change too."
	return []*proposal{step}
}

func shortenFields(p *pricer, s *subject) []*proposal {
	const fewestKeys, shortestLong, mostFields = 20, 8, 200
	keys := where(s.keys, func(k *key) bool {
		return k.Type == parser.TypeHash && k.keptElements == k.Elements && k.Elements <= mostFields
	})
	if len(keys) < fewestKeys {
		return nil
	}
	// A name that many keys have is the application's word, and not data.
	some, having := lists.Head(keys, 500), map[string]int{}
	for _, k := range some {
		for e := range k.elements() {
			having[string(e.Name.Bytes)]++
		}
	}
	fields := map[string]string{}
	var example string
	for _, name := range slices.Sorted(maps.Keys(having)) {
		if len(name) < shortestLong || 2*having[name] < len(some) || !utf8.ValidString(name) || !words.MatchString(name[:1]) || strings.ContainsAny(name, "0123456789@") {
			continue
		}
		start := initials(name[:1] + strings.Map(onlyWords, name[1:]))
		start = start[:min(len(start), 2)]
		short := start
		for serial := 2; having[short] > 0; serial++ {
			short = start[:1] + strconv.Itoa(serial)
		}
		if fields[name], having[short] = short, 1; len(name) > len(example) {
			example = name
		}
	}
	if len(fields) == 0 {
		return nil
	}
	step := &proposal{keys: keys, apply: func(_ *key, c *change) { c.fields = fields }}
	step.Title, step.How = "Shorten the fields of", fmt.Sprintf("Give %d long field names one or two characters each", len(fields))
	if p.redactor == nil {
		step.RenameFields = fields
		step.How += fmt.Sprintf(", such as %s for %s", fields[example], wording.Mention(example))
	}
	step.How += ", and rewrite the hashes."
	step.Cost = "Fields say less to people, and search indexes and scripts that use them must change too."
	return []*proposal{step}
}

func onlyWords(r rune) rune {
	if r < utf8.RuneSelf && r|0x20 >= 'a' && r|0x20 <= 'z' {
		return r
	}
	return '_'
}
