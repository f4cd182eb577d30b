// Package module decodes the values of well-known modules, and sizes them as
// the module would after loading them: JSON, Bloom and cuckoo filters, count-min
// sketches, top-k, t-digests, time series and vector sets. It also lists search indexes.
//
// Each type is one file and one row of a table. Values stream through in fixed memory.
package module
