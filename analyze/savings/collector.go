package savings

import (
	"math"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/heavy"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/parser"
)

// A collector adds the keys of one dump to a Planner's sample.
type collector struct {
	planner *Planner
	name    string
	scanner *scan.Scanner
	shard   *shard
	parts   []*part // guarded by the Planner's lock
}

func newCollector(p *Planner, name string, scanner *scan.Scanner, m *models) *collector {
	s := &shard{models: m, tokens: tokenCounts{}, databases: map[int32]*database{}, savedAt: scanner.Now()}
	return &collector{planner: p, name: name, scanner: scanner, shard: s}
}

// A part offers the keys of a batch that may enter the sample. Its threshold
// may be out of date, which only makes it offer more.
type part struct {
	threshold float32
	now       summary.Time
	cluster   bool
	reader    valueReader
	jobs      jobReader
	strata    [strata]int64 // over all its batches

	// Of the batch.
	keys    []summary.Key
	slots   []uint16
	live    entries
	tokens  []keyToken
	offered []offer
}

type keyToken struct {
	token      token
	key, which int32
}

type offer struct {
	position int32
	sampled  *key
}

func (c *collector) Part() scan.Part {
	p := &part{now: c.shard.savedAt, cluster: c.shard.config().Cluster}
	p.reader = valueReader{sizers: c.shard.newSizers(), model: c.shard.all[onLoaded], configured: c.shard.sizing.Config != nil}
	p.jobs.index = &c.planner.jobs
	c.planner.lock.Lock()
	defer c.planner.lock.Unlock()
	c.parts, p.threshold = append(c.parts, p), c.planner.sample.threshold
	return p
}

// WatchOnce implements [scan.Rereader].
func (p *part) WatchOnce(visitors []parser.Visitor, e *parser.Entry) []parser.Visitor {
	if p.jobs.begin(e.Key, e.Type) {
		visitors = append(visitors, &p.jobs)
	}
	return append(visitors, p.reader.watch(e)...)
}

func (p *part) Add(b *scan.Batch) {
	p.keys, p.live, p.tokens, p.offered = b.Keys, entries{}, p.tokens[:0], p.offered[:0]
	if p.cluster {
		p.slots, _ = b.Slots()
	}
	for i := range b.Keys {
		k := &b.Keys[i]
		p.strata[stratumOf(k)] += k.Memory
		if priority := priorityOf(k); priority < p.threshold {
			p.offer(b, i, priority)
		}
		if k.ExpiredAt(p.now) {
			continue
		}
		p.live.keys++
		p.live.withTTL += int64(arith.OneIf(k.HasExpiry))
		if k.Type == parser.TypeString {
			p.addTokens(b, i)
		} else if p.jobs.begin(k.Name, k.Type) {
			if r, _, ok := b.Reread(i); ok {
				_ = r.ReadValue(&p.jobs) // damage inside a block, which sizing does not see, just ends the list
			}
		}
	}
}

func (p *part) offer(b *scan.Batch, i int, priority float32) {
	k := &key{Key: b.Keys[i], nameLen: len(b.Keys[i].Name), priority: priority, stratum: int32(stratumOf(&b.Keys[i]))}
	p.reader.read(b, i)
	p.reader.finish(k)
	k.Name, k.Extra = append([]byte(nil), lists.Head(k.Name, longestName)...), nil
	p.offered = append(p.offered, offer{int32(i), k})
}

func (p *part) addTokens(b *scan.Batch, i int) {
	k := &b.Keys[i]
	add := func(which int, hash uint64) {
		p.tokens = append(p.tokens, keyToken{token(heavy.Mix(hash, uint64(k.DB))), int32(i), int32(which)})
	}
	if k.Elements >= shortestShared {
		add(sameValue, p.reader.hash(b, i))
	}
	if fitsBucket(k) {
		if id, ok := numericID(k.Name); ok {
			rest := heavy.Mix(heavy.Hash(k.Name[:id.start]), heavy.Hash(k.Name[id.end:]))
			for which, size := range bucketSizes {
				add(sameBucket+which, heavy.Mix(rest+uint64(size), uint64(id.number/size)))
			}
		}
	}
}

func (c *collector) Merge(from scan.Part) {
	p, s, sample := from.(*part), c.shard, &c.planner.sample
	c.planner.lock.Lock()
	defer c.planner.lock.Unlock()
	db := s.database(p.keys[0].DB)
	db.keys, db.withTTL = db.keys+p.live.keys, db.withTTL+p.live.withTTL
	for i := 0; db.slots != nil && i < len(p.keys); i++ {
		if k, slot := &p.keys[i], &db.slots[p.slots[i]]; !k.ExpiredAt(p.now) {
			slot.keys, slot.withTTL = slot.keys+1, slot.withTTL+int64(arith.OneIf(k.HasExpiry))
		}
	}
	tokens := p.tokens
	countUpTo := func(last int32, sampled *key) {
		for ; len(tokens) > 0 && tokens[0].key <= last; tokens = tokens[1:] {
			t := &tokens[0]
			s.tokens.count(t.token, int(t.which), p.keys[t.key].Name)
			if t.key == last && sampled != nil {
				sampled.later[t.which] = s.tokens.follow(t.token)
			}
		}
	}
	for _, o := range p.offered {
		if o.sampled.priority < sample.threshold {
			o.sampled.shard = s
			countUpTo(o.position, o.sampled)
			sample.add(o.sampled)
		}
	}
	countUpTo(math.MaxInt32, nil)
	clear(p.offered)
	p.threshold = sample.threshold
}

func (c *collector) Finish(sum *analyze.Summary) {
	s := c.shard
	if s.all[onLoaded].IndexesNames() {
		s.nameIndex = sum.Restore.Parts.SlotTables
	}
	if s.info.Cluster || sum.Slots.AreOfOneNode() {
		s.ownSlots = sum.Slots.Covered()
	}
	c.planner.lock.Lock()
	defer c.planner.lock.Unlock()
	for _, p := range c.parts {
		for i, bytes := range p.strata {
			s.strata[i] += bytes
		}
	}
	for _, db := range s.databases {
		db.groupSlots()
	}
	for _, release := range s.upgrades {
		loads, _ := memory.Verdict(c.scanner.Info(), s.options(release))
		s.loadsOn = append(s.loadsOn, loads)
	}
	s.tokens = nil
	name := c.scanner.Describe(c.name, nil).Name
	c.planner.shards[name] = append(c.planner.shards[name], s)
}
