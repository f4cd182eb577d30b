package view

import "github.com/rdblens/rdblens/analyze/capacity"

// UseOf returns the words that go before the bytes used of a configured limit.
func UseOf(limit *capacity.ConfiguredLimit) string {
	if limit.Live {
		return "The live server took"
	}
	return "The restore takes"
}
