// Package rules says what is wrong with a snapshot, and what to do about it.
package rules
