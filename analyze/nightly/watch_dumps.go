package nightly

import (
	"path/filepath"
	"slices"

	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/wording"
)

type dumps []aggregate.SourceSummary

// distinctDumps leaves out second copies of a shard.
func (n *snapshot) distinctDumps() (distinct dumps) {
	copies := aggregate.Copies(n.Sources)
	for i := range n.Sources {
		if !slices.ContainsFunc(copies, func(c aggregate.Copy) bool { return c.SourceSummary == &n.Sources[i] }) {
			distinct = append(distinct, n.Sources[i])
		}
	}
	return distinct
}

// keys returns those of each dump, the fewest first, and of all.
func (d dumps) keys() (each []int64, all int64) {
	for _, dump := range d {
		each, all = append(each, dump.KeysRead), all+dump.KeysRead
	}
	slices.Sort(each)
	return each, all
}

// filled returns the dumps that have some share of the keys of a typical one.
func (d dumps) filled(share float64) dumps {
	each, _ := d.keys()
	return slices.DeleteFunc(slices.Clone(d), func(dump aggregate.SourceSummary) bool {
		return float64(dump.KeysRead) < share*float64(each[len(each)/2])
	})
}

// without names the dumps that others lack, or nil if their names do not tell or there are over five. It tries
// whole paths and then file names, since folders may be named after nights.
func (d dumps) without(others dumps) []string {
	for _, nameOf := range []func(string) string{filepath.Clean, filepath.Base} {
		var names []string
		for _, dump := range d {
			if !slices.ContainsFunc(others, func(other aggregate.SourceSummary) bool { return nameOf(other.Name) == nameOf(dump.Name) }) {
				names = append(names, wording.Mention(nameOf(dump.Name)))
			}
		}
		if len(names) == len(d)-len(others) && len(names) <= 5 {
			return names
		}
	}
	return nil
}

// watchDumps finds a shard that is missing, or that has come back empty. One shard of many is too small a loss to show in any family.
func (w *watch) watchDumps() {
	const wellFilled, nearlyEmpty = 0.5, 0.25
	was, is := w.last.distinctDumps(), w.tonight.distinctDumps()
	l, _ := w.follow(subject{Type: allDumps}, func(m measure) int64 {
		if m == inFilledDumps {
			return int64(len(is.filled(wellFilled)))
		}
		return int64(len(is))
	}, func() *loss {
		_, keysBefore := was.keys()
		_, keysNow := is.keys()
		before, now, found := was, is, &loss{Measure: inDumps, Dumps: was.without(is)}
		if len(is) >= len(was) || w.Limits.ExpectSources == len(is) {
			before, now = was.filled(wellFilled), is.filled(nearlyEmpty)
			found = &loss{Measure: inFilledDumps, Dumps: is.without(now)}
			if len(now) == len(is) {
				return nil
			}
		}
		// Resharding keeps the keys.
		if each, _ := before.keys(); len(now) >= len(before) || 2*(keysBefore-keysNow) <= each[0] {
			return nil
		}
		found.Usual, found.MendedAt, found.Now = int64(len(before)), int64(len(before)), int64(len(now))
		return found
	})
	if l != nil {
		w.keep(*l)
	}
}
