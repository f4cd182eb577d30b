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
	name, note string
	// command is split at spaces, and its words in capitals are filled in by dump.expand.
	command   string
	piped     bool     // the dump arrives on standard input, from cat
	mayBreach bool     // exit status 1 is a success too
	only      []string // the workloads that it suits, if not all
}

func own(name, operands string) row {
	return row{name: name, command: "RDBLENS " + name + " " + operands}
}

// filterRows pass nearly every key, or else test every name in full, since that is the most that a filter costs.
func filterRows() []row {
	return []row{
		own("report --db 0 --min-memory 1", "DUMP"), own("report --match *:*", "DUMP"), own("report --exclude *zz9*", "DUMP"),
		own("report --regex ^[a-z]+:", "DUMP"), own("report --pattern zz:*", "DUMP"), own("report --pattern *:*:*", "DUMP"),
		own("report --slot 0-16000", "DUMP"), own("report --family", "FAMILY DUMP"),
	}
}

// compressors are the programs, by the extension that they write.
var compressors = map[string]string{"gz": "gzip", "zst": "zstd", "lz4": "lz4"}

func commandRows() []row {
	rows := []row{
		{name: checkRDB, command: "CHECK-RDB DUMP"},
		own(report, "DUMP"),
		{name: report, note: ", from a pipe", command: "RDBLENS report -", piped: true},
	}
	for _, name := range []string{
		"report --threads 1", "report -f json", "report -f html", "report -f prometheus",
		"keys", "keys -f csv", "keys -f jsonl", "keys -f parquet", "capacity --shards 8", "capacity --compare", "savings",
		"export -f jsonl", "export -f resp", "export -f rdb",
	} {
		rows = append(rows, own(name, "DUMP"))
	}
	collections := []string{"mixed", "giant"}
	rows = append(rows,
		row{name: "check", command: "RDBLENS check DUMP", mayBreach: true},
		row{name: "nightly", note: ", with a year of state", command: "RDBLENS nightly DUMP --maxmemory 8gb --state STATE", mayBreach: true},
		own("diff", "DUMP DUMP"), own("diff --sizes-only", "DUMP DUMP"), own("export --missing-from", "DUMP DUMP"),
		own("inspect", "DUMP KEY"),
		row{name: "split --shards 8", command: "RDBLENS split --shards 8 DUMP KEY", only: collections},
		row{name: "traffic", command: "RDBLENS traffic CAPTURE DUMP", only: coreWorkloads})
	once := coreWorkloads[:1] // the log is the same for every workload
	rows = append(rows, row{name: "redis-check-aof", note: ", append-only file", command: "CHECK-AOF AOF", only: once},
		row{name: "traffic", note: ", append-only file", command: "RDBLENS traffic AOF", only: once})
	for _, typ := range []string{"hash", "stream", "list"} {
		rows = append(rows, row{name: "inspect", note: ", " + typ, command: "RDBLENS inspect DUMP KEY." + typ, only: collections})
	}
	for _, extension := range []string{"gz", "zst", "lz4"} {
		alone := compressors[extension] + " -dc"
		rows = append(rows,
			row{name: alone, command: alone + " DUMP." + extension, only: coreWorkloads},
			row{name: report, note: ", ." + extension, command: "RDBLENS report DUMP." + extension, only: coreWorkloads})
	}
	return rows
}

// rowsFor returns the rows to time on a workload. If there are any, they start with the two baselines.
func (c config) rowsFor(workload string) []row {
	commands := commandRows()
	rows, picked := slices.Clone(commands[:2]), false
	for i, r := range slices.Concat(commands, filterRows()) {
		wanted := isLarge(workload) && (i < 2 || i >= len(commands))
		if i < len(commands) && c.all {
			wanted = wanted || !isLarge(workload) || slices.Contains(coreWorkloads, workload)
		}
		if c.only != nil {
			wanted = c.only.MatchString(strings.Join([]string{workload, r.name + r.note}, " "))
		}
		if wanted && (r.only == nil || slices.Contains(r.only, workload)) {
			if picked = true; i >= 2 {
				rows = append(rows, r)
			}
		}
	}
	if !picked {
		return nil
	}
	return rows
}
