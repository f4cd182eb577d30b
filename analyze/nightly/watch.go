package nightly

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/check"
	"github.com/rdblens/rdblens/analyze/content"
	"github.com/rdblens/rdblens/analyze/diff"
	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/pattern"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

const (
	// The shares by which a steady figure may fall below what is usual.
	keysMayFall, expiringMayFall, memoryMayFall, workMayFall = 0.10, 0.20, 0.40, 0.50

	fewestWatched = 20 // keys of a family, unless it is large
	fewestLost    = 50
	leastMemory   = 64 << 10 // that is large, if it is 1% of all too
	mostLevels    = 1000

	totalKeys, totalMemory = "total keys", "total memory" // ids of losses
)

// A watch works out tonight's levels and open losses from last night's.
type watch struct {
	*Options
	tonight, last *snapshot
	first         bool // no earlier night can be compared
	change        *diff.Diff
	ownFamilies   []pattern.Family[summary.FamilyStats] // tonight's, as its report names them
	accepts       func(*loss) bool

	open     map[string]loss // last night's, yet to be judged
	accepted []loss
	regained int64 // the memory of the losses that were mended
	forgiven int64 // keys without a TTL that families no longer need to have
}

// compare sets tonight's families against last night's, or against themselves if that has other names.
func (w *watch) compare(earlier []*snapshot, globs []string) (err error) {
	var before []*summary.Summary
	for i, n := range earlier {
		// A loss that was mended since does not show what is usual.
		mended := slices.ContainsFunc(n.Losses, func(l loss) bool { return w.open[l.Of].Since != l.Since })
		if n.Shapes != nil && n.Scope.Naming == w.tonight.Scope.Naming && !mended && i < len(earlier)-1 {
			before = append(before, n.families(globs))
		}
	}
	last := w.last
	if w.first = last.Shapes == nil || last.Scope.Naming != w.tonight.Scope.Naming; w.first {
		last, before = w.tonight, nil
	}
	w.change, err = diff.New(last.families(globs), w.tonight.families(globs), 1, before...)
	return err
}

func (w *watch) run(s *summary.Summary, earlier []*snapshot) error {
	w.last, w.open = &snapshot{}, map[string]loss{}
	if len(earlier) > 0 {
		w.last = earlier[len(earlier)-1]
	}
	for _, l := range w.last.Losses {
		w.open[l.Of] = l
	}
	if err := w.compare(earlier, s.Settings.Patterns); err != nil {
		return err
	}
	w.watchShards()
	w.watchTotal(w.watchFamilies(s))
	for _, of := range slices.Sorted(maps.Keys(w.open)) { // those that tonight says nothing of
		w.keep(w.open[of])
	}
	slices.SortStableFunc(w.tonight.Losses, func(a, b loss) int { return cmp.Compare(b.Memory, a.Memory) })
	return nil
}

// keep leaves a loss open, and reports whether it is. If not, it was accepted.
func (w *watch) keep(l loss) (open bool) {
	if w.accepts(&l) {
		w.accepted, w.tonight.Accepted = append(w.accepted, l), append(w.tonight.Accepted, l.id())
		return false
	}
	w.tonight.Losses = append(w.tonight.Losses, l)
	return true
}

// follow returns the loss that is open after tonight, if any: one that is not yet mended, or else a new one.
func (w *watch) follow(of string, now func(measure string) int64, find func() *loss) (open, mended *loss) {
	if l, found := w.open[of]; found && l.comparable(w.tonight.Scope) {
		if delete(w.open, of); !l.update(now(l.Measure)) {
			return &l, nil
		}
		mended, w.regained = &l, w.regained+l.Memory
	}
	if open = find(); open != nil {
		open.Of, open.Scope, open.Worst, open.Since, open.Before = of, w.tonight.Scope, open.Now, w.tonight.At, cmp.Or(open.Before, w.last.At)
	}
	return open, mended
}

