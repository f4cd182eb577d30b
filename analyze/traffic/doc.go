// Package traffic finds the hot keys in a capture of MONITOR output, and joins
// them with their sizes in a dump.
//
// Give a [Counter] the capture with [Counter.Read], then each key of the dumps, if
// there are any, with [Counter.Join], and ask for its [Counter.Result]. Memory is
// bounded whatever the length of the capture or of its lines, and the result
// states how far off that leaves its counts.
//
// Of a command's arguments, only key names ever reach a result or an error.
package traffic

//go:generate go run ./gentable commands.txt
