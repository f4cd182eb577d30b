package savings

import (
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
)

// An exactTotal is a known sum, and the sampled keys that must add up to it.
type exactTotal struct {
	total int64
	keys  []*key
}

// fit scales what each key stands for beyond itself, so that a key which was sure to be sampled stays at 1.
func (t *exactTotal) fit(weight func(*key) *float64, figure func(*key) float64) {
	var own, beyond float64
	for _, k := range t.keys {
		own, beyond = own+figure(k), beyond+(*weight(k)-1)*figure(k)
	}
	if beyond > 0 {
		scale := max(float64(t.total)-own, 0) / beyond
		for _, k := range t.keys {
			*weight(k) = 1 + (*weight(k)-1)*scale
		}
	}
}

// weigh says how many keys each stands for. Its chance of being sampled gives a
// first figure, which is then scaled to the exact totals of strata and of families, in turn.
func weigh(s *sample, shards []*shard, families []*family) {
	const rounds = 4
	byStratum := make([]exactTotal, strata)
	for _, shard := range shards {
		for i, bytes := range shard.strata {
			byStratum[i].total += bytes
		}
	}
	var byMemory, byCount []exactTotal
	for _, f := range families {
		var byTTL [2][]*key
		for _, k := range f.keys {
			k.weight = 1 / s.chance(k)
			stratum, expires := &byStratum[k.stratum], arith.OneIf(k.HasExpiry)
			stratum.keys, byTTL[expires] = append(stratum.keys, k), append(byTTL[expires], k)
		}
		if f.exact {
			lasting := f.stats.WithoutTTL
			for expires, tally := range [2]summary.Tally{lasting, {Keys: f.stats.Keys - lasting.Keys, Memory: f.stats.Memory - lasting.Memory}} {
				byMemory, byCount = append(byMemory, exactTotal{tally.Memory, byTTL[expires]}), append(byCount, exactTotal{tally.Keys, byTTL[expires]})
			}
		}
	}
	for range rounds {
		for _, totals := range [][]exactTotal{byStratum, byMemory} {
			for i := range totals {
				totals[i].fit(func(k *key) *float64 { return &k.weight }, func(k *key) float64 { return float64(k.Memory) })
			}
		}
	}
	for _, f := range families {
		for _, k := range f.keys {
			k.count = k.weight
		}
	}
	for i := range byCount {
		byCount[i].fit(func(k *key) *float64 { return &k.count }, func(*key) float64 { return 1 })
	}
}

// sumOver estimates a figure's total over all the keys that some sampled ones stand for.
func sumOver(keys []*key, figure func(*key) int64) (sum float64) {
	for _, k := range keys {
		sum += k.weight * float64(figure(k))
	}
	return sum
}

func bytesOf(keys []*key) float64 { return sumOver(keys, func(k *key) int64 { return k.loaded }) }

func countOf(keys []*key) (count float64) {
	for _, k := range keys {
		count += k.count
	}
	return count
}

// where returns the keys that pass a test.
func where(keys []*key, passes func(*key) bool) []*key {
	return slices.DeleteFunc(slices.Clone(keys), func(k *key) bool { return !passes(k) })
}
