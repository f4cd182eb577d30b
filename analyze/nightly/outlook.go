package nightly

import (
	"maps"
	"slices"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/capacity"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/analyze/trend"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/growth"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
)

const daysInAYear = 365

// IsFull reports whether a shard is at its maxmemory, or has levelled off just under it.
func (n *Night) IsFull() bool {
	return n.MaxMemory > 0 && (n.Used >= n.MaxMemory || n.Trend.Outlook == trend.OutlookFull)
}

// LastsAYear reports whether the present maxmemory has the usual headroom, and is foreseen to last a year.
func (n *Night) LastsAYear() bool {
	return n.MaxMemory >= n.Capacity.Machine.MaxMemory && n.Trend.Shard != nil && (n.DaysUntilFull == nil || *n.DaysUntilFull > daysInAYear)
}

// Growth compares a night with an earlier one.
type Growth struct {
	Since    summary.Time   `json:"since"`
	Before   summary.Tally  `json:"before"`
	After    summary.Tally  `json:"after"`
	Patterns []FamilyGrowth `json:"patterns"` // those that changed most, the largest growth first
}

// FamilyGrowth is one family's part in a [Growth].
type FamilyGrowth struct {
	Pattern keyname.Text  `json:"pattern"`
	Before  summary.Tally `json:"before"`
	After   summary.Tally `json:"after"`
}

// Bytes returns the memory that the family gained.
func (f FamilyGrowth) Bytes() int64 { return f.After.Memory - f.Before.Memory }

// growthSince leaves out a family whose change is within the error of its figures.
func (w *watch) growthSince(then *snapshot, before *families) *Growth {
	if then.Shapes == nil {
		return nil
	}
	var rows []FamilyGrowth
	add := func(name string, was, is *counts, slack int64) {
		row := FamilyGrowth{keyname.Text(name), summary.Tally{Keys: was.Keys, Memory: was.Memory}, summary.Tally{Keys: is.Keys, Memory: is.Memory}}
		if max(row.Bytes(), -row.Bytes()) > slack {
			rows = append(rows, row)
		}
	}
	left := make(map[string]int, len(before.Rows))
	for i := range before.Rows {
		left[before.Rows[i].Pattern] = i
	}
	for _, g := range w.families {
		if i, found := left[g.Name]; found {
			add(g.Name, &before.Rows[i].Stats, &g.now, max(before.Rows[i].Missed, g.slack))
			delete(left, g.Name)
		} else {
			add(g.Name, &counts{}, &g.now, mostIfUnlisted(g.Name, before))
		}
	}
	for _, i := range slices.Sorted(maps.Values(left)) {
		add(before.Rows[i].Pattern, &before.Rows[i].Stats, &counts{}, w.report.Families.Other.Memory)
	}
	rows, _ = growth.Largest(rows, aggregate.MinKept)
	return &Growth{then.At, summary.Tally{Keys: then.Totals.Keys, Memory: then.Totals.Memory}, w.report.Summary.Tally(), growth.Sorted(rows)}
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
	missing := slices.ContainsFunc(tonight.Losses, func(l loss) bool { return l.Type == allDumps })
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
		totals := &analyze.Summary{Sources: night.Sources, Totals: night.Totals, Encodings: night.Encodings}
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
