package units

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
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
