package main

import (
	"slices"
	"strings"
)

const (
	checkRDB = "redis-check-rdb"
	report   = "report"
)

// A row is one command to time.
type row struct {
	name string
	// command is split at spaces, and its words in capitals are filled in by workload.expand.
	command   string
	piped     bool   // the dump arrives on standard input, from cat
	mayBreach bool   // exit status 1 is a success too
	against   string // the row that it is compared with, besides checkRDB
}

// compressors are the programs, by the extension that they write.
var compressors = map[string]string{"gz": "gzip", "zst": "zstd", "lz4": "lz4", "bz2": "bzip2"}

func allRows() []row {
	rows := []row{
		{name: checkRDB, command: "CHECK-RDB DUMP"},
		{name: report, command: "RDBLENS report DUMP"},
		{name: "report, from a pipe", command: "RDBLENS report -", piped: true, against: report},
	}
	for _, c := range [][2]string{
		{"report --threads 1", "DUMP"},
		{"report -f json", "DUMP"}, {"report -f html", "DUMP"}, {"report -f prometheus", "DUMP"},
		{"keys", "DUMP"}, {"keys -f csv", "DUMP"}, {"keys -f jsonl", "DUMP"}, {"keys -f parquet", "DUMP"},
		{"check", "DUMP"}, {"capacity --shards 8", "DUMP"}, {"inspect", "DUMP KEY"},
		{"export -f jsonl", "DUMP"}, {"export -f resp", "DUMP"}, {"export -f rdb", "DUMP"},
		{"split --shards 8", "DUMP KEY"}, {"traffic", "CAPTURE DUMP"},
	} {
		name, operands := c[0], c[1]
		rows = append(rows, row{name: name, command: "RDBLENS " + name + " " + operands, mayBreach: name == "check", against: report})
	}
	for _, kind := range []string{"hash", "stream", "list"} {
		rows = append(rows, row{name: "inspect, " + kind, command: "RDBLENS inspect DUMP KEY." + kind, against: report})
	}
	for _, extension := range []string{"gz", "zst", "lz4", "bz2"} {
		alone := compressors[extension] + " -dc"
		rows = append(rows,
			row{name: alone, command: alone + " DUMP." + extension},
			row{name: "report, ." + extension, command: "RDBLENS report DUMP." + extension, against: alone})
	}
	return rows
}

// rowsFor returns the rows to time on a workload, with those that they are compared with.
func (c config) rowsFor(workload string) []row {
	rows := allRows()
	needed := map[string]bool{}
	for _, r := range rows {
		picked := c.all || r.name == report && workload != tiny
		if c.only != nil {
			picked = c.only.MatchString(workload + " " + r.name)
		}
		// The small workload holds only short strings, and a tiny dump only shows the start-up.
		pointless := (strings.HasPrefix(r.name, "split") || strings.HasPrefix(r.name, "inspect,")) && (workload == "small" || workload == tiny) ||
			workload == tiny && (strings.Contains(r.command, "DUMP.") || r.name == "traffic")
		if picked && !pointless {
			needed[r.name], needed[r.against], needed[checkRDB] = true, true, true
		}
	}
	return slices.DeleteFunc(rows, func(r row) bool { return !needed[r.name] })
}
