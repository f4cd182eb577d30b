package nightly

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/internal/signs"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/content"
	"github.com/rdblens/rdblens/internal/pattern"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

type families = pattern.Families[counts]

var workRoles = []content.Role{content.Queue, content.Schedule, content.Job, content.Result, content.Lock}

func shapesOf(s *analyze.Summary) *shapes {
	countsOf := func(f *aggregate.FamilyStats) counts {
		return counts{f.Keys, f.Memory, f.WithoutTTL.Keys, f.WithoutTTL.Memory, f.TimeLeft, f.Types[parser.TypeList], f.Types[parser.TypeStream], 1}
	}
	from := &s.Shapes
	to := &shapes{Version: from.Version, Globs: from.Globs, Rules: from.Rules, Other: countsOf(&from.Other), Bound: from.Bound, TakenBound: from.TakenBound}
	to.Rows = make([]pattern.Row[counts], len(from.Rows))
	for i := range from.Rows {
		row := &from.Rows[i]
		if to.Rows[i] = (pattern.Row[counts]{Shape: row.Shape, Stats: countsOf(&row.Stats), Missed: row.Missed, Taken: row.Taken, Learned: row.Learned}); s.Redacted {
			to.Rows[i].Shape = keyname.Bytes(aggregate.WithoutSerial(string(row.Shape)))
			if to.Rows[i].Stats.Streams == row.Stats.Keys && row.Stats.Keys < fewestWatched { // or it would be lost among the other small families
				to.Rows[i].Shape = "* (streams)"
			}
		}
	}
	return to
}

// weekAgo returns the same weekday a week ago, or else the oldest night since that has tonight's families.
func (w *watch) weekAgo(earlier []*snapshot) *snapshot {
	then := &snapshot{}
	for _, other := range slices.Backward(earlier) {
		if other.Shapes != nil && other.Scope.Families == w.tonight.Scope.Families && (then.Shapes == nil || w.tonight.At-other.At < week+units.Day/2) {
			then = other
		}
	}
	return then
}

// align returns the families of tonight, and of last night and a week ago where those compare, all under the same names.
func (w *watch) align(weekAgo *snapshot) (now, before, then *families, _ error) {
	tonight := shapesOf(w.report.Summary)
	w.tonight.Shapes = pack(tonight)
	nights, stored := []shapes{*tonight}, []packed[shapes]{nil, weekAgo.Shapes, nil}
	if w.compares(aFamily) {
		stored[0], stored[2] = w.last.Shapes, w.was.Intact
	}
	for _, night := range stored {
		unpacked, err := night.unpack()
		if err != nil {
			return nil, nil, nil, err
		}
		nights = append(nights, *unpacked)
	}
	aligned := pattern.Align(nights...)
	return aligned[0], aligned[1], aligned[2], nil
}

// mostIfUnlisted returns the most memory that a family with no row can have: among the folded shapes, or inside a wider family.
func mostIfUnlisted(name string, in *families) int64 {
	if !strings.Contains(name, "*") {
		return min(in.Other.Memory, in.Bound)
	}
	return in.Other.Memory
}

// groupFamilies lists the families of both nights, and those that are gone but still watched.
func (w *watch) groupFamilies(now, before *families) {
	s, byName := w.report.Summary, make(map[string]*group, len(now.Rows))
	named := func(name string) *group {
		g := byName[name]
		if g == nil {
			g = &group{subject: subject{aFamily, name}, slack: mostIfUnlisted(name, now)}
			if s.Shapes.TakenBound > 0 && w.report.Families.Of(name) != name {
				g.slack += s.Shapes.TakenBound
			}
			byName[name], w.families = g, append(w.families, g)
		}
		return g
	}
	for i := range now.Rows {
		g := named(now.Rows[i].Pattern)
		g.now, g.slack = now.Rows[i].Stats, now.Rows[i].Missed
	}
	for i := range before.Rows {
		named(before.Rows[i].Pattern).before = before.Rows[i].Stats
	}
	for _, l := range w.was.Levels {
		if l.Of.Type == aFamily && w.levels[l.Of] != nil {
			if g := named(l.Of.Name); 100*(l.Last.Keys-g.before.Keys) > l.Last.Keys { // the name now stands for other keys
				delete(w.levels, l.Of)
			}
		}
	}
	for _, l := range w.last.Losses {
		if _, open := w.open[subject{aFamily, l.Name}]; open {
			named(l.Name)
		}
	}
	for _, g := range w.families {
		if w.takeLevel(g); !g.known {
			if g.level.Queue = strings.Contains(strings.ToLower(g.Name), "queue"); g.before.Keys > 0 { // it was small, or had another name
				g.level.record(&g.before, w.last.At)
			}
		}
	}
	for i := range w.report.Patterns {
		if row := &w.report.Patterns[i]; slices.Contains(workRoles, content.Role(row.Role)) {
			name := string(row.Pattern)
			if s.Redacted {
				name = aggregate.WithoutSerial(name)
			}
			if g := byName[now.Of(name)]; g != nil {
				g.level.Queue = true
			}
		}
	}
}

