// Package export writes chosen keys with their values: as JSON Lines, as
// commands, as a smaller dump, or split into shards.
//
// Its output gets loaded into live servers, so every error comes before the
// first byte. The inputs are read three times:
//
//  1. choose: verify each dump to its end, and note the byte ranges of the keys wanted.
//  2. check: expand those keys, refuse what the format cannot carry, and learn
//     what a writer must know ahead of a value.
//  3. write.
//
// [Prepare] makes the first two passes and returns a [Plan] for the third.
package export

// Passes is the number of times that an input is read.
const Passes = 3
