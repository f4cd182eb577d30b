package summary

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

func anyText(text string) (string, error) { return text, nil }

func parseRegex(text string) (string, error) {
	_, err := regexp.Compile(text)
	return text, err
}

func formatCount(n int64) string { return strconv.FormatInt(n, 10) }

func parseCount[N int | int64](text string) (N, error) {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 0 {
		return 0, errors.New("want a whole number from 0 up")
	}
	return N(n), nil
}

func parseSeconds(text string) (int64, error) {
	age, err := units.ParseAge(text)
	return int64(age / time.Second), err
}

func parseWindow(text string) (int64, error) {
	seconds, err := parseSeconds(text)
	if err == nil && seconds == 0 {
		err = errors.New("no key expires within no time; for those that have expired, use --ttl expired")
	}
	return seconds, err
}

func parseTTL(text string) (string, error) {
	if !slices.Contains([]string{"", TTLNone, TTLLive, TTLExpired}, text) {
		return "", fmt.Errorf("%q is none of none, live, expired", text)
	}
	return text, nil
}

func parseSlots(text string) (SlotRange, error) {
	from, to, isRange := strings.Cut(text, "-")
	if !isRange {
		to = from
	}
	first, firstErr := parseCount[int](strings.TrimSpace(from))
	last, lastErr := parseCount[int](strings.TrimSpace(to))
	if firstErr != nil || lastErr != nil || first > last || last >= keyname.Slots {
		return SlotRange{}, fmt.Errorf("want a slot or a rising range of them, within 0-%d", keyname.Slots-1)
	}
	return SlotRange{first, last}, nil
}

func (r SlotRange) String() string {
	if r.First == r.Last {
		return strconv.Itoa(r.First)
	}
	return fmt.Sprintf("%d-%d", r.First, r.Last)
}

func parseTypeName(name string) (string, error) {
	if typ, _ := ParseType(strings.ToLower(name)); strings.EqualFold(name, typ.String()) {
		return typ.String(), nil
	} else if _, known := ParseType(name); !known {
		return name, fmt.Errorf("%q is none of string, list, set, zset, hash, stream, array, module, "+
			"or a module's own type such as ReJSON-RL", name)
	}
	return name, nil
}

// ParseType returns the type that TYPE calls name. A module's type has a name
// of nine letters, digits, dashes or underscores.
func ParseType(name string) (parser.Type, bool) {
	for typ := range parser.Type(parser.TypeCount) {
		if name == typ.String() {
			return typ, true
		}
	}
	if slices.Contains([]string{"sortedset", "hashtable", "quicklist"}, strings.ToLower(name)) {
		return 0, false // slips that happen to have nine letters
	}
	const moduleAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
	return parser.TypeModule, name == "cron" || len(name) == 9 && strings.Trim(name, moduleAlphabet) == ""
}
