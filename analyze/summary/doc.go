// Package summary holds what is known of a snapshot once its dumps are gone: the
// [Settings] that shaped it, the [Summary] itself, how the summaries of shards
// add up in a [Merger], and the form in which a report saves one.
package summary
