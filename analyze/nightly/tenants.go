package nightly

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/internal/globs"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/owner"
)

// A tenant is a database, an owner or a prefix. It can go whole and yet be a small part of each family.
type tenant struct {
	group
	parent   *tenant  // of a prefix
	replaced bool     // it has made way for a newer one, as a batch or a day does
	starts   []string // the name of each of its keys starts with one of these
}

// tenants returns those with a row tonight, and those with a level that may have none. describe fills one in, or refuses it.
func (w *watch) tenants(typ subjectType, names []string, describe func(*tenant) bool) (tenants []*tenant) {
	for _, l := range w.was.Levels {
		if l.Of.Type == typ && w.levels[l.Of] != nil {
			names = append(names, l.Of.Name)
		}
	}
	for of := range w.open {
		if of.Type == typ {
			names = append(names, of.Name)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if t := (&tenant{group: group{subject: subject{typ, name}}}); describe(t) {
			w.takeLevel(&t.group)
			t.before, tenants = t.level.Last, append(tenants, t)
		}
	}
	return tenants
}

// tenantCounts takes the keys without a TTL to be of the average size.
func tenantCounts(all summary.Tally, lasting int64) counts {
	return counts{Keys: all.Keys, Memory: all.Memory, Lasting: lasting, LastingMemory: all.Memory / max(all.Keys, 1) * lasting}
}

func (w *watch) databases(s *analyze.Summary) []*tenant {
	var names []string
	rows := map[string]counts{}
	for _, row := range s.Databases {
		name := fmt.Sprint("database ", row.DB)
		if rows[name] = tenantCounts(row.Tally, row.WithoutTTL); len(s.Databases) > 1 {
			names = append(names, name)
		}
	}
	return w.tenants(aDatabase, names, func(t *tenant) bool {
		t.now, t.starts = rows[t.Name], []string{""}
		return true
	})
}

func (w *watch) owners(s *analyze.Summary) []*tenant {
	if !s.KnowsOwners() {
		return nil
	}
	var names []string
	for _, row := range s.Owners.Rows {
		if row.WithoutTTL > 0 && (!row.FromNames || !s.Redacted) { // a made-up name means nothing on another night
			names = append(names, string(row.Name))
		}
	}
	const fromNames = ""
	starts := map[string][]string{}
	for _, rule := range s.Settings.Owners {
		if strings.Contains(rule.Owner, "$") {
			rule.Owner = fromNames
		}
		starts[rule.Owner] = append(starts[rule.Owner], globs.LiteralStart(rule.Glob))
	}
	if s.Redacted {
		starts[fromNames] = []string{""}
	}
	rows, reassigned := s.Owners.ByName(), owner.Reassigned(w.was.Owners, s.Settings.Owners)
	return w.tenants(anOwner, names, func(t *tenant) bool {
		if w.levels[t.subject] != nil && reassigned(t.Name) {
			delete(w.levels, t.subject)
		}
		row, listed := rows[t.Name]
		if t.now, t.slack, t.starts = tenantCounts(row.Tally, row.WithoutTTL), row.Missed, starts[t.Name]; !listed {
			t.slack = s.Owners.Bound
		}
		if t.starts == nil {
			t.starts = starts[fromNames]
		}
		return true
	})
}

// prefixes returns those of one depth that hold a fair share of their parent's keys. One with a digit
// needs a larger share, since it may be the id of a single user.
func (w *watch) prefixes(s *analyze.Summary, depth int, parents []*tenant) []*tenant {
	const wordShare, idShare = 1000, 100 // one in so many
	list, separators := &s.Prefixes[depth], aggregate.SeparatorsOf(&s.Settings)
	if list.Retention == nil {
		return nil
	}
	byName := map[string]*tenant{"": {group: group{now: counts{Lasting: s.Totals.WithoutTTL}}}}
	for _, parent := range parents {
		byName[parent.Name] = parent
	}
	parentOf := func(name string) (parent *tenant, atDepth bool) {
		all := append([]string{""}, separators.Prefixes(name)...)
		return byName[all[min(depth, len(all)-1)]], max(len(all)-2, 0) == depth
	}
	var names []string
	rows := map[string]*summary.NamedRow{}
	for i, row := range list.Rows {
		name := string(row.Name)
		if rows[name] = &list.Rows[i]; row.WithoutTTL < fewestLost {
			continue
		}
		if parent, _ := parentOf(name); parent != nil &&
			(row.WithoutTTL >= parent.now.Lasting/idShare || row.WithoutTTL >= parent.now.Lasting/wordShare && !hasDigit(name[len(parent.Name):])) {
			names = append(names, name)
		}
	}
	unlisted := min(list.Bound, list.Folded().Memory)
	return w.tenants(aPrefix, names, func(t *tenant) (atDepth bool) {
		t.starts, t.slack = []string{t.Name}, unlisted
		t.parent, atDepth = parentOf(t.Name)
		if row := rows[t.Name]; row != nil {
			t.now, t.slack = tenantCounts(row.Tally, row.WithoutTTL), row.Missed
		} else if atDepth && depth > 0 && t.parent != nil { // it has at most what its siblings leave
			rest := t.parent.most(inMemory)
			for i := range list.Rows {
				if strings.HasPrefix(string(list.Rows[i].Name), t.parent.Name) {
					rest -= list.Rows[i].Memory
				}
			}
			t.slack = min(unlisted, max(rest, 0))
		}
		return atDepth
	})
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

// mayOverlap reports whether a name can have one of the tenant's starts and one of the others.
func (t *tenant) mayOverlap(starts ...string) bool {
	return slices.ContainsFunc(t.starts, func(a string) bool {
		return slices.ContainsFunc(starts, func(b string) bool { return globs.MayOverlap(a, b) })
	})
}
