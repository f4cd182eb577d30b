package units

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/rdblens/rdblens/internal/arith"
)

// Spans of time, in seconds.
const (
	Minute = 60
	Hour   = 60 * Minute
	Day    = 24 * Hour
	Year   = 365*Day + Day/4
)

// ParseAge takes what [time.ParseDuration] does, after an optional number of days.
func ParseAge(text string) (time.Duration, error) {
	const mostDays = 100_000
	days, rest := "0", strings.ToLower(strings.TrimSpace(text))
	if before, after, found := strings.Cut(rest, "d"); found {
		days, rest = before, cmp.Or(after, "0s")
	}
	count, daysErr := strconv.ParseFloat(days, 64)
	more, err := time.ParseDuration(rest)
	age := time.Duration(count*Day*float64(time.Second)) + more
	if daysErr != nil || err != nil || !(count >= 0 && count <= mostDays) || more < 0 || age != 0 && age < time.Second {
		return 0, errors.New("want an age of a second or more with its unit, such as 90m, 36h or 2d")
	}
	return age, nil
}

// Age writes a number of seconds exactly, as [ParseAge] reads it.
func Age(seconds int64) string {
	for i, unit := range []int64{Day, Hour, Minute} {
		if seconds%unit == 0 {
			return fmt.Sprintf("%d%c", seconds/unit, "dhm"[i])
		}
	}
	return fmt.Sprint(seconds, "s")
}

// Span writes a number of seconds in the largest unit that it holds twice.
func Span(seconds int64) string {
	for _, unit := range []struct {
		name    string
		seconds int64
	}{{"year", Year}, {"day", Day}, {"hour", Hour}, {"minute", Minute}} {
		if seconds >= 2*unit.seconds {
			return Of(arith.Round(float64(seconds)/float64(unit.seconds)), unit.name)
		}
	}
	return Of(seconds, "second")
}

// Time writes a Unix time to the second.
func Time(unixSeconds int64) string { return TimeAs("2006-01-02 15:04:05 UTC", unixSeconds) }

// TimeAs writes a Unix time in a layout of package time, in UTC, or its year alone if that is past 9999.
func TimeAs(layout string, unixSeconds int64) string {
	t := time.Unix(unixSeconds, 0).UTC()
	if t.Year() > 9999 {
		return "year " + Count(int64(t.Year()))
	}
	return t.Format(layout)
}

// Date writes the day of a Unix time.
func Date[T ~int64](unixSeconds T) string { return TimeAs(time.DateOnly, int64(unixSeconds)) }
