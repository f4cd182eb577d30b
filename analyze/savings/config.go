package savings

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/redisconf"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

var config = measure{
	name: "config", effort: Setting,
	forServer: func(p *pricer) (steps []*proposal) {
		for i := range sweeps {
			steps = append(steps, sweeps[i].best(p)...)
		}
		return append(steps, compressLists(p)...)
	},
}

// A sweep tries higher limits on one packed encoding.
type sweep struct {
	limit       redisconf.Limit // on entries
	mostEntries int64
	noun, cost  string
}

const scanCost = "Commands on a packed key scan it, so they take longer the larger it is: up to %s entries here. Watch the latency of hot keys."

var sweeps = []sweep{
	{redisconf.HashEntries, 1024, "hashes", scanCost},
	{redisconf.ZSetEntries, 1024, "sorted sets", scanCost},
	{redisconf.SetEntries, 512, "sets", scanCost}, // past that, a load goes by the limit on intsets
	{redisconf.IntsetEntries, 8192, "sets of integers", "Adding or removing a member moves the ones after it: up to %s here."},
}

const (
	longestPacked = 1024      // element
	largestPacked = 256 << 10 // value, which each write may copy
	// nearlyBest is the share of the best saving at which higher limits no longer pay for slower commands.
	nearlyBest = 0.95
)

// doublings returns a limit, and then the powers of two above it.
func doublings(from, most int64) []int64 {
	values := []int64{from}
	for value := int64(64); value <= most; value *= 2 {
		if value > from {
			values = append(values, value)
		}
	}
	return values
}

func (s *sweep) best(p *pricer) []*proposal {
	tables := where(p.keys, func(k *key) bool {
		return k.packing != nil && k.packing.Limit == s.limit && !memory.Packs(k.packing, &p.limits)
	})
	type trial struct {
		limits redisconf.Limits
		saving float64
	}
	var trials []trial
	var best float64
	onLength, lengths := s.limit.OnLength(), []int64{0}
	if onLength != redisconf.NoLimit {
		lengths = doublings(p.limits[onLength], longestPacked)
	}
	// Entries are outermost, since more of them slow every command, and longer ones hardly do.
	for _, entries := range doublings(p.limits[s.limit], s.mostEntries) {
		for _, length := range lengths {
			t, tooLarge := trial{limits: p.limits}, false
			t.limits[s.limit], t.limits[onLength] = entries, length
			for _, k := range tables {
				if memory.Packs(k.packing, &t.limits) {
					t.saving += k.weight * float64(k.packing.AllocatedSaving)
					tooLarge = tooLarge || k.loaded-k.packing.AllocatedSaving > largestPacked
				}
			}
			if !tooLarge {
				trials, best = append(trials, t), max(best, t.saving)
			}
		}
	}
	if best == 0 {
		return nil
	}
	limits := trials[slices.IndexFunc(trials, func(t trial) bool { return t.saving >= nearlyBest*best })].limits
	settings := map[string]int64{}
	for limit, value := range limits {
		if value != p.limits[limit] {
			settings[memory.Directive(redisconf.Limit(limit), p.shards[0].release)] = value
		}
	}
	packed := where(tables, func(k *key) bool { return memory.Packs(k.packing, &limits) })
	var mostEntries int64
	for _, k := range packed {
		mostEntries = max(mostEntries, k.Elements)
	}
	step := settingStep("This packs more "+s.noun+".", settings, fmt.Sprintf(s.cost, units.Count(mostEntries)))
	step.Families = p.heaviest(packed, func(k *key) int64 { return k.packing.AllocatedSaving })
	return []*proposal{{Step: step, keys: tables, apply: func(_ *key, c *change) { c.limits = &limits }}}
}

func compressLists(p *pricer) []*proposal {
	saving := func(k *key) int64 { return k.loaded - k.sizes[onCompressedLists] }
	lists := where(p.keys, func(k *key) bool { return k.Type == parser.TypeList && saving(k) > 0 })
	step := settingStep("This compresses all but the ends of long lists.", map[string]int64{"list-compress-depth": 1},
		"Reading or changing the middle of a list has to expand it first. Pushes and pops at its ends do not.")
	step.Families = p.heaviest(lists, saving)
	s := &proposal{Step: step, keys: lists, apply: func(_ *key, c *change) { c.compressList = true }}
	// A dump does not say whether lists are compressed already, but used-mem does.
	if used := float64(p.UsedMemory()); used > 0 && !p.Settings.Sizing.NamesServer() && used < float64(p.Restore.Bytes)-p.price(s).bytes/2 {
		return nil
	}
	return []*proposal{s}
}

func settingStep(effect string, settings map[string]int64, cost string) Step {
	var lines []string
	for _, directive := range slices.Sorted(maps.Keys(settings)) {
		lines = append(lines, fmt.Sprint(directive, " ", settings[directive]))
	}
	return Step{
		Title: "Set", Subject: keyname.Text(strings.Join(lines, ", ")), Settings: settings, Cost: cost,
		How: fmt.Sprintf("%s Put %s in the configuration of the server and its replicas, and restart: existing keys change only as they are loaded.",
			effect, strings.Join(lines, " and ")),
	}
}
