package summary

import (
	"cmp"
)

// A LoadVerdict says whether a server would load all the dumps of a snapshot.
type LoadVerdict struct {
	Loads  bool   `json:"loads"`
	Reason string `json:"load_reason,omitempty"`
}

// Add keeps the first refusal, or else the first condition.
func (v *LoadVerdict) Add(next LoadVerdict) {
	if v.Loads && !next.Loads {
		*v = next
	}
	v.Reason = cmp.Or(v.Reason, next.Reason)
}

// A ReleaseRow sums a snapshot as one release would hold it after loading.
type ReleaseRow struct {
	Target       string `json:"target"`
	RestoreBytes int64  `json:"restore_bytes"`
	Memory       int64  `json:"memory"`
	LoadVerdict
}

// addReleases adds up the rows of two summaries, unless one has keys that were not compared.
func addReleases(a, b *Summary) []ReleaseRow {
	switch {
	case a.Unread():
		return b.Releases
	case b.Unread():
		return a.Releases
	case len(a.Releases) != len(b.Releases):
		return nil
	}
	for i, row := range b.Releases {
		sum := &a.Releases[i]
		sum.RestoreBytes, sum.Memory = sum.RestoreBytes+row.RestoreBytes, sum.Memory+row.Memory
		sum.Add(row.LoadVerdict)
	}
	return a.Releases
}
