// Package analyze turns the keys of a dump into answers.
//
// A [Scanner] joins the parser, the memory model and the filters, and yields
// one [Key] at a time. [Summarize] reduces those keys, in one pass and bounded
// memory, to a [Summary]. Summaries of shards add up in a [Merger], and are the
// part of a saved report that is read back. [NewReport] ranks and trims a
// Summary and derives its findings. Formatting is left to package output.
//
// Results depend only on the dump and the [Settings]: never on the clock, the
// number of threads or the way the input was split into reads.
package analyze
