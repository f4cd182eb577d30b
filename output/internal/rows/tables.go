package rows

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/output/internal/view"
)

// Tables names the tables of a report that can be written as CSV, the default first.
var Tables = []string{"families", "prefixes", "owners"}

// ReportCSV writes the table that the style names, for a spreadsheet. What is unknown is an empty cell.
func ReportCSV(w io.Writer, r *analyze.Report, style view.Style) error {
	t := csvTable{redacted: r.Redacted}
	switch table := cmp.Or(style.Table, Tables[0]); table {
	case "families":
		t.begin("family", "type,keys,memory,average_memory,largest_memory,without_ttl,average_idle_s")
		for _, row := range r.Patterns {
			t.add(row.Pattern, row.RowError, view.TypeOf(&row), row.Keys, row.Memory, row.AverageMemory, row.LargestMemory, row.WithoutTTL, row.AverageIdle)
		}
	case "prefixes":
		t.begin("prefix", "depth,keys,memory,without_ttl,average_idle_s")
		for _, row := range r.Prefixes {
			t.add(row.Prefix, row.RowError, row.Depth, row.Keys, row.Memory, row.WithoutTTL, row.AverageIdle)
		}
	case "owners":
		t.begin("owner", "keys,memory,restore_bytes,without_ttl")
		for _, row := range r.Owners {
			t.add(row.Owner, row.RowError, row.Keys, row.Memory, row.RestoreBytes, row.WithoutTTL)
		}
	default:
		return fmt.Errorf("the table %q is none of %q", table, Tables)
	}
	_, err := w.Write(t.text)
	return err
}

type csvTable struct {
	text     []byte
	redacted bool
}

func csvFlag(set bool) string {
	if set {
		return "true"
	}
	return ""
}

func (t *csvTable) begin(name, columns string) {
	t.text = fmt.Appendf(t.text, "%s,%[1]s_hex,%s,folded,error,redacted\n", name, columns)
}

// add takes cells that need no quotes.
func (t *csvTable) add(name keyname.Text, bound analyze.RowError, cells ...any) {
	line := appendCSVName(t.text, []byte(name))
	for _, cell := range slices.Concat(cells, []any{csvFlag(bound.Folded), bound.Error, csvFlag(t.redacted)}) {
		line = append(line, ',')
		if figure, optional := cell.(*int64); !optional {
			line = fmt.Append(line, cell)
		} else if figure != nil {
			line = strconv.AppendInt(line, *figure, 10)
		}
	}
	t.text = append(line, '\n')
}
