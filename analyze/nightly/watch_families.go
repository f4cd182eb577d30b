package nightly

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/diff"
	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/content"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// A family is one row of tonight's comparison.
type family struct {
	name, id string
	row      *diff.PatternChange
	stats    aggregate.FamilyStats
	most     summary.Tally // that it can hold tonight, where the table of families is not exact
}

func (w *watch) families() (families []family) {
	stats, listed := map[string]*aggregate.FamilyStats{}, map[string]bool{}
	rows := w.change.NewFamilies().Rows
	for i := range rows {
		stats[rows[i].Pattern] = &rows[i].Stats
	}
	add := func(name string, row *diff.PatternChange) {
		f := family{name: name, id: hashOf(w.tonight.Scope.Naming, keyname.Bytes(name)), row: row, stats: *cmp.Or(stats[name], &aggregate.FamilyStats{})}
		if f.most = f.stats.Tally; row.AfterAtMost > 0 && row.KeysBefore != nil && row.MemoryBefore != nil {
			f.most.Memory = row.AfterAtMost
			f.most.Keys += 1 + (row.AfterAtMost-f.stats.Memory)/max(arith.Average(*row.MemoryBefore, *row.KeysBefore), 1)
		} else if row.AfterAtMost > 0 {
			f.most = summary.Tally{Keys: w.tonight.Totals.Keys, Memory: row.AfterAtMost}
		}
		families, listed[name] = append(families, f), true
	}
	for i := range w.change.Patterns {
		if row := &w.change.Patterns[i]; !row.Folded {
			add(string(row.Pattern), row)
		}
	}
	for _, l := range w.last.Losses {
		if name := string(l.Family); name != "" && !listed[name] && l.comparable(w.tonight.Scope) {
			add(name, &diff.PatternChange{})
		}
	}
	slices.SortStableFunc(families, func(a, b family) int { return cmp.Compare(b.stats.Memory, a.stats.Memory) })
	return families
}

// queues returns the names of the families that are sure to hold work in hand.
func (w *watch) queues(s *analyze.Summary) map[string]bool {
	queues, describer, naming := map[string]bool{}, s.Describer(), w.change.NewFamilies()
	rows := w.ownFamilies
	for i := range rows {
		stats, name := &rows[i].Stats, rows[i].Pattern
		if s.Redacted {
			name = aggregate.WithoutSerial(name)
		}
		about := describer.Of(stats)
		fewLists := stats.Keys < fewestWatched && stats.Types[parser.TypeList]+stats.Types[parser.TypeStream] == stats.Keys
		if about.HoldsWork() || about.Role == content.Lock || about.Role == content.Result || fewLists || strings.Contains(strings.ToLower(name), "queue") {
			queues[naming.Of(name)] = true
		}
	}
	return queues
}

// watchFamilies judges each family. It returns the keys without a TTL that are no work in hand,
// with those put back that have an alarm of their own, or now have a TTL.
func (w *watch) watchFamilies(s *analyze.Summary) (lasting int64) {
	w.tonight.Levels, w.tonight.LastingMemory = map[string]*level{}, s.Totals.WithoutTTLMemory
	lasting = w.change.NewFamilies().Other.WithoutTTL.Keys
	queues := w.queues(s)
	for _, f := range w.families() {
		l, known := w.levelOf(&f)
		l.Queue = l.Queue || queues[f.name]
		work, own := l.Queue || diff.NamesWork(f.name), f.stats.WithoutTTL.Keys
		if work {
			w.tonight.WorkMemory += f.stats.Memory
			w.tonight.LastingMemory -= f.stats.WithoutTTL.Memory
		}
		exempt := w.Limits.Exempts(f.name)
		lost := w.watchFamily(&f, l, !exempt && !l.Queue && (!work || l.steady()), work)
		switch {
		case work || exempt:
			w.forgiven, l.InTotal = w.forgiven+l.InTotal, 0
		case lost:
			l.InTotal = max(own, l.Lasting.Usual)
		default:
			l.InTotal = max(own, min(l.Lasting.Usual, f.most.Keys))
		}
		lasting += l.InTotal
		if worth := f.stats.Keys >= fewestWatched || f.stats.Memory >= w.large(); lost || known || worth && len(w.tonight.Levels) < mostLevels {
			w.tonight.Levels[f.id] = l
		}
	}
	return lasting
}

