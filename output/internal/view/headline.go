package view

import (
	"fmt"
	"math"
	"strings"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
)

// SavingsHint points from a report to the next step.
func SavingsHint() string {
	return wording.Say("Package savings") + " prices each way to get memory back."
}

// Headline says what the server used, and how much of that is data.
func Headline(r *analyze.Report) string {
	u, servers, keys, all := &r.Usage, "The server", "data", r.Complete && r.Filter == ""
	if len(r.Sources) > 1 {
		servers = "The servers"
	}
	switch {
	case !r.Complete:
		keys = "data that could be read"
	case r.Filter != "":
		keys = "chosen keys"
	}
	data := Memory(r.Capacity.Bytes, r.Totals.Rough > 0)
	switch {
	case u.UsedMemory == 0 && all:
		return fmt.Sprintf("The data takes %s once loaded. The dump does not say what the server used.", data)
	case u.UsedMemory == 0:
		return fmt.Sprintf("Once loaded, the %s would take %s.", keys, data)
	case r.Totals.Keys == 0:
		return fmt.Sprintf("%s used %s.", servers, units.Size(u.UsedMemory))
	case u.Data == 0:
		return fmt.Sprintf("%s used %s. Once loaded, the %s would take %s.", servers, units.Size(u.UsedMemory), keys, data)
	}
	if !all {
		keys = "the " + keys
	}
	headline := fmt.Sprintf("%s used %s, of which %s (%s) is %s.", servers, units.Size(u.UsedMemory), data, units.Percent(u.Data, u.UsedMemory), keys)
	if all && r.Totals.Rough == 0 && r.Totals.Expired == 0 {
		headline += " The rest is buffers and overhead."
	}
	return headline
}

// Fullness says how near the limit the server was, or "" if that is unknown.
func Fullness(r *analyze.Report) (text string, nearlyFull bool) {
	u, subject := &r.Usage, "Memory"
	if u.Fullest == 0 {
		return "", false
	}
	if u.FullestSource != "" {
		subject = "The fullest shard, " + keyname.Display(u.FullestSource) + ","
	} else if u.UsedMemory == 0 {
		subject = "A server"
	}
	verb, room := "was", units.Size(u.MaxMemory-u.Fullest)+" to spare"
	if u.UsedMemory == 0 {
		verb = "would be"
	}
	if u.Fullest > u.MaxMemory {
		room = units.Size(u.Fullest-u.MaxMemory) + " over"
	}
	return fmt.Sprintf("%s %s %.0f%% full: %s, with maxmemory %s.", subject, verb, math.Floor(100*float64(u.Fullest)/float64(u.MaxMemory)), room, units.Size(u.MaxMemory)),
		arith.AtLeast(u.Fullest, u.MaxMemory, 90)
}

// Purpose names a family's framework and role, such as "Celery result", or is "".
func Purpose(about summary.Contents) string {
	return strings.TrimSpace(about.FrameworkTitle + " " + about.Role)
}
