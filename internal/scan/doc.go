// Package scan joins the parser, the memory model and the filters, and hands a dump's keys on in batches.
package scan
