package nightly

import (
	"cmp"
	"slices"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/internal/arith"
)

const (
	// The shares by which a steady figure may fall below what is usual.
	keysMayFall, expiringMayFall, memoryMayFall, workMayFall, tenantMayFall = 0.10, 0.20, 0.40, 0.50, 0.50

	fewestWatched = 20 // keys, unless they are large or streams
	fewestLost    = 50
	leastMemory   = 64 << 10 // that is large, if it is 1% of all too
	bigKey        = 1 << 20  // that is large in any case
)

// A watch works out tonight's levels and open losses from last night's.
type watch struct {
	*Options
	report  *analyze.Report
	accepts func(*loss) bool

	tonight, last *snapshot
	was, is       *usual
	levels        map[subject]*level // last night's, yet to be judged
	open          map[subject]loss   // likewise

	families []*group
	growth   *Growth
	accepted []loss
	regained int64 // the memory of the losses that were mended
	excused  int64 // keys without a TTL that have left their family's level, and so leave that of the total
}

// A group is the keys of one subject, tonight and last night.
type group struct {
	subject
	now, before counts
	slack       int64 // the most memory that it can have beyond now, where a table is not exact
	level       *level
	known       bool // its level is from an earlier night
	work        bool // it may be work in hand, which is deleted when done
	ignored     bool
	loss        *loss // that is open, or was accepted tonight
}

func (w *watch) run(earlier []*snapshot) (err error) {
	w.last, w.levels, w.open = &snapshot{}, map[subject]*level{}, map[subject]loss{}
	if len(earlier) > 0 {
		w.last = earlier[len(earlier)-1]
	}
	if w.was, err = w.last.Usual.unpack(); err != nil {
		return err
	}
	w.is = &usual{Owners: w.report.Summary.Settings.Owners}
	for _, l := range w.was.Levels {
		if w.compares(l.Of.Type) {
			w.levels[l.Of] = l
		}
	}
	for _, l := range w.last.Losses {
		if l.Scope == w.tonight.Scope.of(l.Type) {
			w.open[subject{l.Type, l.Name}] = l
		} else {
			w.keep(l)
		}
	}
	w.watchDumps()
	lasting, err := w.watchFamilies(earlier)
	if err != nil {
		return err
	}
	w.watchTenants()
	w.watchTotal(lasting)
	for _, l := range w.last.Losses { // those that tonight says nothing of
		if w.open[subject{l.Type, l.Name}].ID == l.ID {
			w.keep(l)
		}
	}
	slices.SortStableFunc(w.tonight.Losses, func(a, b loss) int { return cmp.Compare(b.Memory, a.Memory) })
	w.tonight.Usual = pack(w.is)
	return nil
}

