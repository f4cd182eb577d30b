package export

import (
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/internal/rdbwrite"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// A subset is what the inputs must agree on to become one dump.
type subset struct {
	first     *dump
	databases map[int]*databaseSize
	current   *databaseSize
	contents  parser.Info       // the layouts, records, modules and databases that a server must know
	libraries map[string]uint64 // hash of the code, by name
	modules   map[string]*dump  // whose module data is kept
	templates *dump
}

type databaseSize struct {
	db            int
	keys, withTTL uint64
}

func (s *subset) count(e *parser.Entry, db int, withDeadline bool) {
	if s.current == nil || s.current.db != db {
		if s.current = s.databases[db]; s.current == nil {
			s.current = &databaseSize{db: db}
			s.databases = put(s.databases, db, s.current)
		}
	}
	s.current.keys++
	if e.HasExpiry && withDeadline {
		s.current.withTTL++
	}
	s.contents.Seen[e.Layout&0x7f], s.contents.HighestDB = true, max(s.contents.HighestDB, db)
	if e.Module != "" && !slices.Contains(s.contents.Modules, e.Module) {
		s.contents.Modules = append(s.contents.Modules, e.Module)
	}
}

// refuseTarget fails if the server that the user named would not load the smaller dump.
func (s *subset) refuseTarget(server summary.Sizing) error {
	info := s.first.info
	info.Seen, info.HighestDB, info.Modules = s.contents.Seen, s.contents.HighestDB, s.contents.Modules
	if loads, reason := memory.Verdict(&info, server); !loads && (server.Target != "" || server.Config != nil) {
		return fmt.Errorf("%w: %s", ErrTarget, reason)
	}
	return nil
}

// checkCompatible fails if d, which has been read, cannot go into one file with the first dump.
func (s *subset) checkCompatible(d *dump) error {
	if s.first == nil {
		s.first = d
	}
	if a, b := &s.first.info, &d.info; a.Magic != b.Magic || a.RDBVersion != b.RDBVersion || a.Server != b.Server {
		return fmt.Errorf("%s (%s, RDB version %d) and %s (%s, RDB version %d) %w; "+useFormat("resp")+", or export them one by one",
			s.first.name, a.Server, a.RDBVersion, d.name, b.Server, b.RDBVersion, ErrIncompatible)
	}
	return nil
}

// keepIfNeeded keeps a record if it is still true of the subset. Replication IDs,
// slot counts and used-mem are not.
func (s *subset) keepIfNeeded(d *dump, record *parser.Record) error {
	keep := false
	switch name := string(record.Name); record.Code {
	case parser.OpAux:
		switch name {
		case "redis-ver", "valkey-ver", "df-ver", "redis-bits":
			keep = s.first == nil
		case "lua":
			keep = true
		}
	case parser.OpModuleAux:
		if s.modules[name] == nil {
			s.modules = put(s.modules, name, d)
		}
		keep = s.modules[name] == d
	case parser.OpFunction, parser.OpFunctionRC:
		library, code := rdbwrite.LibraryName(record.Value), xxh3.Hash(record.Value)
		known, repeated := s.libraries[library]
		if keep = !repeated || s.first == nil; !keep && known != code {
			return fmt.Errorf("its function library %s differs from an earlier dump's, so they %w",
				keyname.Display(library), ErrIncompatible)
		}
		s.libraries = put(s.libraries, library, code)
	case parser.OpTemplate:
		if s.templates != nil && s.templates != d {
			return fmt.Errorf("it and %s each have hash templates, so they %w; "+useFormat("resp"), s.templates.name, ErrIncompatible)
		}
		s.templates, keep = d, true
	}
	if keep {
		s.contents.Seen[record.Code] = true
		d.keep(record)
	}
	return nil
}

func (d *dump) keep(record *parser.Record) {
	if n := len(d.kept); n > 0 && d.kept[n-1].end == record.Offset {
		d.kept[n-1].end += record.Size
		return
	}
	d.kept = append(d.kept, byteRange{record.Offset, record.Offset + record.Size})
}
