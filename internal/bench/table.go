package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rdblens/rdblens/internal/arith"
)

// tables returns those of docs/performance.md, less any that has no rows.
func tables(dumps []*dump) string {
	large := slices.DeleteFunc(slices.Clone(dumps), func(d *dump) bool { return !isLarge(d.name) })
	core := slices.DeleteFunc(slices.Clone(dumps), func(d *dump) bool { return isLarge(d.name) && !slices.Contains(coreWorkloads, d.name) })
	return reportTable(large) + serialTable(large) +
		rowTable("Time against `report`", large, filterRows(), func(d *dump, r *result) string {
			return fmt.Sprintf("%.2fx", r.median().Seconds()/d.result(report).median().Seconds())
		}) +
		rowTable("Command", core, commandRows(), func(_ *dump, r *result) string { return formatTime(r.median()) })
}

// markdown draws a table whose first so many columns are text, and the rest figures.
func markdown(textColumns int, header []string, rows [][]string) string {
	if len(rows) == 0 {
		return ""
	}
	line := func(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }
	text := line(header) + "|" + strings.Repeat("---|", textColumns) + strings.Repeat("--:|", len(header)-textColumns) + "\n"
	for _, row := range rows {
		text += line(row)
	}
	return text + "\n"
}

func reportTable(dumps []*dump) string {
	var rows [][]string
	for _, d := range dumps {
		if base, own := d.result(checkRDB), d.result(report); base.succeeded() && own.succeeded() {
			rows = append(rows, []string{
				d.name + ", " + formatBytes(d.size), d.about, formatTime(base.median()), formatTime(own.median()),
				fmt.Sprintf("%.1fx", base.median().Seconds()/own.median().Seconds()), formatTime(arith.Median(own.cpu)), formatPeak(own.peak, own.floor),
			})
		}
	}
	return markdown(2, []string{"Workload", "Keys", "`redis-check-rdb`", "`rdblens report`", "Speed", "CPU", "Peak RSS"}, rows)
}

func serialTable(dumps []*dump) string {
	var rows [][]string
	for _, d := range dumps {
		if s := d.serial; s.total > 0 {
			percent := func(part time.Duration) string { return fmt.Sprintf("%.0f%%", 100*part.Seconds()/s.total.Seconds()) }
			rows = append(rows, []string{
				d.name, formatTime(s.total), percent(s.cutting), percent(s.merging), percent(s.finishing), fmt.Sprintf("%.0f%%", 100*s.share()),
				fmt.Sprintf("%.1fx", s.speedUp(8)), fmt.Sprintf("%.1fx", s.speedUp(32)),
			})
		}
	}
	return markdown(1, []string{"Workload", "On one core", "Reading and cutting", "Merging", "Finishing", "Serial share", "8 cores", "32 cores"}, rows)
}

// rowTable has a line for each of the rows that was timed, and a column for each dump.
func rowTable(title string, dumps []*dump, rows []row, cell func(*dump, *result) string) string {
	header := []string{title}
	for _, d := range dumps {
		header = append(header, d.name)
	}
	var lines [][]string
	for _, row := range rows {
		line, timed := []string{"`" + strings.ReplaceAll(row.name, "|", `\|`) + "`" + row.note}, false
		var peak, floor int64
		for _, d := range dumps {
			switch r := d.result(row.name + row.note); {
			case r == nil:
				line = append(line, "")
			case !r.succeeded() || !d.result(report).succeeded():
				line, timed = append(line, "failed"), true
			default:
				line, timed, peak, floor = append(line, cell(d, r)), true, max(peak, r.peak), max(floor, r.floor)
			}
		}
		if timed {
			lines = append(lines, append(line, formatPeak(peak, floor)))
		}
	}
	return markdown(1, append(header, "Peak RSS"), lines)
}

func formatPeak(peak, floor int64) string {
	switch {
	case peak == 0:
		return "unknown"
	case peak <= floor:
		return "≤ " + formatBytes(peak)
	}
	return formatBytes(peak)
}

func formatTime(d time.Duration) string {
	if d < 100*time.Millisecond {
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

func formatBytes(n int64) string {
	if n < 1e6 {
		return fmt.Sprintf("%.0f KB", float64(n)/1e3)
	}
	return fmt.Sprintf("%.0f MB", float64(n)/1e6)
}
