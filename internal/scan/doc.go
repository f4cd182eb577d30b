// Package scan joins the parser, the memory model and the filters. A [Scanner]
// gives a dump's keys one at a time, or has all cores hand them in batches to
// some [Collector]s.
package scan
