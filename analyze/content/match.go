package content

import (
	"bytes"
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
	names, fields, needs, starts []*glob.Glob
	afterPrefix                  [][]byte // for each name, the text that ends the prefix
	formats, holds               []string
}

type catalog struct {
	byType [parser.TypeCount][]*matcher
	byID   map[string]*matcher
}

var matchers = sync.OnceValue(func() *catalog {
	c := &catalog{byID: map[string]*matcher{}}
	for _, f := range frameworks {
		for i := range f.keys {
			spec := &f.keys[i]
			m := &matcher{
				keySpec: spec, framework: f, id: f.name + "/" + spec.id, formats: strings.Fields(spec.formats), holds: strings.Fields(spec.holds),
				names: compile(strings.Fields(spec.names), ""), fields: compile(strings.Fields(spec.fields), ""),
				needs: compile(strings.Fields(spec.needs), ""), starts: compile(spec.starts, "*"),
			}
			for _, name := range m.names {
				rest := strings.TrimPrefix(name.String(), "*")
				m.afterPrefix = append(m.afterPrefix, []byte(rest[:strings.IndexAny(rest+"*", "*?[")]))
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
func (m *matcher) prefix(name []byte) (prefix []byte, matches bool) {
	for i, g := range m.names {
		if at := bytes.Index(name, m.afterPrefix[i]); at >= 0 && g.Match(name) {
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
		} else if unknown++; 4*unknown > len(v.Elements) {
			return false
		}
	}
	return satisfied && len(v.Elements)-unknown >= m.least
}

// Observe returns what a value shows.
func Observe(v *Value) Observation {
	o := Observation{expires: v.Expires}
	o.setFormat(v.Format())
	for _, m := range matchers().byType[v.Type] {
		if m.expires && !v.Expires || len(m.formats) > 0 && !slices.Contains(m.formats, string(o.Format())) {
			continue
		}
		if prefix, matches := m.prefix(v.Name); matches && m.fitsContents(v) {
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
	for _, m := range matchers().byType[typ] {
		if m.jobs == "" || m.framework.name != framework {
			continue
		}
		if prefix, matches := m.prefix(name); matches && m.jobs == sameQueue {
			return string(name[:bytes.LastIndexByte(name, ':')+1]), true
		} else if matches {
			return string(prefix) + m.jobs, true
		}
	}
	return "", false
}

// sameQueue, for keySpec.jobs, says that a job is named as the key is, with its id for the last segment.
const sameQueue = ":"