// levelOf returns a copy of last night's level, unless the name now stands for other keys.
func (w *watch) levelOf(f *family) (l *level, known bool) {
	was := w.last.Levels[f.id]
	if was == nil || f.row.KeysBefore != nil && 100*(was.LastNightKeys-*f.row.KeysBefore) > was.LastNightKeys {
		return &level{}, false
	}
	if l = new(*was); w.last.Scope.Sizing != w.tonight.Scope.Sizing {
		l.Memory = gauge{}
	}
	return l, true
}

func (w *watch) watchFamily(f *family, l *level, watched, work bool) (lost bool) {
	now, at := figures{f.stats.Keys, f.stats.WithoutTTL.Keys, f.stats.WithoutTTL.Memory}, w.tonight.At
	l.expire(f.row.WithoutTTLBefore, int64(at-w.last.At))
	l.LastNightKeys, l.TimeLeft = now.keys, f.stats.TimeLeft
	open, mended := w.follow(f.id, func(measure string) int64 {
		if measure == inMemory {
			return f.most.Memory
		}
		return f.most.Keys
	}, func() *loss {
		if !watched {
			return nil
		}
		return w.familyLoss(f, l, work)
	})
	if mended != nil && mended.Measure == inKeys && 2*mended.Worst > mended.Usual {
		l.Dip = &dip{mended.Since, mended.Worst}
	}
	switch {
	case open == nil && w.first:
		l.record(now, at, 1)
	case open == nil:
		l.record(now, at, settlingNights)
	case (open.Since != at || !l.dipsWeekly(now.keys, at)) && w.keep(*open):
		return true
	default:
		w.forgiven += max(l.Lasting.Usual-now.lasting, 0)
		l.restart(now, at)
	}
	return false
}

// familyLoss returns what a family has newly lost, or nil.
func (w *watch) familyLoss(f *family, l *level, work bool) (found *loss) {
	mayFall := keysMayFall
	if work {
		mayFall = workMayFall
	}
	found = below(&l.Lasting, inKeys, f.most.Keys, l.Lasting.floor(mayFall), fewestLost)
	if found == nil && l.Keys.Nights >= matureNights { // keys with a TTL follow the week's traffic, and users log out
		found = below(&l.Keys, inKeys, f.most.Keys, l.Keys.floor(max(mayFall, expiringMayFall)), fewestLost)
	}
	// A family that is all but gone needs no history, and may be small.
	if sudden := f.row.Loss; sudden != nil && sudden.Severity == finding.Warning {
		was := *f.row.KeysBefore
		weeksLeast := slices.Min(append(slices.Clone(l.Keys.Week), was))
		if found == nil || was > found.Usual {
			found = &loss{Alarm: AlarmLostKeys, Measure: inKeys, Usual: was, MendedAt: max(weeksLeast*9/10, f.most.Keys+sudden.Keys/2, f.most.Keys+1), Now: f.most.Keys}
		}
	}
	if found == nil {
		found = below(&l.Memory, inMemory, f.most.Memory, l.Memory.floor(max(mayFall, memoryMayFall)), w.large())
	}
	if found == nil || w.mayBeRenamed(f, found) {
		return nil
	}
	found.Family, found.Memory = keyname.Bytes(f.name), max(l.Memory.Usual-f.stats.Memory, -f.row.Growth, 0)
	return found
}

// mayBeRenamed reports whether redaction could explain a loss. It hides the names of small
// families, so one that grows or shrinks a little can move from one name to another.
func (w *watch) mayBeRenamed(f *family, l *loss) bool {
	if !w.tonight.Scope.Redacted || w.first {
		return false
	} else if l.Measure == inMemory {
		return 2*(w.last.Totals.WithoutTTLMemory-w.tonight.Totals.WithoutTTLMemory) < w.last.Levels[f.id].Memory.last()-l.Now
	}
	members := int64(1)
	for _, row := range w.last.Shapes.Rows {
		members += int64(arith.OneIf(aggregate.WithoutSerial(string(row.Shape)) == f.name))
	}
	return l.Usual-l.Now < members*aggregate.SharedBy
}
