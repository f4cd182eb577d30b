package pattern

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/rdblens/rdblens/internal/shape"
	"github.com/rdblens/rdblens/keyname"
)

// version counts the changes to how names become shapes. Saved reports of version 0 have
// Java's headers and binary ids as they are, and a * for Django's version and for all of order12345.
const version = 1

var (
	djangoVersion = regexp.MustCompile(`^:[0-9]:`)
	stemAndID     = regexp.MustCompile(`[0-9A-Za-z]+\*+`)
	aroundBinary  = regexp.MustCompile(`(?:\*+[:|{}])*\*\*(?:[:|{}]\*+)*`)
	joinedIDs     = regexp.MustCompile(`\*(?:[-._]\*)+`)
)

// commonShape returns what a shape of any version comes to in all of them, so that families line up.
func commonShape(text string) string {
	if before, rest, found := strings.Cut(text, shape.JavaHeader); found && len(rest) >= 2 {
		// The length may have been taken for the start of an id.
		if rest[1] == '*' && (len(rest) == 2 || !isAlnum(rest[2])) {
			rest = "\x00" + rest
		}
		text = before + shape.JavaMark + rest[2:]
	}
	if strings.ContainsFunc(text, unicode.IsControl) {
		text = string(shape.New(nil).Of([]byte(text)))
	}
	if strings.Contains(text, shape.BinaryID) { // its ends may have been learned as ids of their own
		text = aroundBinary.ReplaceAllLiteralString(text, shape.BinaryID)
	}
	if strings.HasPrefix(text, ":") {
		text = djangoVersion.ReplaceAllLiteralString(text, ":*:")
	}
	if stem, whole := strings.CutSuffix(text, "*"); whole && isWord(stem) {
		return text
	}
	without := stemAndID.ReplaceAllStringFunc(text, func(token string) string {
		if stem, _ := strings.CutSuffix(token, "*"); isWord(stem) {
			return "*"
		}
		return token
	})
	if without == text {
		return text
	}
	return joinedIDs.ReplaceAllLiteralString(without, "*")
}

// renamed returns rules for shapes that have gone through name.
func renamed(rules []Rule, name func(string) string) (result []Rule) {
	for _, rule := range rules {
		rule.Before, rule.After = keyname.Bytes(name(string(rule.Before))), keyname.Bytes(strings.TrimPrefix(name("||"+string(rule.After)), "||"))
		result = append(result, rule)
	}
	return result
}
