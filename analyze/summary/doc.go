// Package summary holds the plain data that the packages above it share: the
// [Settings] that shape a summary, and the keys, sums and rows that results are made of.
package summary
