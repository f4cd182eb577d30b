// Package trend follows a server or cluster over many nights, and says when its memory runs out.
//
// Add summaries to a [History], in any order, and ask it for a [Trend]. It groups the dumps into
// nights (nights.go), follows each shard through them (shards.go), fits a line to each shard's recent
// growth (line.go, regression.go), and reports the one that fills first (forecast.go).
package trend
