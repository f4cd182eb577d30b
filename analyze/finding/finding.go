// Package finding holds what a report says is wrong with a snapshot, and what to do about it.
package finding

import (
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/keyname"
)

// The severities of a finding.
const (
	Notice  = "notice"
	Warning = "warning"
)

// A Finding is one thing that is wrong, with its evidence and remedy. Names in
// its sentences are already escaped for a terminal.
type Finding struct {
	Rule          string       `json:"rule"`
	Severity      string       `json:"severity"`
	Subject       keyname.Text `json:"subject"` // a key, pattern, slot or source
	Message       string       `json:"message"`
	Advice        string       `json:"advice"`
	Command       string       `json:"command,omitempty"` // a next step, safe to paste into a shell
	summary.Tally              // of the keys concerned
	// Stake ranks findings: the bytes concerned, times their hits if they are hot.
	Stake int64 `json:"stake"`
	// CoveredBy names another rule whose finding says this too, about the same keys.
	CoveredBy string `json:"covered_by,omitempty"`
	// Parts are the largest of the like findings that this one sums, if it does.
	Parts []Finding `json:"parts,omitempty"`
}

// A SpikeRow is the keys of one family that expire in a second in which unusually much does.
type SpikeRow struct {
	Second  int64        `json:"second"` // Unix time
	Pattern keyname.Text `json:"pattern"`
	summary.Tally
	AtLeast bool `json:"at_least,omitempty"`
}
