// Package signs holds the tests on a family that packages diff and nightly share.
package signs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
)

var workWords = strings.Fields(`queue queues job jobs task tasks lock locks pending processing inflight unacked retry retries
	outbox temp tmp bull bullmq rq celery sidekiq resque asynq dramatiq huey kombu`)

// NamesWork reports whether a family's name suggests work in hand, which is deleted when done.
func NamesWork(family string) bool {
	for word := range strings.FieldsFuncSeq(strings.ToLower(family), func(r rune) bool { return r < 'a' || r > 'z' }) {
		if slices.Contains(workWords, word) {
			return true
		}
	}
	return false
}

// LosingTTL returns a message if a family whose keys mostly expired has gained keys
// that do not, beyond what its growth explains. Otherwise it returns "".
func LosingTTL(family string, keysBefore, noTTLBefore, keysAfter, noTTLAfter int64) string {
	const fewestKeys, rise, riseFromNone = 10, 0.05, 0.01
	if keysBefore == 0 || 2*noTTLBefore > keysBefore || noTTLAfter-noTTLBefore < fewestKeys {
		return ""
	}
	was, is := float64(noTTLBefore)/float64(keysBefore), float64(noTTLAfter)/float64(keysAfter)
	if rose := is-was >= rise || was < riseFromNone && is-was >= riseFromNone; !rose {
		return ""
	}
	return fmt.Sprintf("%s has begun to lose its TTLs: %s of %s have none (%s), up from %s (%s)", keyname.Text(family), units.Count(noTTLAfter),
		units.Of(keysAfter, "key"), units.Percent(noTTLAfter, keysAfter), units.Count(noTTLBefore), units.Percent(noTTLBefore, keysBefore))
}
