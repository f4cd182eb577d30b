package trend

import (
	"fmt"
	"math"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
)

// A ShardTrend is the line fitted to the restore total of the shard that fills first.
type ShardTrend struct {
	Name         string       `json:"name"` // of its last dump
	At           summary.Time `json:"at"`   // the last night that the line rests on
	RestoreBytes int64        `json:"restore_bytes"`
	BytesPerDay  int64        `json:"bytes_per_day"`
}

// daysLeft is 0 if the shard is full, and infinite if it never will be.
func (s *ShardTrend) daysLeft(maxMemory int64) float64 {
	switch {
	case maxMemory > 0 && s.RestoreBytes >= maxMemory:
		return 0
	case maxMemory == 0 || s.BytesPerDay <= 0:
		return math.Inf(1)
	}
	return float64(maxMemory-s.RestoreBytes) / float64(s.BytesPerDay)
}

func (t *Trend) forecast(nights []night) {
	shards, names := t.shardSeries(nights)
	shortfall := shards[0].shortfall()
	if shortfall == "" && !shards[0].steady() {
		shortfall = fmt.Sprintf("the %d nights disagree, and it takes %d to tell which is odd", len(shards[0]), steadyNights)
	}
	if shortfall != "" {
		t.Outlook, t.Message = OutlookShort, "Too little history for a forecast: "+shortfall+"."
	} else {
		for rank, shard := range shards {
			perDay := shard.perDay()
			line := &ShardTrend{names[rank], shard[len(shard)-1].at, rounded(shard.level(perDay)), rounded(perDay)}
			if t.Shard == nil || shard.steady() && line.daysLeft(t.MaxMemory) < t.Shard.daysLeft(t.MaxMemory) {
				t.Shard = line
			}
		}
		t.judge()
	}
	if last := len(t.Nights) - 1; last >= 0 && t.MaxMemory > 0 && t.Nights[last].FullestBytes >= t.MaxMemory && t.Outlook != OutlookFull {
		t.Message += fmt.Sprintf(" The last night taken alone is already full: %s needs %s.",
			keyname.Display(t.Nights[last].Fullest), units.Size(t.Nights[last].FullestBytes))
	}
}

// shardSeries follows the fullest shard of each night, the second fullest and
// so on, since dumps seldom keep their names. It uses only the nights that
// have as many shards as there are now.
func (t *Trend) shardSeries(nights []night) (byRank []series, lastNames []string) {
	var counts []int
	for _, n := range t.Nights[max(len(nights)-fewestNights, 0):] {
		counts = append(counts, n.Dumps)
	}
	if slices.Sort(counts); counts == nil {
		return make([]series, 1), nil
	}
	current := counts[len(counts)/2]
	byRank, lastNames = make([]series, current), make([]string, current)
	for _, n := range nights {
		if shards := n.shards(); len(shards) == current {
			for rank, shard := range shards {
				byRank[rank], lastNames[rank] = append(byRank[rank], point{n[0].savedAt, shard.RestoreBytes}), shard.Name
			}
		}
	}
	if others := len(nights) - len(byRank[0]); others > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("The forecast leaves out %s with other than %s: a shard was missing, or the cluster has changed.",
			units.Of(int64(others), "night"), units.Of(int64(current), "dump")))
	}
	return byRank, lastNames
}

func (t *Trend) judge() {
	shard, limit := t.Shard, "maxmemory ("+units.Size(t.MaxMemory)+")"
	needs := fmt.Sprintf("%s needs about %s to restore (on its trend line)", keyname.Display(shard.Name), units.Size(shard.RestoreBytes))
	gains := fmt.Sprintf("%s and gains %s a day", needs, units.Size(shard.BytesPerDay))
	switch seconds := shard.daysLeft(t.MaxMemory) * units.Day; {
	case seconds == 0:
		t.Outlook, t.FullAt, t.Message = OutlookFull, shard.At, fmt.Sprintf("Already full: %s, which is at or over %s.", needs, limit)
	case shard.BytesPerDay <= 0:
		t.Outlook, t.Message = OutlookNoGrowth, fmt.Sprintf("No date: %s and is not growing.", needs)
	case t.MaxMemory == 0:
		t.Outlook, t.Message = OutlookNoMaxMemory, gains+". For the date when it is full, pass --maxmemory or --config."
	case seconds > farthestDate || shard.At+summary.Time(seconds) > summary.LastTime:
		t.Outlook, t.Message = OutlookNoGrowth, fmt.Sprintf("No date: %s, which takes over a century to reach %s.", gains, limit)
	default:
		t.Outlook, t.FullAt = OutlookFilling, shard.At+summary.Time(seconds)
		t.Message = fmt.Sprintf("Reaches %s on %s, %s after the last night: %s.",
			limit, units.Time(int64(t.FullAt))[:len("2006-01-02")], units.Span(int64(seconds)), gains)
	}
}
