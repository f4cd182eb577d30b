package cli

import (
	"testing"
	"time"
)

// SetClock stops the clock at a Unix time for the rest of a test.
func SetClock(t *testing.T, now int64) {
	was := clock
	clock = func() time.Time { return time.Unix(now, 0) }
	t.Cleanup(func() { clock = was })
}
