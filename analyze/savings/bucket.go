package savings

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/rdblens/rdblens/analyze/redisconf"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/parser"
)

// bucketSizes are the ranges of ids that one hash may hold. The second is for ids with gaps.
var bucketSizes = [...]int64{100, 1000}

const (
	longestBucketed = 64  // value
	mostFields      = 128 // that every configuration packs, and that a command scans quickly
)

var bucket = measure{name: "bucket", effort: Code, leastOfSubject: 0.25, forSubject: bucketSteps}

// A bucketing is what keys cost as the fields of hashes.
type bucketing struct {
	size, hashes int64 // the latter only if ids are hashed
	fill         float64
	bytesPerKey  float64
}

func fitsBucket(k *summary.Key) bool {
	return k.Type == parser.TypeString && !k.HasExpiry && k.Elements <= longestBucketed
}

// An id is a number in a name.
type id struct {
	start, end int
	number     int64
}

// numericID finds the last number that stands alone in a name.
func numericID(name []byte) (found id, ok bool) {
	const mostDigits = 18
	isDigit := func(c byte) bool { return c-'0' <= 9 }
	isLetter := func(at int) bool { return uint(at) < uint(len(name)) && name[at]|0x20-'a' < 26 }
	for end := len(name); end > 0; end-- {
		start, number, unit := end, int64(0), int64(1)
		for ; start > 0 && isDigit(name[start-1]); start-- {
			number, unit = number+unit*int64(name[start-1]-'0'), 10*unit
		}
		if start < end && end-start <= mostDigits && !isLetter(start-1) && !isLetter(end) {
			return id{start, end, number}, true
		}
		end = start
	}
	return id{}, false
}

func bucketSteps(p *pricer, s *subject) []*proposal {
	if !s.ownsValues() {
		return nil
	}
	const nearlyAll = 0.9 // or readers could not know where to look
	keys := where(s.keys, func(k *key) bool {
		return fitsBucket(&k.Key) && k.Elements <= p.limits[redisconf.HashValue] && !k.isNative()
	})
	if len(keys) == 0 || countOf(keys) < nearlyAll*countOf(s.keys) || p.limits[redisconf.HashEntries] < mostFields {
		return nil
	}
	step := &proposal{keys: keys}
	var b *bucketing
	if numbered := where(keys, func(k *key) bool { return k.later[sameBucket].tokenCount != nil }); countOf(numbered) >= nearlyAll*countOf(keys) {
		step.keys, b = numbered, p.divideIDs(numbered)
		step.How = fmt.Sprintf("Keep each value in field id %% %d of the hash for id / %[1]d, where id is the last number in the name.", b.size)
		if most := p.limits[redisconf.HashEntries]; b.size > most {
			step.How += fmt.Sprintf(" A hash of over %s fields is no longer packed, so first check that the gaps between ids will stay, and are not ids on other servers.", units.Count(most))
		}
	} else if b = p.hashIDs(s, keys); b != nil {
		step.How = fmt.Sprintf("Keep each value in one of %s, chosen by a checksum of its id, with the id as the field. Another number of hashes moves nearly every field, so allow for growth now.",
			units.Of(b.hashes, "hash"))
	} else {
		return nil
	}
	step.Title, step.BucketSize, step.Buckets = "Use small hashes for", b.size, b.hashes
	step.How += " Give the hashes a prefix that no key has. GET, SET, INCRBY and DEL become HGET, HSET, HINCRBY and HDEL."
	step.Cost = "A value can no longer have a TTL of its own, eviction takes a whole hash at a time, and MGET and SCAN no longer find them."
	step.apply = func(_ *key, c *change) { c.bucket = b }
	return []*proposal{step}
}

