// Package collect reduces batches of keys to a summary, with one collector for each part.
package collect
