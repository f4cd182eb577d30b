package summary

// FarApart reports whether what MEMORY USAGE says and what is really allocated
// differ so much that either alone would mislead.
func FarApart(memory, allocated int64) bool {
	const least = 1 << 10
	gap := max(memory, allocated) - min(memory, allocated)
	return gap >= least && gap >= min(memory, allocated)/2
}
