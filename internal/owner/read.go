package owner

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
)

const maxFileBytes = 4 << 20

// endsInComma finds a line of CSV, whose glob would otherwise match nothing in silence.
var endsInComma = regexp.MustCompile(`[^\\][,;]$`)

// Read reads an owners file: a glob and an owner on each line, with # comments.
// An error names the line, and quotes none of it, since a glob may hold a secret.
func Read(src io.Reader) (rules summary.OwnerRules, _ error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(src, textunicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	if err != nil {
		return nil, err
	} else if len(data) > maxFileBytes {
		return nil, fmt.Errorf("it is larger than %s", units.Size(maxFileBytes))
	}
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), "\n") {
		// Files that were joined keep their byte order marks.
		if line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")); line == "" || line[0] == '#' {
			continue
		}
		rule, err := parseLine(line)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		rules = append(rules, rule)
	}
	if rules == nil {
		return nil, errors.New("no line has a glob and an owner, such as: session:* accounts")
	}
	return rules, Validate(rules)
}

func parseLine(line string) (summary.OwnerRule, error) {
	if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
		return summary.OwnerRule{}, errors.New("this is not UTF-8 text; save the file as UTF-8")
	}
	glob, rest, quoted, err := cutField(line, func(r rune, _ string) bool { return unicode.IsSpace(r) })
	if err != nil {
		return summary.OwnerRule{}, err
	}
	owner, comment, ownerQuoted, err := cutField(rest, func(r rune, after string) bool {
		return r == '\t' || unicode.IsSpace(r) && strings.HasPrefix(after, "#")
	})
	switch {
	case err != nil:
		return summary.OwnerRule{}, err
	case rest == "" || rest[0] == '#' || !quoted && endsInComma.MatchString(glob):
		return summary.OwnerRule{}, errors.New("want a glob, then a space or tab, then an owner, as in: session:* accounts")
	case comment != "" && comment[0] != '#':
		return summary.OwnerRule{}, errors.New("there is more after the owner; start a comment with #")
	case !ownerQuoted && (strings.ContainsAny(owner, "*?[") || strings.ContainsAny(owner[:1], "=,;:|>") || strings.HasPrefix(owner, "->")):
		return summary.OwnerRule{}, errors.New("that is no owner's name; put the glob first, in quotes if it has a space, and then only the owner")
	case keyname.Printable(glob) != glob || strings.IndexAny(glob, "“‘„") == 0:
		return summary.OwnerRule{}, errors.New("the glob holds a hidden character or a curly quote; type it again, or write ? for each odd byte")
	}
	rule := summary.OwnerRule{Glob: glob, Owner: strings.Join(strings.Fields(owner), " ")}
	return rule, validate(&rule)
}

// cutField cuts text after its closing quote, or else ahead of the first unescaped rune that ends it.
func cutField(text string, ends func(r rune, after string) bool) (field, rest string, quoted bool, _ error) {
	quoted = strings.IndexAny(text, `"'`) == 0
	escaped := false
	for i, r := range text {
		switch after := text[i+utf8.RuneLen(r):]; {
		case escaped || r == '\\':
			escaped = !escaped
		case quoted && i > 0 && r == rune(text[0]):
			if rest = strings.TrimSpace(after); rest != "" && rest == after {
				return "", "", true, errors.New("want a space or tab after the closing quote")
			}
			return text[1:i], rest, true, nil
		case !quoted && ends(r, after):
			return text[:i], strings.TrimSpace(after), false, nil
		}
	}
	if quoted {
		return "", "", true, errors.New("a quote is never closed")
	}
	return text, "", false, nil
}

// FormatGlob returns a glob as a line of an owners file can hold it. A byte that cannot be typed becomes ?.
func FormatGlob(glob string) string {
	var text strings.Builder
	for rest, escaped := glob, false; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		char := rest[:size]
		switch rest = rest[size:]; {
		case keyname.Printable(char) != char || r == utf8.RuneError && size == 1:
			char = strings.Repeat("?", size)
		case escaped:
		case unicode.IsSpace(r), text.Len() == 0 && strings.ContainsRune(`#"'“‘„`, r), rest == "" && (r == ',' || r == ';'):
			char = `\` + char
		}
		escaped = r == '\\' && !escaped
		text.WriteString(char)
	}
	return cmp.Or(text.String(), `""`)
}
