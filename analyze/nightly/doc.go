// Package nightly holds one night's backup against the nights before it.
//
// A [History] keeps a little of each earlier night. [History.Add] judges a
// summary and returns a [Night]: its alarms, and all that the nightly page shows.
//
// Each family, tenant and total has a level, which says what is usual for it (level.go). A watch holds
// tonight's figures against those (watch*.go), and keeps a loss open until it is mended or accepted.
//
// Keys without a TTL are called lasting. Work in hand is queues, jobs and locks, which are deleted when done.
//
// What is known after a snapshot follows from that snapshot and the one saved
// before it. So judging a backup again, or an older one, changes no later verdict.
package nightly
