package main

import (
	"fmt"
	"strings"
	"time"
)

func table(results []*result) string {
	var out strings.Builder
	out.WriteString("| Workload | Command | Time | CPU | Peak RSS | Speed against redis-check-rdb | Time against |\n")
	out.WriteString("|---|---|--:|--:|--:|--:|---|\n")
	times := map[[2]string]time.Duration{} // of the rows that succeeded, which come before those compared with them
	for _, r := range results {
		if r.err != nil {
			fmt.Fprintf(&out, "| %s | %s | failed | | | | %s |\n", r.workload, r.name, strings.ReplaceAll(r.err.Error(), "|", `\|`))
			continue
		}
		wall := median(r.wall)
		times[[2]string{r.workload, r.name}] = wall
		var speed, against string
		if base, ok := times[[2]string{r.workload, checkRDB}]; ok {
			speed = fmt.Sprintf("%.1fx", base.Seconds()/wall.Seconds())
		}
		if base, ok := times[[2]string{r.workload, r.against}]; ok {
			against = fmt.Sprintf("%.2fx %s", wall.Seconds()/base.Seconds(), r.against)
		}
		fmt.Fprintf(&out, "| %s | %s | %s | %s | %s | %s | %s |\n",
			r.workload, r.name, formatTime(wall), formatTime(median(r.cpu)), r.formatPeak(), speed, against)
	}
	return out.String()
}

func (r *result) formatPeak() string {
	switch {
	case r.peak == 0:
		return "unknown"
	case r.peak <= r.floor:
		return "≤ " + formatBytes(r.peak)
	}
	return formatBytes(r.peak)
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