// watchFamilies judges each family. It returns the keys without a TTL that are no work in hand,
// with those put back that have an alarm of their own, or now have a TTL.
func (w *watch) watchFamilies(earlier []*snapshot) (lasting int64, _ error) {
	weekAgo := w.weekAgo(earlier)
	now, before, then, err := w.align(weekAgo)
	if err != nil {
		return 0, err
	}
	w.groupFamilies(now, before)
	w.growth = w.growthSince(weekAgo, then)
	lasting, w.tonight.LastingMemory = now.Other.Lasting, w.tonight.Totals.WithoutTTLMemory
	for _, g := range w.families {
		l := g.level
		g.ignored, g.work = w.ignores(g.Name), l.Queue || g.fewListsOrStreams() || signs.NamesWork(g.Name)
		if g.work {
			w.tonight.WorkMemory += g.now.Memory
			w.tonight.LastingMemory -= g.now.LastingMemory
		}
		l.Keys.Usual = max(l.Keys.Usual-(g.before.Keys-g.notDue(w.elapsed())), 0)
		wasUsual, wasInTotal := l.Lasting.Usual, l.InTotal
		lost := w.judge(g, w.familyLoss)
		switch l.InTotal = g.now.Lasting + l.GivenTTL; {
		case g.work || g.ignored:
			w.excused, l.InTotal = w.excused+wasInTotal, 0
		case lost:
			l.InTotal = max(l.InTotal, l.Lasting.Usual)
		case l.Lasting.Nights != matureNights: // when Usual starts afresh
			w.excused += max(wasUsual-l.Lasting.Usual, 0)
		}
		if lasting += l.InTotal; lost {
			w.is.Intact = w.was.Intact
			if w.is.Intact == nil {
				w.is.Intact = w.last.Shapes
			}
		}
		worthWatching := g.now.Keys >= fewestWatched || g.now.Memory >= min(w.largeMemory(), bigKey) || g.now.Streams > 0
		if lost || worthWatching || g.known && slices.Max(l.Keys.Week) > 0 {
			w.is.Levels = append(w.is.Levels, l)
		}
	}
	return lasting, nil
}

func (g *group) notDue(elapsed int64) int64 {
	return g.before.Lasting + g.before.TimeLeft.Outlasting(elapsed)
}

// fewListsOrStreams reports whether a family is a few lists or streams, as a queue or a log is.
func (g *group) fewListsOrStreams() bool {
	c := &g.now
	if c.Keys == 0 {
		c = &g.before
	}
	return c.Keys < fewestWatched && c.Lists+c.Streams == c.Keys
}

// steady reports whether a family that looks like work in hand has stood too still for that.
func (g *group) steady() bool {
	const keysMove, memoryMoves = 0.03, 0.05
	l, nights := g.level, matureNights
	switch few, named := g.fewListsOrStreams(), signs.NamesWork(g.Name); {
	case l.Queue || few && named:
		return false
	case few && !l.Late:
		nights = settlingNights
	}
	return l.Keys.steady(nights, keysMove) && l.Memory.steady(nights, memoryMoves)
}

// familyLoss returns what a family has newly lost, or nil.
func (w *watch) familyLoss(g *group) *loss {
	l, mayFall, mostOf := g.level, keysMayFall, 0.9
	if g.work {
		mayFall = workMayFall
	}
	var expiring, sudden, emptied *loss
	if l.Keys.Nights >= matureNights { // keys with a TTL follow the week's traffic, and users log out
		expiring, mostOf = l.Keys.below(inKeys, g.most(inKeys), l.Keys.floor(max(mayFall, expiringMayFall)), fewestLost), 0.5
	}
	sudden = g.suddenLoss(&l.Keys, inKeys, g.notDue(w.elapsed()), mostOf)
	emptied = l.Memory.below(inMemory, g.most(inMemory), l.Memory.floor(max(mayFall, memoryMayFall)), w.largeMemory())
	losses := []*loss{w.lastingLoss(g, mayFall), sudden, expiring, emptied}
	if g.work && !g.steady() {
		// A list that is drained is gone, but a stream stays.
		if losses = losses[:1]; !g.onlyStreams() || g.before.Keys >= fewestWatched {
			return nil
		}
	}
	return cmp.Or(slices.DeleteFunc(losses, func(found *loss) bool { return found == nil || w.mayBeRenamed(g, found) })...)
}

// mayBeRenamed reports whether redaction could explain a loss. It hides the names of small
// families, so one that grows or shrinks a little can move from one name to another.
func (w *watch) mayBeRenamed(g *group, l *loss) bool {
	switch {
	case !w.tonight.Scope.Redacted, g.onlyStreams() && g.before.Keys < fewestWatched:
		return false
	case l.Measure == inMemory:
		return 2*(w.last.Totals.WithoutTTLMemory-w.tonight.Totals.WithoutTTLMemory) < g.before.LastingMemory-l.Now
	}
	return l.Usual-l.Now < (1+g.before.Shapes)*aggregate.SharedBy
}