// divideIDs returns the best way to put ranges of ids together.
func (p *pricer) divideIDs(keys []*key) (best *bucketing) {
	for which, size := range bucketSizes {
		var all, lasts, later, scattered float64
		var fullest int64
		for _, k := range keys {
			scale := k.idsPerLocalID()
			after := scale * float64(k.later[sameBucket+which].count())
			all, lasts, later = all+k.count, lasts+k.count*float64(arith.OneIf(after == 0)), later+k.count*after
			fullest, scattered = max(fullest, int64(after)+1), scattered+k.count*scale
		}
		// Each hash has one last key, so all/lasts is the mean number of fields. Where the sample has few last keys,
		// it is surer that a key has half of its hash's other fields after it, on average.
		b := &bucketing{size: size, fill: min(2*later/all+1, float64(size))}
		if b.fill > 0.95*float64(size) {
			b.fill = float64(size)
		} else if lasts > 0 {
			b.fill = min(b.fill, 1+(all/lasts-1)*scattered/all)
		}
		b.measure(p, keys, b.fill*(1-b.fill/float64(size)), func(k *key) (int, parser.Text) {
			id, _ := numericID(k.Name)
			return k.nameLen - (id.end - id.start) + len(strconv.FormatInt(id.number/size, 10)), integerText(id.number % size)
		})
		if best == nil || fullest <= p.limits[redisconf.HashEntries]/2 && b.fill <= mostFields && b.bytesPerKey < 0.7*best.bytesPerKey {
			best = b
		}
	}
	return best
}

// hashIDs spreads keys whose ids are no numbers over as many hashes as they fill, if those can stay packed.
func (p *pricer) hashIDs(s *subject, keys []*key) *bucketing {
	first, last := strings.IndexByte(s.pattern, '*'), strings.LastIndexByte(s.pattern, '*')
	fixed := first + len(s.pattern) - last - 1
	for _, k := range keys {
		if first < 0 || k.nameLen <= fixed || int64(k.nameLen-fixed) > p.limits[redisconf.HashValue] {
			return nil
		}
	}
	b := &bucketing{size: bucketSizes[0], hashes: int64(math.Ceil(countOf(keys) / float64(bucketSizes[0])))}
	b.fill = countOf(keys) / float64(b.hashes)
	b.measure(p, keys, b.fill, func(k *key) (int, parser.Text) {
		return fixed + len(strconv.FormatInt(b.hashes, 10)), parser.Text{Len: int64(k.nameLen - fixed)}
	})
	return b
}

func integerText(n int64) parser.Text {
	return parser.Text{Len: int64(len(strconv.FormatInt(n, 10))), IsInt: true, Int: n}
}

// measure builds hashes of the keys, whose numbers of fields vary as real ones would, since the allocator rounds each.
func (b *bucketing) measure(p *pricer, keys []*key, variance float64, place func(*key) (nameLen int, field parser.Text)) {
	const hashes = 100
	deviations := [...]float64{-1.64, -1.04, -0.67, -0.39, -0.13, 0.13, 0.39, 0.67, 1.04, 1.64}
	sizer := p.sizerUnder(keys[0].shard.models, &p.limits)
	var bytes, fields int64
	var size memory.Size
	for i := range hashes {
		nameLen, _ := place(keys[i%len(keys)])
		e := keys[0].entry(nameLen)
		e.Type, e.Layout = parser.TypeHash, parser.LayoutHashTable
		e.Elements = max(int64(b.fill+deviations[i%len(deviations)]*math.Sqrt(variance)+(float64(i)+0.5)/hashes), 1)
		visitor := sizer.Begin(&e)
		visitor.Table(e.Elements)
		for range e.Elements {
			k := keys[fields%int64(len(keys))]
			element := parser.Element{Value: parser.Text{Len: k.Elements, IsInt: k.Encoding == summary.EncodingInt, Int: k.number}}
			_, element.Name = place(k)
			visitor.Element(&element)
			fields++
		}
		sizer.Finish(&e, &size)
		bytes += size.Allocated
	}
	b.bytesPerKey = float64(bytes) / float64(fields)
}
