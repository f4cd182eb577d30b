// Package parser reads Redis and Valkey RDB dumps as a stream, in constant
// memory and with no allocation per key.
//
// [Reader.Next] returns each key with its type, deadline, length and size in
// the file. It measures a value without building it: strings are skipped, and
// compressed blocks are expanded only as far as their header.
//
// To see inside a value, call [Reader.NextKey] and then [Reader.ReadValue]
// with a [Visitor], which chooses for each value between lengths alone and the
// elements themselves.
//
// Only io.EOF means that the dump was read to its end and that its checksum,
// if it has one, matched. Any other error is an [*Error]. The checksum comes
// last, so keys returned before an error may themselves be damaged.
//
// A [CommandReader] reads the commands of an append-only file.
//
// Neither reader is safe for concurrent use.
package parser
