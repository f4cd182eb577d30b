package savings

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/owner"
	"github.com/rdblens/rdblens/internal/redact"
	"github.com/rdblens/rdblens/keyname"
)

// An OwnerShare is what a step frees of one owner's keys.
type OwnerShare struct {
	Owner keyname.Text `json:"owner"`
	Bytes int64        `json:"bytes"`
}

// An OwnerRow is one owner's part of a plan. The rows add up to the plan's restore and, but for rounding, to its totals.
type OwnerRow struct {
	Owner keyname.Text `json:"owner"`
	summary.OwnerSums
	Total              int64 `json:"total"`
	TotalWithDeletions int64 `json:"total_with_deletions"`
}

// ownerShares splits what steps free among the owners of the sampled keys. A nil one does nothing.
type ownerShares struct {
	*pricer
	rows  []OwnerRow
	rowOf map[*key]int
}

func newOwnerShares(p *pricer) *ownerShares {
	o := p.Owners
	if o == nil {
		return nil
	}
	s, byName := &ownerShares{pricer: p, rowOf: map[*key]int{}}, map[string]int{}
	for i, row := range o.Rows {
		if byName[string(row.Name)] = i; row.FromNames && p.redactor != nil {
			row.Name = keyname.Bytes(redact.Owner(i))
		}
		s.rows = append(s.rows, OwnerRow{Owner: keyname.Text(row.Name), OwnerSums: row.OwnerSums})
	}
	other, assigner := len(s.rows), owner.NewAssigner(p.Settings.Owners)
	s.rows, byName[summary.Unowned] = append(s.rows, OwnerRow{Owner: summary.OtherRow, OwnerSums: o.Other}, OwnerRow{Owner: summary.Unowned, OwnerSums: o.Unowned}), other+1
	for _, k := range p.keys {
		s.rowOf[k] = other
		if row, listed := byName[string(assigner.Owner(k.Name))]; listed {
			s.rowOf[k] = row
		}
	}
	return s
}

// split divides bytes among rows, by what a step would now free of each one's keys.
func (s *ownerShares) split(step *proposal, bytes float64) map[int]int64 {
	const entryBytes = 8 // the least that a key takes in the key tables
	weights, all := map[int]float64{}, 0.0
	for _, k := range step.keys {
		c := k.taken
		step.apply(k, &c)
		after := s.outcome(k, &c)
		weight := max(k.weight*(k.now.bytes-after.bytes)+k.count*(k.now.keys-after.keys)*entryBytes, 0)
		weights[s.rowOf[k]] += weight
		all += weight
	}
	shares := map[int]int64{}
	for row, weight := range weights {
		if weight > 0 {
			shares[row] = arith.Round(bytes * weight / all)
		}
	}
	return shares
}

// describe names the owners that gain most from a step alone. Call it before any step is taken.
func (s *ownerShares) describe(step *proposal) {
	if s == nil || step.apply == nil {
		return
	}
	shares := s.split(step, float64(step.Bytes))
	rows := slices.SortedFunc(maps.Keys(shares), func(a, b int) int { return cmp.Or(cmp.Compare(shares[b], shares[a]), a-b) })
	for _, row := range lists.Head(rows, mostNamed) {
		step.Owners = append(step.Owners, OwnerShare{s.rows[row].Owner, shares[row]})
	}
}

// credit adds the bytes that a step frees to its owners' totals. Call it just before the step is taken.
func (s *ownerShares) credit(step *proposal, bytes float64) {
	if s == nil {
		return
	}
	for row, share := range s.split(step, bytes) {
		if s.rows[row].TotalWithDeletions += share; !step.DeletesData {
			s.rows[row].Total += share
		}
	}
}

// sorted returns the owners that have any memory, those with the most to free first.
func (s *ownerShares) sorted() []OwnerRow {
	if s == nil {
		return nil
	}
	rows := slices.DeleteFunc(s.rows, func(row OwnerRow) bool { return row.OwnerSums == summary.OwnerSums{} })
	slices.SortStableFunc(rows, func(a, b OwnerRow) int { return cmp.Compare(b.TotalWithDeletions, a.TotalWithDeletions) })
	return rows
}
