package export

import (
	"fmt"

	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

type origin struct {
	dump *dump
	db   int
}

type fullName struct {
	db   int
	name string
}

// refuseRepeat fails if an earlier key has the same name, and the format cannot hold both.
func (c *checker) refuseRepeat(e *parser.Entry) error {
	if len(c.repeated) == 0 || !c.repeated[c.plan.nameHash(e)] {
		return nil
	}
	name := fullName{c.plan.options.db(e), string(e.Key)}
	switch first := c.firstIn[name]; {
	case first.dump == nil:
		c.firstIn[name] = origin{c.dump, e.DB}
		return nil
	case first.db == e.DB && c.plan.options.Format == JSONL:
		c.plan.Repeated = true
		return nil
	case first.db != e.DB:
		reason := fmt.Sprintf("it is also in database %d, and "+wording.Say("export.Options.ToDB")+" would put both in one; choose with "+wording.Say("Filter.DBs")+", or "+exclude(), first.db)
		return &KeyError{name.name, e.DB, reason, ErrIncompatible}
	case first.dump == c.dump:
		return &KeyError{name.name, e.DB, "it occurs twice, and a server can hold only one" + useOrExclude("jsonl"), nil}
	default:
		reason := "it is also in " + keyname.Display(first.dump.name) + ", and a server can hold only one; export the dumps one by one, or " + exclude()
		return &KeyError{name.name, e.DB, reason, ErrIncompatible}
	}
}
