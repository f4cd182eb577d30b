// Package memory says what a key costs on each release of Redis and Valkey.
//
// Every key has two sizes: what MEMORY USAGE reports, and what the allocator
// really hands out. Only the second adds up to used_memory. Both are worked out
// from the servers' structs and jemalloc's size classes on a 64-bit build. Where
// a server rolls dice (skiplist levels, hash collisions) the size is the expected
// value.
//
// A [Model] is one release under one configuration. A [Sizer] applies it to keys
// as a parser reads them, and a [Keyspace] adds the tables that hold the keys.
// A [Builder] sizes a key that is in no dump.
// Each formula is written once; releases.go lists how the releases differ.
package memory
