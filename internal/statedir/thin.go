package statedir

import (
	"slices"
	"time"

	"github.com/rdblens/rdblens/internal/units"
)

// Thin splits snapshots, given oldest first, into those to keep and the rest. It keeps all of the last 30 days,
// the first of each of the 52 weeks before, and the first of every month. Only days and weeks that have a
// snapshot count, so a pause or a wrong clock drops nothing.
func Thin[T any](snapshots []T, timeOf func(T) time.Time) (kept, dropped []T) {
	const wholeDays, weeks = 30, 52
	dayOf := func(i int) int64 { return timeOf(snapshots[i]).Unix() / units.Day }
	weekOf := func(i int) int64 { return (dayOf(i) + 3) / 7 } // from Monday
	monthOf := func(i int) int { at := timeOf(snapshots[i]).UTC(); return 12*at.Year() + int(at.Month()) }
	laterDays, laterWeeks := 0, 0
	for i, snapshot := range slices.Backward(snapshots) {
		recent, firstOfWeek := laterDays < wholeDays, i == 0 || weekOf(i) != weekOf(i-1)
		if i == 0 || recent || firstOfWeek && laterWeeks < weeks || monthOf(i) != monthOf(i-1) {
			kept = append(kept, snapshot)
		} else {
			dropped = append(dropped, snapshot)
		}
		if !recent && firstOfWeek {
			laterWeeks++
		}
		if i > 0 && dayOf(i) != dayOf(i-1) {
			laterDays++
		}
	}
	slices.Reverse(kept)
	return kept, dropped
}
