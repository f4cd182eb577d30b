package aggregate

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/keyname"
)

const (
	// ExactDeadlines is how many pairs of family and second are counted exactly.
	ExactDeadlines = 16384
	// KeyWeight is the bytes that one key counts for, so that both many keys and much memory make a second heavy.
	KeyWeight = 1024
)

// A DeadlineRow tallies the keys of one family that expire in one second.
type DeadlineRow struct {
	Second  int64         `json:"second"` // Unix time
	Pattern keyname.Bytes `json:"pattern"`
	summary.Tally
	AtLeast bool `json:"at_least,omitempty"` // some of its keys may have gone uncounted
}

func (r *DeadlineRow) add(other *DeadlineRow) {
	r.Add(other.Tally)
	r.AtLeast = r.AtLeast || other.AtLeast
}

func weightOf(due summary.Tally) int64 { return due.Memory + KeyWeight*due.Keys }

// Deadlines lists the seconds in which keys expire, heaviest first, and the families within each likewise.
type Deadlines []DeadlineRow

// BySecond sums the rows of each second.
func (d Deadlines) BySecond() map[int64]summary.Tally {
	seconds := make(map[int64]summary.Tally, len(d))
	for _, row := range d {
		sum := seconds[row.Second]
		sum.Add(row.Tally)
		seconds[row.Second] = sum
	}
	return seconds
}

type deadlineID struct {
	second  int64
	pattern keyname.Bytes
}

// Regrouped sums the rows by second and family.
func (d Deadlines) Regrouped(familyOf func(string) string) Deadlines {
	families, places, rows := map[keyname.Bytes]keyname.Bytes{}, make(map[deadlineID]int, len(d)), Deadlines{}
	for _, row := range d {
		family, known := families[row.Pattern]
		if !known {
			family = keyname.Bytes(familyOf(string(row.Pattern)))
			families[row.Pattern] = family
		}
		row.Pattern = family
		if at, seen := places[deadlineID{row.Second, family}]; seen {
			rows[at].add(&row)
		} else {
			places[deadlineID{row.Second, family}] = len(rows)
			rows = append(rows, row)
		}
	}
	return rows.sorted()
}

func (d Deadlines) sorted() Deadlines {
	type weighed struct {
		second, own int64
		at          int
	}
	seconds, order := d.BySecond(), make([]weighed, len(d))
	for i, row := range d {
		order[i] = weighed{weightOf(seconds[row.Second]), weightOf(row.Tally), i}
	}
	slices.SortFunc(order, func(a, b weighed) int {
		if a.second != b.second {
			return cmp.Compare(b.second, a.second)
		}
		x, y := &d[a.at], &d[b.at]
		return cmp.Or(cmp.Compare(x.Second, y.Second), cmp.Compare(b.own, a.own), cmp.Compare(x.Pattern, y.Pattern))
	})
	rows := make(Deadlines, len(d))
	for i, place := range order {
		rows[i] = d[place.at]
	}
	return rows
}

// trimmed keeps n rows of the heaviest seconds, each with its smaller families folded into one.
func (d Deadlines) trimmed(n int) Deadlines {
	const familiesEach = 16
	if len(d) <= n {
		return d
	}
	var rows Deadlines
	for i, row := range d {
		if i >= familiesEach && d[i-familiesEach].Second == row.Second {
			last := &rows[len(rows)-1]
			last.add(&row)
			last.Pattern = summary.OtherRow
		} else if len(rows) < n {
			rows = append(rows, row)
		} else {
			break
		}
	}
	return rows
}

// MarshalJSON saves only the heaviest seconds. A lighter one cannot be much of a spike, even when shards are added up.
func (d Deadlines) MarshalJSON() ([]byte, error) {
	return json.Marshal([]DeadlineRow(d.trimmed(KeptRows)))
}

// addDeadlines adds the rows of two summaries. A row that one of them may have dropped is a lower bound.
func addDeadlines(a, b *Summary) (sum Deadlines) {
	for _, pair := range [][2]*Summary{{a, b}, {b, a}} {
		own, other := pair[0], pair[1]
		listed, unlisted := other.Deadlines.BySecond(), other.Totals.Keys-other.Totals.WithoutTTL-other.Totals.Expired
		for _, due := range listed {
			unlisted -= due.Keys
		}
		for _, row := range own.Deadlines {
			row.AtLeast = row.AtLeast || unlisted > 0 && listed[row.Second].Keys == 0
			sum = append(sum, row)
		}
	}
	return sum.Regrouped(func(pattern string) string { return pattern }).trimmed(ExactDeadlines)
}
