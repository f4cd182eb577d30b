package cli

import (
	"testing"
	"time"
)

// SetClock stops the clock at a Unix time for the rest of a test.
func SetClock(t *testing.T, now int64) {
	clock = func() time.Time { return time.Unix(now, 0) }
	t.Cleanup(func() { clock = time.Now })
}
