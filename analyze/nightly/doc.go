// Package nightly holds one night's backup against the nights before it.
//
// A [History] keeps a little of each earlier night. [History.Add] judges a
// summary and returns a [Night]: its alarms, and all that the nightly page shows.
//
// What is known after a snapshot follows from that snapshot and the one saved
// before it. So judging a backup again, or an older one, changes no later verdict.
package nightly
