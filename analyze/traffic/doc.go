// Package traffic finds the hot keys in a capture of MONITOR output or in an
// append-only file, and joins them with their sizes in a dump. Of an append-only
// file, it also lists the commands that destroyed data.
//
// Give a [Counter] the capture with [Counter.Read] or [Counter.ReadLog], then each key of the dumps, if
// there are any, with [Counter.Join], and ask for its [Counter.Result]. Memory is
// bounded whatever the length of the capture or of its lines, and the result
// states how far off that leaves its counts.
//
// Of a command's arguments, only key names ever reach a result or an error.
package traffic
