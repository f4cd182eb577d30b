package aggregate

import (
	"math"

	"github.com/rdblens/rdblens/analyze/summary"
)

const (
	lfuStart         = 5 // the counter of a new key
	defaultLogFactor = 10
)

// LFULogFactor returns the lfu-log-factor of the configuration, or the server's default.
func LFULogFactor(s *summary.Settings) int64 {
	if config := s.Sizing.Config; config != nil {
		return min(config.LFULogFactor, math.MaxInt32)
	}
	return defaultLogFactor
}

// EstimateHits returns the hits that it takes on average to reach an LFU
// counter. A hit raises it with probability 1/(factor*m + 1), where m is how
// far it already is above its start.
func EstimateHits(counter int, factor int64) int32 {
	m := int64(max(counter-lfuStart, 0))
	return int32(min(m+factor*m*(m-1)/2, math.MaxInt32))
}
