package pattern

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rdblens/rdblens/internal/shape"
	"github.com/rdblens/rdblens/keyname"
)

// An outlier is an id that missed the rules by chance, like a random token that
// happens to begin with a word. Outliers are too few to be learned, so they join
// a host: a large family that has a * where they have something unlike a real word.
const (
	minHostKeys      = 32
	minTokenHostKeys = 4 // for the outliers that are plainly random
	maxHosts         = 256
	manyLabels       = 8 // from so many on, values like x7 beside ids are ids too
)

// adoptOutliers rewrites the shapes of outliers to those of their families.
func adoptOutliers(items []item) {
	keys := map[string]int64{}
	for _, it := range items {
		keys[it.shape] += it.keys
	}
	var hosts []value
	for shape, count := range keys {
		if count >= minTokenHostKeys && hasID(shape) {
			hosts = append(hosts, value{shape, count})
		}
	}
	slices.SortFunc(hosts, func(a, b value) int { return cmp.Or(cmp.Compare(b.keys, a.keys), cmp.Compare(a.text, b.text)) })
	hosts = hosts[:min(len(hosts), maxHosts)]
	// The host with most words of its own chooses first, or a bare * would take every outlier.
	slices.SortStableFunc(hosts, func(a, b value) int { return cmp.Compare(len(b.text), len(a.text)) })
	shapes := make([]string, 0, len(keys))
	for shape := range keys {
		shapes = append(shapes, shape)
	}
	slices.Sort(shapes)

	adopted := map[string]string{}
	for _, host := range hosts {
		for at := 0; at < len(host.text) && adopted[host.text] == ""; at++ {
			if host.text[at] != '*' {
				continue
			}
			find := outliersAt
			if host.keys < minHostKeys {
				find = tokensAt
			} else if strings.HasPrefix(host.text[at:], shape.BinaryID) {
				find = binaryOutliersAt
			}
			for _, outlier := range find(host, at, shapes, keys) {
				if adopted[outlier] == "" {
					adopted[outlier] = host.text
				}
			}
		}
	}
	for i := range items {
		for adopted[items[i].shape] != "" { // a host may be the outlier of a far larger one
			items[i].shape = adopted[items[i].shape]
		}
	}
}

// outliersAt returns those of the sorted shapes that belong under the * at position at of host.
func outliersAt(host value, at int, shapes []string, keys map[string]int64) (outliers []string) {
	before := host.text[:at]
	rule := Rule{Before: keyname.Bytes(before), After: keyname.Bytes(host.text[at+1:])}
	anchored := hasWord(host.text)
	var labels []string
	serialStems := map[string]bool{}
	first, _ := slices.BinarySearch(shapes, before)
	for _, shape := range shapes[first:] {
		if !strings.HasPrefix(shape, before) {
			break
		}
		end, ok := rule.find(shape)
		if !ok || 16*keys[shape] > host.keys {
			continue
		}
		id := shape[at:end]
		words, scraps := wordsAndScraps(id)
		switch {
		case hasID(id) && keys[shape] <= max(1, host.keys/2000) && (words == 0 || anchored && !hasLongWord(id)):
			outliers = append(outliers, shape)
		case keys[shape] > fewKeys && !numbered([]value{{text: id}}):
		case scraps > words && len(id) >= 10, len(id) >= 6 && isAllHex(id):
			outliers = append(outliers, shape)
		case scraps > 0 || isAllHex(id):
			labels = append(labels, shape)
			if isSerial(id) {
				serialStems[stemOf(id)] = true
			}
		}
	}
	for _, label := range labels {
		if end, _ := rule.find(label); len(labels) >= manyLabels || serialStems[stemOf(label[at:end])] {
			outliers = append(outliers, label)
		}
	}
	return outliers
}

// tokensAt is outliersAt for a small host, which takes only single keys that look like base64.
func tokensAt(host value, at int, shapes []string, keys map[string]int64) []string {
	return slices.DeleteFunc(outliersAt(value{host.text, minHostKeys}, at, shapes, keys), func(text string) bool {
		id := strings.TrimSuffix(text[at:], host.text[at+1:])
		return keys[text] > 1 || !hasWord(host.text) || id == strings.ToLower(id) || !hasID(id) && len(id) < 16 ||
			slices.ContainsFunc(tokensOf(id), func(token string) bool { return len(token) > 3 && isWord(token) && hasID(id) })
	})
}

// binaryOutliersAt is outliersAt for a binary id. By chance, one may have separators and letters at
// its ends, or no control byte by which to know it.
func binaryOutliersAt(host value, at int, shapes []string, keys map[string]int64) (outliers []string) {
	before, after := host.text[:at], host.text[at+len(shape.BinaryID):]
	first, _ := slices.BinarySearch(shapes, before)
	for _, text := range shapes[first:] {
		rest, within := strings.CutPrefix(text, before)
		if !within {
			break
		}
		id, ok := strings.CutSuffix(rest, after)
		if !ok || id == "" || 4*keys[text] > host.keys {
			continue
		}
		words := slices.DeleteFunc(tokensOf(strings.ToValidUTF8(id, " ")), func(token string) bool { return len(token) < 4 || !isWord(token) })
		if len(words) > 0 && (keys[text] > 1 || hasLongWord(id) || strings.Contains(":"+id+":", ":"+words[0]+":")) {
			continue
		}
		few, binary := keys[text] <= fewKeys, strings.Contains(id, shape.BinaryID)
		switch {
		case binary && (few || 100*keys[text] <= host.keys), // k:a:**
			hasID(id) && !hasWord(id) && (!binary || strings.Count(id, "*") == len(shape.BinaryID)), // k:*|* and k:**:
			few && (!utf8.ValidString(id) || strings.ContainsFunc(id, unicode.IsControl)),
			few && hasWord(host.text) && segmentEnd(id, 0) < len(id) && len(id) <= 12 && len(words) == 0: // k:a|b
			outliers = append(outliers, text)
		}
	}
	return outliers
}

// stemOf returns a label without the number at its end.
func stemOf(label string) string { return strings.TrimRight(label, "0123456789") }

// isSerial reports whether a label counts things, as u270 does, unlike v12, oauth2 and sha256.
func isSerial(label string) bool {
	stem := stemOf(label)
	number, err := strconv.Atoi(label[len(stem):])
	return err == nil && number >= 10 && number&(number-1) != 0 && !strings.EqualFold(stem, "v")
}

func tokensOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r < 0x80 && !isAlnum(byte(r)) })
}

// wordsAndScraps counts the letters of text that are in words, and those that are not.
func wordsAndScraps(text string) (words, scraps int) {
	for _, token := range tokensOf(text) {
		if isWord(token) || token[0] >= 0x80 {
			words += len(token)
		} else {
			scraps += len(token)
		}
	}
	return words, scraps
}

// hasLongWord reports whether text has a word that chance would hardly spell.
func hasLongWord(text string) bool {
	return slices.ContainsFunc(tokensOf(text), func(token string) bool {
		if len(token) <= 6 || !isWord(token) {
			return false
		}
		lower, rare, humps := strings.ToLower(token), 0, 0
		for i := range len(lower) {
			if isOneOf(lower[i], "bfjkqvwxyz") {
				rare++
			}
			if i > 0 && isUpper(token[i]) {
				humps++
			}
		}
		// Chance spells far more words of mixed case than of one.
		oneCase := token == lower || token == strings.ToUpper(token)
		return oneCase && 2*rare <= len(token) || 4*(rare+humps) < len(token)
	})
}

func isAllHex(text string) bool {
	return !slices.ContainsFunc([]byte(text), func(b byte) bool { return !isHex(b) })
}
