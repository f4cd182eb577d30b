// Package aggregate holds what is known of a snapshot once its dumps are gone: the
// [Summary], how the summaries of shards add up in a [Merger], and the form in which a report saves one.
package aggregate
