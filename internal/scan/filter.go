package scan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/filters"
	"github.com/rdblens/rdblens/internal/glob"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/owner"
	"github.com/rdblens/rdblens/internal/pattern"
	"github.com/rdblens/rdblens/internal/records"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// ErrCannotFilter opens the refusal of a filter that asks for what a dump does not record.
var ErrCannotFilter = errors.New("the dump does not record")

// refuseFilter goes by the first key, since a server records idle times for all keys or for none.
func refuseFilter(f *summary.Filter, now summary.Time, first *parser.Entry) error {
	switch {
	case now == 0 && (f.TTL == summary.TTLLive || f.TTL == summary.TTLExpired):
		return fmt.Errorf("%w when it was saved, so "+wording.Say("Filter.TTL")+" cannot tell live keys from expired ones", ErrCannotFilter)
	case now == 0 && f.ExpiresWithin > 0:
		return fmt.Errorf("%w when it was saved, so "+wording.Say("Filter.ExpiresWithin")+" has no time to count from", ErrCannotFilter)
	case f.MinIdle > 0 && first.Idle == parser.Absent:
		return fmt.Errorf("%w idle times, so "+wording.Say("Filter.MinIdle")+" cannot choose keys; a server saves them under maxmemory-policy allkeys-lru or volatile-lru", ErrCannotFilter)
	}
	return nil
}

type matcher struct {
	*summary.Filter
	match, exclude []*glob.Glob
	regex          []*regex
	families       []*glob.Glob // which cover Families, and turn most other names away cheaply
	namer          *pattern.Namer
	owners         *owner.Assigner
	slots          *[keyname.Slots]bool
	types          [parser.TypeCount]bool
	sharedIntegers bool
	testsValues    bool // it asks about more than databases and names

	// Of one run.
	passes     []uint16
	slotFinder slotFinder
	names      nameList // that may be in the families
	positions  []uint16 // of those
}

// newMatcher takes a valid filter, and returns nil if it passes every key.
func newMatcher(settings *summary.Settings) *matcher {
	f := &settings.Filter
	if f.IsZero() {
		return nil
	}
	m := &matcher{Filter: f, match: compileGlobs(f.Match), exclude: compileGlobs(f.Exclude), sharedIntegers: settings.SharedIntegers}
	m.testsValues = !filters.BeyondName(f).IsZero()
	for _, family := range f.Families {
		m.families, m.namer = append(m.families, glob.Compile(pattern.AsGlob(family, aggregate.PatternOptions(settings)))), settings.Naming.Namer()
	}
	for _, expression := range f.Regex {
		m.regex = append(m.regex, compileRegex(expression))
	}
	if len(f.Owners) > 0 {
		m.owners = owner.NewAssigner(settings.Owners)
	}
	if len(f.Slots) > 0 {
		m.slots = new([keyname.Slots]bool)
	}
	for _, slots := range f.Slots {
		for slot := slots.First; slot <= slots.Last; slot++ {
			m.slots[slot] = true
		}
	}
	for _, name := range f.Types {
		typ, _ := summary.ParseType(name)
		m.types[typ] = true
	}
	return m
}

func compileGlobs(patterns []string) (globs []*glob.Glob) {
	for _, pattern := range patterns {
		globs = append(globs, glob.Compile(pattern))
	}
	return globs
}

func matchesAny[M interface{ Match([]byte) bool }](matchers []M, name []byte) bool {
	for _, m := range matchers {
		if m.Match(name) {
			return true
		}
	}
	return false
}

// passesHead applies what can be decided before a value is read.
func (m *matcher) passesHead(db int, name []byte, typ parser.Type, hasExpiry bool) bool {
	return m.passesDB(db) && m.passesTypeAndTTL(typ, hasExpiry) && m.passesText(name) &&
		(m.slots == nil || m.inSlots(name)) &&
		(m.namer == nil || isOneOf(m.namer.Family(name), m.Families))
}

// markNames returns 1 for each key of a run that passes by its database and name, and 0 for the others.
// It finds slots and families for many names at once, which is several times as fast as [matcher.passesHead].
func (m *matcher) markNames(run *records.Run) []uint16 {
	all := nameList{Names: run.Names, Bounds: run.Bounds[:len(run.Keys)+1]}
	m.passes = lists.Resized(m.passes, len(run.Keys))
	passes, inDB := m.passes, m.passesDB(run.DB)
	for i := range passes {
		passes[i] = uint16(arith.OneIf(inDB && m.passesText(all.name(i))))
	}
	if m.slots != nil {
		m.slotFinder.find(&all)
		for i, slot := range m.slotFinder.slots {
			passes[i] &= uint16(arith.OneIf(m.slots[slot]))
		}
	}
	if m.namer != nil {
		m.positions = lists.Marked(append(m.positions[:0], passes...))
		m.names.reset()
		for _, i := range m.positions {
			m.names.add(all.name(int(i)))
		}
		for i, inFamily := range m.namer.InFamilies(m.names.Names, m.names.Bounds, m.Families) {
			passes[m.positions[i]] = uint16(arith.OneIf(inFamily))
		}
	}
	return passes
}

func (m *matcher) passesDB(db int) bool { return len(m.DBs) == 0 || slices.Contains(m.DBs, db) }

func (m *matcher) passesTypeAndTTL(typ parser.Type, hasExpiry bool) bool {
	return (len(m.Types) == 0 || m.types[typ]) &&
		(m.TTL == "" || hasExpiry != (m.TTL == summary.TTLNone)) &&
		(m.ExpiresWithin == 0 || hasExpiry)
}

func (m *matcher) passesText(name []byte) bool {
	return (len(m.match) == 0 || matchesAny(m.match, name)) &&
		!matchesAny(m.exclude, name) &&
		(len(m.regex) == 0 || matchesAny(m.regex, name)) &&
		(len(m.families) == 0 || matchesAny(m.families, name)) &&
		(m.owners == nil || isOneOf(m.owners.Owner(name), m.Owners))
}

func (m *matcher) inSlots(name []byte) bool {
	slot, _ := keyname.Slot(name)
	return m.slots[slot]
}

func isOneOf(name []byte, names []string) bool {
	return slices.ContainsFunc(names, func(wanted string) bool { return wanted == string(name) })
}

// passesKey applies the rest.
func (m *matcher) passesKey(k *summary.Key, now summary.Time) bool {
	if k.Type == parser.TypeModule && len(m.Types) > 0 &&
		!slices.Contains(m.Types, k.Type.String()) && !slices.Contains(m.Types, k.TypeName()) {
		return false
	}
	return k.Memory >= m.MinMemory &&
		(m.MinElements == 0 || k.Elements >= m.MinElements) &&
		(m.MinIdle == 0 || int64(k.Idle) >= m.MinIdle && (!m.sharedIntegers || !aggregate.IsSmallInteger(k))) &&
		(m.ExpiresWithin == 0 || !k.ExpiredAt(now) && k.ExpiresMs <= 1000*(int64(now)+m.ExpiresWithin)) &&
		(m.TTL == "" || k.ExpiredAt(now) == (m.TTL == summary.TTLExpired))
}

// ByName returns the filter's test of databases and names, for keys that come
// from no dump, or nil if it passes them all. The test is not safe for concurrent use.
func ByName(settings *summary.Settings) func(db int, name []byte) bool {
	byName := *settings
	byName.Filter = *filters.ByName(&settings.Filter)
	m := newMatcher(&byName)
	if m == nil {
		return nil
	}
	return func(db int, name []byte) bool { return m.passesHead(db, name, parser.TypeString, false) }
}