// compares reports whether last night can be compared by one type of subject.
func (w *watch) compares(typ subjectType) bool {
	return w.last.Shapes != nil && w.last.Scope.of(typ) == w.tonight.Scope.of(typ)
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
func (w *watch) follow(of subject, now func(measure) int64, find func() *loss) (open, mended *loss) {
	if l, found := w.open[of]; found {
		if delete(w.open, of); !l.update(now(l.Measure)) {
			return new(l), nil
		}
		mended, w.regained = new(l), w.regained+l.Memory
	}
	if open = find(); open != nil {
		open.Type, open.Name, open.Scope, open.Redacted = of.Type, of.Name, w.tonight.Scope.of(of.Type), w.tonight.Scope.Redacted
		open.ID, open.Worst = hashOf(of.Type, []byte(of.Name), open.Scope, w.tonight.At), open.Now
		open.Since, open.Before = w.tonight.At, cmp.Or(open.Before, w.last.At)
	}
	return open, mended
}

// takeLevel gives a group last night's level, or else a new one.
func (w *watch) takeLevel(g *group) {
	if g.level, g.known = w.levels[g.subject]; !g.known {
		g.level = &level{Of: g.subject, Late: w.compares(g.Type)}
	} else if delete(w.levels, g.subject); w.last.Scope.Sizing != w.tonight.Scope.Sizing {
		g.level.Memory = gauge{}
	}
}

// most returns the most that a group can hold tonight.
func (g *group) most(m measure) int64 {
	if m == inMemory {
		return g.now.Memory + g.slack
	}
	keys := g.now.Keys
	if m == inLastingKeys {
		keys = g.now.Lasting + g.level.GivenTTL
	}
	if g.slack == 0 {
		return keys
	}
	size := cmp.Or(arith.Average(g.level.Memory.Usual, g.level.Lasting.Usual), arith.Average(g.before.Memory, g.before.Keys), 1)
	return keys + 1 + g.slack/size
}

// judge follows or finds a group's loss, and reports whether one is open. If not, the level moves on.
func (w *watch) judge(g *group, find func(*group) *loss) (lost bool) {
	l, at := g.level, w.tonight.At
	l.noteTTLs(&g.before, &g.now)
	open, mended := w.follow(g.subject, g.most, func() *loss {
		if g.ignored {
			return nil
		}
		return find(g)
	})
	if l.Last = g.now; mended != nil && mended.Measure != inMemory && 2*mended.Worst > mended.Usual {
		l.Dip = &dip{mended.Since, mended.Worst}
	}
	if open == nil {
		if l.Within == "" {
			l.record(&g.now, at)
		}
		return false
	}
	if open.AtMost = g.slack > 0; open.Since == at {
		open.Memory = max(l.Memory.Usual-g.now.LastingMemory, g.before.Memory-g.now.Memory, 0)
	}
	if !g.ignored && (open.Since != at || !l.dipsWeekly(open.Now, at)) {
		if g.loss = open; w.keep(*open) {
			return true
		}
	}
	l.restart(&g.now, at)
	return false
}

// below returns a loss if a gauge's figure is under its floor by enough to matter.
func (g *gauge) below(m measure, now, floor, least int64) *loss {
	if now >= floor || g.Usual-now < least {
		return nil
	}
	return &loss{Measure: m, Usual: g.Usual, MendedAt: (g.Usual + floor + 1) / 2, Now: now, Before: g.Held}
}

// suddenLoss returns a loss of most keys that were not due, which no churn explains.
func (g *group) suddenLoss(of *gauge, m measure, notDue int64, share float64) *loss {
	if of.Nights < g.level.settling() {
		return nil
	}
	weeksLeast, left := slices.Min(of.Week), g.most(m)
	sure := min(weeksLeast, notDue)
	if lost := sure - left; float64(lost) < share*float64(sure) || lost < fewestLost && (left > 0 || lost < fewestWatched) {
		return nil
	}
	return &loss{Measure: m, Usual: of.last(), MendedAt: weeksLeast * 9 / 10, Now: left}
}

// lastingLoss returns a loss of keys without a TTL. Streams and large keys count singly, since they do not come and go.
func (w *watch) lastingLoss(g *group, mayFall float64) *loss {
	l, left, least := &g.level.Lasting, g.most(inLastingKeys), int64(fewestLost)
	size := arith.Average(g.level.Memory.Usual, l.Usual)
	if (g.onlyStreams() || size >= bigKey || size*(l.Usual-left) >= w.largeMemory()) && (left == 0 || l.Nights >= matureNights) {
		if least = 1; l.Usual < fewestWatched && g.Type == aFamily {
			mayFall = 0
		}
	}
	found := l.below(inLastingKeys, left, l.floor(mayFall), least)
	if found != nil {
		if found.Usual = max(found.Usual, g.before.Lasting); g.before.Keys == g.before.Lasting && g.now.Keys == g.now.Lasting {
			found.Measure = inKeys
		}
	}
	return found
}

func (g *group) onlyStreams() bool { return g.before.Keys > 0 && g.before.Streams == g.before.Keys }

func (w *watch) largeMemory() int64 { return max(leastMemory, w.tonight.Totals.Memory/100) }

// watchTotal finds a loss that is spread over small families, and applies Limits.MaxShrink.
func (w *watch) watchTotal(lasting int64) {
	l := &w.is.Total
	if w.last.Scope.Filter == w.tonight.Scope.Filter {
		if *l = w.was.Total; w.last.Scope.Sizing != w.tonight.Scope.Sizing {
			l.Memory = gauge{}
		}
	}
	memory, sameDay := w.tonight.Totals.Memory-w.tonight.Totals.ExpiredMemory, l.advance(w.tonight.At)
	judge := func(of subjectType, g *gauge, now int64, find func() *loss) {
		switch open, _ := w.follow(subject{Type: of}, func(measure) int64 { return now }, find); {
		case open == nil:
			g.record(now, w.tonight.At, sameDay, 1)
		case !w.keep(*open):
			g.restart(now, w.tonight.At)
		}
	}
	l.Lasting.lower(w.excused)
	judge(allKeys, &l.Lasting, lasting, func() *loss { return l.Lasting.below(inKeys, lasting, l.Lasting.floor(keysMayFall), fewestLost) })
	judge(allMemory, &l.Memory, memory, func() *loss {
		usual := &gauge{Usual: max(l.Memory.Usual, l.Memory.last())}
		found := usual.below(inMemory, memory, int64(float64(usual.Usual)*(1-w.Limits.MaxShrink/100)), 1)
		if found == nil || w.Limits.MaxShrink == 0 {
			return nil
		}
		found.Memory = usual.Usual - memory
		return found
	})
}

// elapsed returns the most seconds that lie between a dump of last night and one of tonight.
func (w *watch) elapsed() int64 {
	oldest := w.last.At
	for _, dump := range w.last.Sources {
		oldest = min(oldest, cmp.Or(dump.SavedAt, oldest))
	}
	return int64(w.tonight.At-oldest) + 1
}
