// Package diff says what changed between two snapshots.
package diff
