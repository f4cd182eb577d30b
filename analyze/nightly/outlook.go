package nightly

import (
	"slices"

	"github.com/rdblens/rdblens/analyze/capacity"
	"github.com/rdblens/rdblens/analyze/diff"
	"github.com/rdblens/rdblens/analyze/trend"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/units"
)

const daysInAYear = 365

// IsFull reports whether the fullest shard is at its maxmemory.
func (n *Night) IsFull() bool { return n.MaxMemory > 0 && n.Used >= n.MaxMemory }

// LastsAYear reports whether the present maxmemory has the usual headroom, and is foreseen to last a year.
func (n *Night) LastsAYear() bool {
	return n.MaxMemory >= n.Capacity.Machine.MaxMemory && n.Trend.Shard != nil && (n.DaysUntilFull == nil || *n.DaysUntilFull > daysInAYear)
}

// lookBack compares tonight with the same weekday a week ago, or else with the oldest night since.
func (n *Night) lookBack(earlier []*snapshot) (err error) {
	tonight, globs := n.snapshot, n.Report.Summary.Settings.Patterns
	var then *snapshot
	for _, other := range slices.Backward(earlier) {
		if other.Shapes != nil && other.Scope.Naming == tonight.Scope.Naming && (then == nil || tonight.At-other.At < week+units.Day/2) {
			then = other
		}
	}
	if then != nil {
		n.Growth, err = diff.New(then.families(globs), tonight.families(globs), 1)
	}
	return err
}

// forecast works out how full the fullest shard is, and when it runs out.
func (n *Night) forecast(earlier []*snapshot, maxMemory int64) (err error) {
	s, tonight := n.Report.Summary, n.snapshot
	if n.MaxMemory = maxMemory; n.MaxMemory == 0 && s.Settings.Sizing.Config != nil {
		n.MaxMemory = s.Settings.Sizing.Config.MaxMemory
	}
	nights := slices.DeleteFunc(append(slices.Clone(earlier), tonight), func(other *snapshot) bool { return other.Scope.Filter != tonight.Scope.Filter })
	if n.Trend, err = n.trendOf(nights); err != nil {
		return err
	}
	// A shard that is gone for good would count as stale for ever, so go by the nights without it.
	missing := slices.ContainsFunc(tonight.Losses, func(l loss) bool { return l.Alarm == AlarmLostShard })
	for i, other := range slices.Backward(nights) {
		if len(n.Trend.Stale) > 0 && !missing && len(other.Sources) > len(tonight.Sources) {
			if n.Trend, err = n.trendOf(nights[i+1:]); err != nil {
				return err
			}
			break
		}
	}
	for _, source := range s.Sources {
		if s.Settings.Sizing.Target != "" || source.UsedMemory == 0 {
			source.UsedMemory = source.RestoreBytes
		}
		n.Used = max(n.Used, source.UsedMemory)
	}
	if n.IsFull() {
		n.DaysUntilFull = new(int64(0))
	} else if n.Trend.FullAt != 0 {
		n.DaysUntilFull = new(max(int64(n.Trend.FullAt-tonight.At)+units.Day/2, 0) / units.Day)
	}
	return nil
}

func (n *Night) trendOf(nights []*snapshot) (*trend.Trend, error) {
	var history trend.History
	for _, night := range nights {
		totals := night.totals()
		totals.Settings.Sizing = n.Report.Summary.Settings.Sizing
		if err := history.Add(totals); err != nil {
			return nil, err
		}
	}
	return history.Trend(n.MaxMemory), nil
}

// sizeMachines works out what the fullest shard needs now, and after a year at the pace of the one that fills first.
func (n *Night) sizeMachines() (err error) {
	s, shard := n.Report.Summary, n.Trend.Shard
	if n.Capacity, err = capacity.New(s, capacity.Options{}); err != nil || shard == nil || shard.BytesPerDay <= 0 || n.Trend.Outlook == trend.OutlookNoGrowth {
		return err
	}
	grown, gain := *s, daysInAYear*shard.BytesPerDay
	grown.Sources = []aggregate.SourceSummary{}
	for _, source := range s.Sources {
		if source.RestoreBytes += gain; source.UsedMemory > 0 {
			source.UsedMemory += gain
		}
		grown.Sources = append(grown.Sources, source)
	}
	later, err := capacity.New(&grown, capacity.Options{})
	if err == nil {
		n.InAYear = &later.Machine
	}
	return err
}