func (w *watch) watchShards() {
	dumps := len(distinctDumps(w.tonight))
	l, _ := w.follow(inDumps, func(string) int64 { return int64(dumps) }, func() *loss {
		if w.Limits.ExpectSources == dumps {
			return nil
		}
		return lostShard(w.last, w.tonight)
	})
	if l != nil {
		if l.Since != w.tonight.At && lostShard(w.last, w.tonight) != nil { // one more is gone
			l.Worst, l.Missing = l.Now, nil
		}
		w.keep(*l)
	}
}

// below returns a loss if a gauge's figure is under its floor by enough to matter.
func below(g *gauge, measure string, now, floor, least int64) *loss {
	if now >= floor || g.Usual-now < least {
		return nil
	}
	return &loss{Alarm: AlarmLostKeys, Measure: measure, Usual: g.Usual, MendedAt: (g.Usual + floor + 1) / 2, Now: now, Before: g.Held}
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
		members += int64(arith.OneIf(summary.WithoutSerial(string(row.Shape)) == f.name))
	}
	return l.Usual-l.Now < members*summary.SharedBy
}

func (w *watch) large() int64 { return max(leastMemory, w.tonight.Totals.Memory/100) }

// A family is one row of tonight's comparison.
type family struct {
	name, id string
	row      *diff.PatternChange
	stats    summary.FamilyStats
	most     summary.Tally // that it can hold tonight, where the table of families is not exact
}

func (w *watch) families() (families []family) {
	stats, listed := map[string]*summary.FamilyStats{}, map[string]bool{}
	rows := w.change.NewFamilies().Rows
	for i := range rows {
		stats[rows[i].Pattern] = &rows[i].Stats
	}
	add := func(name string, row *diff.PatternChange) {
		f := family{name: name, id: hashOf(w.tonight.Scope.Naming, keyname.Bytes(name)), row: row, stats: *cmp.Or(stats[name], &summary.FamilyStats{})}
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
func (w *watch) queues(s *summary.Summary) map[string]bool {
	queues, describer, naming := map[string]bool{}, s.Describer(), w.change.NewFamilies()
	rows := w.ownFamilies
	for i := range rows {
		stats, name := &rows[i].Stats, rows[i].Pattern
		if s.Redacted {
			name = summary.WithoutSerial(name)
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
func (w *watch) watchFamilies(s *summary.Summary) (lasting int64) {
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

// watchTotal finds a loss that is spread over small families, and applies Limits.MaxShrink.
func (w *watch) watchTotal(lasting int64) {
	l, was := &level{}, w.last.Total
	if was != nil && w.last.Scope.Filter == w.tonight.Scope.Filter {
		if *l = *was; w.last.Scope.Sizing != w.tonight.Scope.Sizing {
			l.Memory = gauge{}
		}
	}
	memory, sameDay := w.tonight.Totals.Memory-w.tonight.Totals.ExpiredMemory, l.advance(w.tonight.At)
	judge := func(of string, g *gauge, now int64, find func() *loss) {
		switch open, _ := w.follow(of, func(string) int64 { return now }, find); {
		case open == nil:
			g.record(now, w.tonight.At, sameDay, 1)
		case !w.keep(*open):
			g.restart(now, w.tonight.At)
		}
	}
	if w.forgiven > 0 {
		l.Lasting.lower(w.forgiven)
	}
	judge(totalKeys+w.tonight.Scope.Filter, &l.Lasting, lasting, func() *loss {
		return below(&l.Lasting, inKeys, lasting, l.Lasting.floor(keysMayFall), fewestLost)
	})
	judge(totalMemory+w.tonight.Scope.Filter, &l.Memory, memory, func() *loss {
		usual := &gauge{Usual: max(l.Memory.Usual, l.Memory.last())}
		found := below(usual, inMemory, memory, int64(float64(usual.Usual)*(1-w.Limits.MaxShrink/100)), 1)
		if found == nil || w.Limits.MaxShrink == 0 {
			return nil
		}
		found.Alarm, found.Memory = check.LimitMaxShrink, usual.Usual-memory
		return found
	})
	w.tonight.Total = l
}
