package savings

import (
	"fmt"
	"slices"

	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/content"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
)

// coldAges are the seconds for which a key may have been idle to count as cold.
var coldAges = [...]int32{30 * units.Day, 7 * units.Day}

var cold = measure{name: "cold", effort: Command, deletesData: true, forSubject: coldSteps}

func coldSteps(p *pricer, s *subject) []*proposal {
	allowed, expiry := s.about.Allows(content.Expire)
	if !allowed || s.about.Framework == "" && !s.ownsNames() {
		return nil
	}
	for _, age := range coldAges {
		keys := where(s.keys, func(k *key) bool {
			sharesIdleTime := p.SharedIntegers && aggregate.IsSmallInteger(&k.Key)
			return k.Idle >= age && !sharesIdleTime && !k.isNative()
		})
		if bytesOf(keys) < p.least {
			continue
		}
		step := &proposal{keys: keys, apply: deleteKey}
		step.Title, step.MinIdle = fmt.Sprintf("Delete keys idle for %d days in", age/units.Day), int64(age)
		step.How = fmt.Sprintf("List the dump's keys with %s and %s %dd, since SCAN MATCH may take in other families. UNLINK each whose OBJECT IDLETIME is still %d or more. Give new keys a TTL.",
			wording.Say("Filter.Families"), wording.Say("Filter.MinIdle"), age/units.Day, age)
		if p.SharedIntegers && slices.ContainsFunc(s.keys, func(k *key) bool { return aggregate.IsSmallInteger(&k.Key) }) {
			step.How += " Keep those whose OBJECT REFCOUNT is over 1: they hold a small integer, and its idle time is not the key's own."
		}
		if expiry != "" && s.about.Framework != "" {
			step.How = fmt.Sprintf("%s In %s, %s.", step.How, s.about.Owner(), expiry)
		}
		step.Cost = "Those keys are lost. Safe if they are a cache, or stored elsewhere too. Idle times are this server's alone: reads on another replica or primary do not show."
		return []*proposal{step}
	}
	return nil
}
