// Package analyze turns the keys of a dump into answers. A report takes three calls:
//
//	sum, err := analyze.Summarize(dump, analyze.DefaultSettings(), analyze.Options{Name: "dump.rdb"})
//	report, err := analyze.NewReport(sum, 10)
//	err = output.Write(os.Stdout, "text", report, output.Style{})
//
// [Summarize] reduces a dump to a [Summary], in one pass and bounded memory.
// [NewReport] ranks and trims that, and derives its findings. Formatting is
// left to package output.
//
//   - To count only some keys, set the [Filter] in the [Settings].
//   - To add up the shards of a cluster, give their summaries to a [Merger].
//   - To open a report that was saved as JSON, call [ReadSaved].
//   - To hide key names, call [Redact] before [NewReport].
//   - To see every [Key] with its size, use a [Scanner].
//
// The packages below this one answer a further question each: check, diff,
// trend, capacity, savings, nightly, inspect and traffic.
//
// Results depend only on the dump and the Settings: never on the clock, the
// number of threads or the way the input was split into reads.
package analyze
