package aggregate

import "github.com/rdblens/rdblens/analyze/summary"

// addReleases adds up the rows of two summaries, unless one has keys that were not compared.
func addReleases(a, b *Summary) []summary.ReleaseRow {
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
