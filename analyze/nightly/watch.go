package nightly

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/check"
	"github.com/rdblens/rdblens/analyze/diff"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/pattern"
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
	ownFamilies   []pattern.Family[aggregate.FamilyStats] // tonight's, as its report names them
	accepts       func(*loss) bool

	open     map[string]loss // last night's, yet to be judged
	accepted []loss
	regained int64 // the memory of the losses that were mended
	forgiven int64 // keys without a TTL that families no longer need to have
}

// compare sets tonight's families against last night's, or against themselves if that has other names.
func (w *watch) compare(earlier []*snapshot, globs []string) (err error) {
	var before []*analyze.Summary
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

func (w *watch) run(s *analyze.Summary, earlier []*snapshot) error {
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

func (w *watch) large() int64 { return max(leastMemory, w.tonight.Totals.Memory/100) }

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
