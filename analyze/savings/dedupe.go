package savings

import (
	"fmt"

	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/content"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/parser"
)

const (
	referenceBytes = 16
	shortestShared = 32 // a shorter value takes no more room than a reference
)

var dedupe = measure{name: "dedupe", effort: Code, leastOfSubject: 0.2, forSubject: dedupeSteps}

func dedupeSteps(p *pricer, s *subject) []*proposal {
	// The application chooses what it puts in a framework's cache, and under which key.
	if !s.ownsValues() && s.about.Role != content.Cache {
		return nil
	}
	keys := where(s.keys, func(k *key) bool { return k.Type == parser.TypeString && k.later[sameValue].tokenCount != nil })
	if bytesOf(where(keys, p.hasLaterCopy)) < p.least {
		return nil
	}
	keys = where(keys, func(k *key) bool { return !k.isNative() })
	step := &proposal{keys: keys, apply: func(_ *key, c *change) { c.dedupe = true }}
	step.Title, step.Keys = "Store equal values once in", arith.Round(countOf(keys))
	step.DistinctValues = max(arith.Round(countOf(where(keys, func(k *key) bool { return !p.hasLaterCopy(k) }))), 1)
	step.How = fmt.Sprintf("Store each distinct value under a key named by its %d-byte hash, and put only that hash in each key.", referenceBytes)
	if s.about.Framework != "" {
		step.How += " If the value does not depend on a part of the cache key, leaving that part out is simpler and frees more."
	}
	if len(keys) == int(step.Keys) { // a sample says little of how few there are
		step.How = fmt.Sprintf("%s hold %s. %s", units.Of(step.Keys, "key"), units.Of(step.DistinctValues, "distinct value"), step.How)
	} else {
		step.DistinctValues = 0
	}
	step.Cost = "A read takes two lookups, a value cannot be changed in place, and a shared value must be neither evicted nor deleted while a key refers to it. " +
		"Nothing removes it with its last key, so the application has to."
	return []*proposal{step}
}

// hasLaterCopy reports whether a later key of the family has the same value.
func (p *pricer) hasLaterCopy(k *key) bool {
	const many = 32 // copies, of which some are surely in the family
	later := k.later[sameValue]
	if later.tokenCount == nil {
		return false
	}
	return k.copiedInLaterShard || later.count() >= many || later.count() > 0 && p.families.OfName(later.lastName) == k.family.pattern
}
