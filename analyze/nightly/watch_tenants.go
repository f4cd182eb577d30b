package nightly

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/internal/globs"
	"github.com/rdblens/rdblens/analyze/internal/signs"
)

// dated finds a month, a day or a Unix time. What is named after one is deleted when it is old.
var dated = regexp.MustCompile(`(^|\D)(20\d\d[-_./:]?W?[0-5]\d|[01]\d[-_./][0-3]\d|1[5-9]\d{8})`)

// watchTenants judges the wider ones first, so that a loss is reported once.
func (w *watch) watchTenants() {
	s := w.report.Summary
	var withLoss []*tenant
	for _, g := range w.families {
		if g.loss != nil {
			withLoss = append(withLoss, &tenant{group: *g, starts: []string{globs.LiteralStart(g.Name)}})
		}
	}
	lists := [][]*tenant{w.databases(s), w.owners(s)}
	var parents []*tenant
	for depth := range s.Prefixes {
		parents = w.prefixes(s, depth, parents)
		lists = append(lists, parents)
	}
	for _, tenants := range lists {
		young := map[*tenant]int64{}
		for _, t := range tenants {
			if t.level.Late && t.level.Lasting.Nights < matureNights {
				young[t.parent] += t.now.Lasting
			}
		}
		for _, t := range tenants {
			t.ignored = w.ignores(t.Name)
			lost := w.judge(&t.group, func(*group) *loss { return w.tenantLoss(t, withLoss, young[t.parent]) })
			if lost || t.level.Within != "" || t.now.Lasting >= fewestWatched || t.now.LastingMemory >= bigKey || t.known && t.now.Lasting > 0 {
				w.is.Levels = append(w.is.Levels, t.level)
			}
		}
		withLoss = append(withLoss, slices.DeleteFunc(slices.Clone(tenants), func(t *tenant) bool { return t.loss == nil })...)
	}
}

// tenantLoss returns what a tenant has newly lost, unless that is reported already or is no loss.
func (w *watch) tenantLoss(t *tenant, withLoss []*tenant, youngSiblings int64) *loss {
	l, within := t.level, t.level.Within
	found := cmp.Or(w.lastingLoss(&t.group, tenantMayFall), t.suddenLoss(&l.Lasting, inLastingKeys, t.before.Lasting, 0.9))
	if l.Within = ""; found == nil {
		return nil
	}
	lost := found.Usual - found.Now
	parent := cmp.Or(t.parent, &tenant{})
	own := t.Name[len(parent.Name):]
	t.replaced = parent.replaced || t.Type != aDatabase && hasDigit(own) && (2*youngSiblings >= lost || dated.MatchString(own))
	wider := w.reportedIn(t, lost, within, withLoss)
	switch {
	case wider != nil && !w.accepts(wider):
		l.Within = wider.ID
	case wider != nil || t.replaced || w.drained(t, found):
		l.restart(&t.now, w.tonight.At)
	default:
		return found
	}
	return nil
}

// reportedIn returns a loss that accounts for a tenant's, or nil. A loss from an earlier night does not account for a new one.
func (w *watch) reportedIn(t *tenant, lost int64, within string, withLoss []*tenant) *loss {
	var reported int64
	for _, other := range withLoss {
		l := other.loss
		if l.ID == within && 2*t.now.Lasting >= t.before.Lasting {
			return l
		}
		fresh := l.Since == w.tonight.At || l.Worst == l.Now && 2*other.now.Keys < other.before.Keys
		if fresh && t.mayOverlap(other.starts...) || t.Type == aPrefix && l.Type == aFamily && strings.HasPrefix(other.starts[0], t.Name) {
			if reported += max(other.level.Lasting.Usual, other.before.Lasting) - other.now.Lasting; 2*reported >= lost {
				return l
			}
		}
	}
	return nil
}

// drained reports whether work in hand, or keys whose loss is ignored, can account for a tenant's fall.
func (w *watch) drained(t *tenant, found *loss) bool {
	var work, others int64
	lost, hasOthers := found.Usual-found.Now, false
	slow := 2*(t.before.Lasting-t.now.Lasting) < lost
	for _, f := range w.families {
		if !t.mayOverlap(globs.LiteralStart(f.Name)) {
			continue
		}
		fall := max(f.before.Lasting-f.now.Lasting, 0)
		if slow {
			fall = max(fall, f.level.Lasting.Usual-f.now.Lasting)
		}
		if f.work || f.ignored {
			work += fall
		} else {
			others, hasOthers = others+fall, true
		}
	}
	// A tenant that is gone has lost more than its work, if other families show it too. If it may have any key, they show nothing.
	gone := 10*found.Now <= found.Usual && 2*others >= lost && !slices.Contains(t.starts, "")
	return !hasOthers || 2*work >= lost && !gone || t.Type == aPrefix && signs.NamesWork(t.Name)
}
