package savings

import (
	"cmp"
	"slices"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/redisconf"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/internal/pattern"
	"github.com/rdblens/rdblens/internal/redact"
	"github.com/rdblens/rdblens/keyname"
)

// A pricer holds what the measures work from.
type pricer struct {
	*analyze.Summary
	families *pattern.Families[aggregate.FamilyStats]
	shards   []*shard
	keys     []*key // that a load keeps, by priority
	subjects []*subject
	jobs     *jobIndex
	limits   redisconf.Limits // as given, or else as the dumps prove
	least    float64          // the bytes that a step must free
	redactor *redact.Redactor // or nil
	notes    []string

	nameNodeBytes float64 // of each key in an index of names, beside the name

	sizers  map[sizerKey]*memory.Sizer
	entries map[*database]*outcome // what the steps taken have added to each
}

type sizerKey struct {
	*models
	limits redisconf.Limits
}

// leastShare is the part of memory under which a step is not worth a row.
const leastShare = 0.005

func newPricer(planner *Planner, sum *analyze.Summary, shards []*shard) *pricer {
	p := &pricer{
		Summary: sum, families: sum.Families(), shards: shards, jobs: &planner.jobs, limits: sum.Settings.Sizing.Config.Limits(),
		sizers: map[sizerKey]*memory.Sizer{}, entries: map[*database]*outcome{},
	}
	for limit, value := range sum.Restore.AssumedLimits {
		p.limits[limit] = value
	}
	used := sum.Restore.Bytes
	for i, s := range shards {
		s.position, used = i+1, used+sum.Sources[i].Model.EmptyServer
	}
	p.least = leastShare * float64(used)

	planner.sample.trim()
	p.keys = slices.DeleteFunc(slices.Clone(planner.sample.keys), func(k *key) bool { return k.shard.position == 0 })
	slices.SortFunc(p.keys, func(a, b *key) int {
		if a.priority != b.priority {
			return cmp.Compare(a.priority, b.priority)
		}
		return cmp.Or(cmp.Compare(a.shard.position, b.shard.position), aggregate.CompareNames(&a.Key, &b.Key))
	})
	for _, k := range p.keys {
		k.pricing = new(pricing)
		k.loaded = p.sizeOn(k, onLoaded)
	}
	families := familiesOf(p.keys, p.families, sum.Describer().Of)
	weigh(&planner.sample, shards, families)

	expired := func(k *key) bool { return k.ExpiredAt(k.shard.savedAt) }
	p.keys = slices.DeleteFunc(p.keys, expired)
	for _, f := range families {
		f.keys = slices.DeleteFunc(f.keys, expired)
		markCopiesAcrossShards(f)
	}
	p.fitNameNodes()
	for _, k := range p.keys {
		k.now = p.outcome(k, &k.taken)
	}
	p.subjects = slices.DeleteFunc(subjectsOf(families, aggregate.SeparatorsOf(&sum.Settings), float64(sum.Restore.Bytes)),
		func(s *subject) bool { return s.bytes < p.least/2 }) // half, since its entries in the key tables may be the other half
	return p
}

func (p *pricer) sizerUnder(m *models, limits *redisconf.Limits) *memory.Sizer {
	id := sizerKey{m, *limits}
	if p.sizers[id] == nil {
		config := m.config()
		for limit, value := range limits {
			*config.Field(redisconf.Limit(limit)) = value
		}
		p.sizers[id] = memory.NewSizer(m.configured(config))
	}
	return p.sizers[id]
}

// A price is what a step frees on top of those that have been taken.
type price struct {
	bytes   float64
	keys    float64 // that it changes
	entries map[*database]*outcome
}

func (p *pricer) price(s *proposal) price { return p.try(s, false) }

// take makes a step's change for good, so that later steps are priced on what it leaves.
func (p *pricer) take(s *proposal) {
	for db, more := range p.try(s, true).entries {
		p.entries[db] = more
	}
}

func (p *pricer) try(s *proposal, keep bool) price {
	total := price{entries: map[*database]*outcome{}}
	var first []*key // of each database, in an order that does not vary
	for _, k := range s.keys {
		c := k.taken
		s.apply(k, &c)
		before, after := k.now, p.outcome(k, &c)
		if keep {
			k.taken, k.now = c, after
		}
		if after != before {
			total.keys += k.count
		}
		total.bytes += k.weight * (before.bytes - after.bytes)
		if after.keys == before.keys && after.withTTL == before.withTTL {
			continue
		}
		db := k.shard.database(k.DB)
		if total.entries[db] == nil {
			total.entries[db], first = new(*cmp.Or(p.entries[db], &outcome{})), append(first, k)
		}
		total.entries[db].keys += k.count * (after.keys - before.keys)
		total.entries[db].withTTL += k.count * (after.withTTL - before.withTTL)
	}
	for _, k := range first {
		db, model := k.shard.database(k.DB), k.shard.all[onLoaded]
		before, after := cmp.Or(p.entries[db], &outcome{}), total.entries[db]
		total.bytes += db.tables(model, before.keys, before.withTTL) - db.tables(model, after.keys, after.withTTL)
	}
	return total
}

// name returns a pattern as the plan may show it.
func (p *pricer) name(pattern string) keyname.Text {
	if p.redactor != nil {
		return keyname.Text(p.redactor.Family(pattern))
	}
	return keyname.Text(pattern)
}

// mostNamed is how many families a step about a setting names.
const mostNamed = 5

// heaviest returns the families to which keys give the most bytes.
func (p *pricer) heaviest(keys []*key, bytes func(*key) int64) (names []keyname.Text) {
	sums, all := map[*family]float64{}, 0.0
	var families []*family
	for _, k := range keys {
		if part := k.weight * float64(bytes(k)); part > 0 {
			if sums[k.family] == 0 {
				families = append(families, k.family)
			}
			sums[k.family], all = sums[k.family]+part, all+part
		}
	}
	slices.SortStableFunc(families, func(a, b *family) int { return cmp.Compare(sums[b], sums[a]) })
	for _, f := range families {
		if len(names) < mostNamed && sums[f] >= all/50 {
			names = append(names, p.name(f.pattern))
		}
	}
	return names
}
