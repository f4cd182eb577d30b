package view

import (
	"fmt"
	"strings"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
)

// An IndexRow is a search index in words. Names in it are fit for a terminal.
type IndexRow struct{ Name, Covers, Keys, Floor, Fields string }

// Index puts a search index into words.
func Index(x *summary.Index) IndexRow {
	row := IndexRow{Name: keyname.Display(string(x.Name)), Keys: units.Count(x.Keys)}
	if x.Filtered {
		row.Keys = "at most " + row.Keys
	}
	if x.Floor > 0 {
		row.Floor = units.Size(x.Floor)
	}
	var prefixes, fields []string
	for _, prefix := range x.Prefixes {
		prefixes = append(prefixes, keyname.Display(string(prefix)+"*"))
	}
	for _, f := range x.Fields {
		typ := keyname.Printable(f.Type)
		if f.Algorithm != "" {
			typ = fmt.Sprintf("%s %s of %d", keyname.Printable(f.Algorithm), typ, f.Dimension)
		}
		fields = append(fields, fmt.Sprintf("%s (%s)", keyname.Display(string(f.Name)), typ))
	}
	row.Covers, row.Fields = keyname.Printable(x.On)+" "+strings.Join(prefixes, ", "), strings.Join(fields, ", ")
	return row
}
