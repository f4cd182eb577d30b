// Package summary holds the plain data that package analyze and those below it share: the
// [Settings] that shape a summary, and the keys, sums and rows that results are made of.
package summary
