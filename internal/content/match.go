package content

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/rdblens/rdblens/internal/glob"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/parser"
)

// A framework is one entry of the table.
type framework struct {
	name  string // empty for conventions that many libraries share
	title string
	// The rest are the framework's own words for each remedy, or empty if it has none.
	workers  string // a command that starts workers
	cleanup  string // has finished work removed
	expiry   string // gives sessions or cache entries a TTL
	compress string // compresses sessions or cache entries
	keys     []keySpec
}

// A keySpec describes one sort of key. All that it states must hold. Lists are separated by spaces.
type keySpec struct {
	id      string // stored in saved reports, so never renamed
	role    Role
	typ     parser.Type
	names   string // globs, of which one matches. A * at the start is the prefix that users configure
	formats string // of which it has one
	expires bool
	longest int64 // of a string

	fields string // globs that cover nearly all the fields of a hash or stream
	least  int    // how many fields it has of those
	needs  string // a glob that one of them matches
	never  string // globs that none matches

	// These are about a string, the first element, or the value of field.
	field  string
	starts []string // globs, of which one matches its start
	holds  string   // texts that it all contains
	lacks  string

	// weak is for a key that could be anyone's. It counts only if another key
	// with the same prefix is the framework's beyond doubt.
	weak     bool
	finished bool   // the work is done, and the key is only a record of it
	jobs     string // its members are ids: those of the hashes named by prefix, this and the id
}

// A matcher is a keySpec made ready.
type matcher struct {
	*keySpec
	framework                    *framework
	id                           string
	names                        []nameGlob
	fields, needs, never, starts []*glob.Glob
	holds                        []string
}

type nameGlob struct {
	*glob.Glob
	pairs       pairSet // of its literal text
	afterPrefix []byte
}

// A pairSet has a bit for each two bytes that are neighbours in a name. With it, nearly every glob is ruled out in one step.
type pairSet [4]uint64

func (s *pairSet) add(text []byte) {
	for i := 1; i < len(text); i++ {
		bit := text[i-1]*37 + text[i]
		s[bit>>6] |= 1 << (bit & 63)
	}
}

func (s *pairSet) within(t *pairSet) bool { return s[0]&^t[0]|s[1]&^t[1]|s[2]&^t[2]|s[3]&^t[3] == 0 }

var wildcard = regexp.MustCompile(`[*?]|\[.*?]`)

func newNameGlob(pattern string) nameGlob {
	literals := wildcard.Split(strings.TrimPrefix(pattern, "*"), -1)
	g := nameGlob{Glob: glob.Compile(pattern), afterPrefix: []byte(literals[0])}
	for _, literal := range literals {
		g.pairs.add([]byte(literal))
	}
	return g
}

type catalog struct {
	byType   [parser.TypeCount][]*matcher
	byFormat [parser.TypeCount][][]*matcher // by place in allFormats
	byID     map[string]*matcher
}

var matchers = sync.OnceValue(func() *catalog {
	c := &catalog{byID: map[string]*matcher{}}
	for typ := range c.byFormat {
		c.byFormat[typ] = make([][]*matcher, len(allFormats))
	}
	for _, f := range frameworks {
		for i := range f.keys {
			spec := &f.keys[i]
			m := &matcher{
				keySpec: spec, framework: f, id: f.name + "/" + spec.id, holds: strings.Fields(spec.holds),
				fields: compile(strings.Fields(spec.fields), ""),
				never:  compile(strings.Fields(spec.never), ""), needs: compile(strings.Fields(spec.needs), ""), starts: compile(spec.starts, "*"),
			}
			for name := range strings.FieldsSeq(spec.names) {
				m.names = append(m.names, newNameGlob(name))
			}
			formats := strings.Fields(spec.formats)
			for at, format := range allFormats {
				if len(formats) == 0 || slices.Contains(formats, string(format)) {
					c.byFormat[spec.typ][at] = append(c.byFormat[spec.typ][at], m)
				}
			}
			c.byType[spec.typ], c.byID[m.id] = append(c.byType[spec.typ], m), m
		}
	}
	return c
})

func compile(patterns []string, suffix string) (globs []*glob.Glob) {
	for _, pattern := range patterns {
		globs = append(globs, glob.Compile(pattern+suffix))
	}
	return globs
}

func anyMatch(globs []*glob.Glob, text []byte) bool {
	return slices.ContainsFunc(globs, func(g *glob.Glob) bool { return g.Match(text) })
}

// prefix returns the configured prefix of a name that matches.
func (m *matcher) prefix(name []byte, pairs *pairSet) (prefix []byte, matches bool) {
	for i := range m.names {
		g := &m.names[i]
		if !g.pairs.within(pairs) {
			continue
		}
		if at := bytes.Index(name, g.afterPrefix); at >= 0 && g.Match(name) {
			return name[:at], true
		}
	}
	return nil, false
}

func (m *matcher) fitsContents(v *Value) bool {
	text, found := v.text(m.field)
	if !found || m.longest > 0 && v.Len > m.longest || m.starts != nil && !anyMatch(m.starts, lists.Head(text, formatBytes)) ||
		m.lacks != "" && bytes.Contains(text, []byte(m.lacks)) ||
		slices.ContainsFunc(m.holds, func(part string) bool { return !bytes.Contains(text, []byte(part)) }) {
		return false
	}
	if m.fields == nil {
		return true
	}
	// A release may add fields, so a few may be unknown.
	unknown, satisfied := 0, m.needs == nil
	for i := range v.Elements {
		if name := v.Elements[i].Name; anyMatch(m.fields, name) {
			satisfied = satisfied || anyMatch(m.needs, name)
		} else if unknown++; 4*unknown > len(v.Elements) || anyMatch(m.never, name) {
			return false
		}
	}
	return satisfied && len(v.Elements)-unknown >= m.least
}

// Observe returns what a value shows.
func Observe(v *Value) Observation {
	o := Observation{expires: v.Expires}
	o.setFormat(v.Format())
	var pairs pairSet
	pairs.add(v.Name)
	for _, m := range matchers().byFormat[v.Type][o.format] {
		if prefix, matches := m.prefix(v.Name, &pairs); matches && (v.Expires || !m.expires) && m.fitsContents(v) {
			// A convention says less than a framework, so the weak matches of those stay.
			if !m.weak && m.framework.name != "" {
				o.first = nil
			}
			if o.addMatch(m, uint32(xxh3.Hash(prefix))|1); !m.weak {
				break
			}
		}
	}
	return o
}

// JobPrefix is for a list, set or sorted set that a framework may use for the ids of jobs.
// It returns what goes before a member to make the name of its job, which is also what goes
// before the id in that name. It goes by name and type alone, so as to miss no such key.
func JobPrefix(framework string, name []byte, typ parser.Type) (prefix string, ok bool) {
	var pairs pairSet
	pairs.add(name)
	for _, m := range matchers().byType[typ] {
		if m.jobs == "" || m.framework.name != framework {
			continue
		}
		if prefix, matches := m.prefix(name, &pairs); matches && m.jobs == sameQueue {
			return string(name[:bytes.LastIndexByte(name, ':')+1]), true
		} else if matches {
			return string(prefix) + m.jobs, true
		}
	}
	return "", false
}

// sameQueue, for keySpec.jobs, says that a job is named as the key is, with its id for the last segment.
const sameQueue = ":"
