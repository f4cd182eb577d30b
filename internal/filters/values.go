package filters

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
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
		err = errors.New("no key expires within no time; for those that have expired, use " + wording.Say("Filter.TTL") + " expired")
	}
	return seconds, err
}

func parseTTL(text string) (string, error) {
	if !slices.Contains([]string{"", summary.TTLNone, summary.TTLLive, summary.TTLExpired}, text) {
		return "", fmt.Errorf("want none, live or expired, not %q", text)
	}
	return text, nil
}

func parseSlots(text string) (summary.SlotRange, error) {
	from, to, isRange := strings.Cut(text, "-")
	if !isRange {
		to = from
	}
	first, firstErr := parseCount[int](strings.TrimSpace(from))
	last, lastErr := parseCount[int](strings.TrimSpace(to))
	if firstErr != nil || lastErr != nil || first > last || last >= keyname.Slots {
		return summary.SlotRange{}, fmt.Errorf("want a slot or a rising range of them, within 0-%d", keyname.Slots-1)
	}
	return summary.SlotRange{First: first, Last: last}, nil
}

func parseTypeName(name string) (string, error) {
	if typ, _ := summary.ParseType(strings.ToLower(name)); strings.EqualFold(name, typ.String()) {
		return typ.String(), nil
	} else if _, known := summary.ParseType(name); !known {
		return name, fmt.Errorf("%q is none of string, list, set, zset, hash, stream, array, module, "+
			"or a module's own type such as ReJSON-RL", name)
	}
	return name, nil
}
