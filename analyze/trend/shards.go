package trend

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/rdblens/rdblens/analyze/summary"
)

// A shard is one server, followed through the nights.
type shard struct {
	dumps       []*dump // oldest first
	first, last int     // the nights that it was seen on
	repeats     int     // how many later inputs hold its last dump again
	removed     bool    // its keys went to other shards
}

func (s *shard) latest() *dump { return s.dumps[len(s.dumps)-1] }

func (s *shard) add(d *dump, night int) {
	if s.last = night; len(s.dumps) > 0 && d.SavedAt <= s.latest().SavedAt {
		s.repeats++
		return
	}
	s.repeats = d.copies
	if len(s.dumps) > 0 { // some keep several copies of every dump
		s.repeats -= s.latest().copies
	}
	s.dumps = append(s.dumps, d)
}

// stuck reports whether the backups keep copying one old dump.
func (s *shard) stuck() bool { return s.repeats >= 2 }

// A mark is something that a dump may have in common with the last one of its server.
type mark struct {
	text   string
	number uint64
}

func (d *dump) contentMarks() []mark {
	marks := make([]mark, 0, len(d.Sample)+1)
	for _, hash := range d.Sample {
		marks = append(marks, mark{number: hash})
	}
	if d.ReplID != "" {
		marks = append(marks, mark{text: d.ReplID})
	}
	return marks
}

// nameMarks returns the words of the dump's path, each with its place from the end.
func (d *dump) nameMarks() (marks []mark) {
	words := strings.FieldsFunc(d.Name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i, word := range words {
		marks = append(marks, mark{word, uint64(len(words) - i)})
	}
	return marks
}

// followShards gives each dump to the shard whose keys it has, or else whose file name, or else whose size.
func followShards(nights []night) (shards []*shard) {
	for i, n := range nights {
		m := matching{night: i, dumps: n.dumps(), shards: slices.DeleteFunc(slices.Clone(shards), func(s *shard) bool { return s.removed })}
		if len(m.dumps) > 1 || len(m.shards) > 1 {
			m.byMarks((*dump).contentMarks)
			m.byMarks((*dump).nameMarks)
		}
		m.bySize()
		for _, d := range m.dumps {
			shards = append(shards, &shard{first: i})
			shards[len(shards)-1].add(d, i)
		}
		for _, s := range m.shards {
			// The others gain the keys of a shard that is removed, but not of one whose backup fails.
			if before := nights[s.last]; s.last == i-1 && !s.stuck() && !slices.ContainsFunc(n, (*input).damaged) {
				earlier := nights[max(s.last-drainNights, s.first)]
				s.removed = s.latest().Keys <= s.keysOn(earlier)/10 || keysOf(n)-keysOf(before) > -s.latest().Keys/2
			}
		}
	}
	return shards
}

// drainNights is how long moving the keys off a shard may take.
const drainNights = 7

func (s *shard) keysOn(n night) int64 {
	at, _ := slices.BinarySearchFunc(s.dumps, n.savedAt(), func(d *dump, at summary.Time) int { return cmp.Compare(d.SavedAt, at) })
	return s.dumps[min(at, len(s.dumps)-1)].Keys
}

func keysOf(n night) (keys int64) {
	for _, d := range n.dumps() {
		keys += d.Keys
	}
	return keys
}

// A matching holds the dumps of a night, and the shards, that are not yet paired.
type matching struct {
	night  int
	dumps  []*dump
	shards []*shard
}

type pair struct {
	dump  *dump
	shard *shard
	score float64
}

// take makes the pairs, best first.
func (m *matching) take(pairs []pair) {
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(b.score, a.score) })
	dumps, shards := map[*dump]bool{}, map[*shard]bool{}
	for _, p := range pairs {
		if !dumps[p.dump] && !shards[p.shard] {
			p.shard.add(p.dump, m.night)
			dumps[p.dump], shards[p.shard] = true, true
		}
	}
	m.dumps = slices.DeleteFunc(m.dumps, func(d *dump) bool { return dumps[d] })
	m.shards = slices.DeleteFunc(m.shards, func(s *shard) bool { return shards[s] })
}

// byMarks pairs by the marks that just one dump and one shard have.
func (m *matching) byMarks(marksOf func(*dump) []mark) {
	owners, holders := map[mark][]*shard{}, map[mark]int{}
	for _, s := range m.shards {
		for _, mark := range marksOf(s.latest()) {
			owners[mark] = append(owners[mark], s)
		}
	}
	for _, d := range m.dumps {
		for _, mark := range marksOf(d) {
			holders[mark]++
		}
	}
	var pairs []pair
	for _, d := range m.dumps {
		votes := map[*shard]float64{}
		for _, mark := range marksOf(d) {
			if len(owners[mark]) == 1 && holders[mark] == 1 {
				votes[owners[mark][0]]++
			}
		}
		for _, s := range m.shards {
			if votes[s] > 0 && s.mayHave(d) {
				pairs = append(pairs, pair{d, s, votes[s]})
			}
		}
	}
	m.take(pairs)
}

// bySize pairs by rank if the numbers agree, and else the nearest in size.
func (m *matching) bySize() {
	slices.SortStableFunc(m.dumps, func(a, b *dump) int { return cmp.Compare(a.RestoreBytes, b.RestoreBytes) })
	slices.SortStableFunc(m.shards, func(a, b *shard) int { return cmp.Compare(a.latest().RestoreBytes, b.latest().RestoreBytes) })
	var pairs []pair
	for i, d := range m.dumps {
		for j, s := range m.shards {
			if (i == j || len(m.dumps) != len(m.shards)) && s.mayHave(d) {
				pairs = append(pairs, pair{d, s, -math.Abs(float64(d.RestoreBytes - s.latest().RestoreBytes))})
			}
		}
	}
	m.take(pairs)
}

// mayHave keeps a stuck shard from passing for another server that is first seen later.
func (s *shard) mayHave(d *dump) bool {
	return !s.stuck() || !d.recognized || d.likeness(s.latest()) > 0
}

// reshards returns the times of the first nights with a shard more or fewer.
func reshards(shards []*shard, nights []night) (times []summary.Time) {
	for _, s := range shards {
		if s.first > 0 {
			times = append(times, nights[s.first].savedAt())
		}
		if s.removed {
			times = append(times, nights[s.last+1].savedAt())
		}
	}
	slices.Sort(times)
	return slices.Compact(times)
}

// series returns one figure of the shard's dumps, where they have it.
func (s *shard) series(figure func(*dump) int64) (points series) {
	for _, d := range s.dumps {
		if bytes := figure(d); bytes >= 0 {
			points = append(points, Point{d.SavedAt, bytes})
		}
	}
	return points
}

// rescaled returns a series as if the shard had always held its present share
// of the keys: one that a reshard has halved also grows half as fast.
func (s series) rescaled(reshards []summary.Time) series {
	const leastChange = 0.05
	s = slices.Clone(s.last(24 * fittedPoints))
	for _, at := range reshards[max(len(reshards)-drainNights, 0):] {
		after, _ := slices.BinarySearchFunc(s, at, func(p Point, at summary.Time) int { return cmp.Compare(p.At, at) })
		if after == len(s) || s[:after].whyTooShort() != "" {
			continue
		}
		before := s[:after].fit()
		if expected := before.bytesAt(s[after].At); expected > 0 && math.Abs(float64(s[after].Bytes)/expected-1) > leastChange {
			for i, ratio := 0, float64(s[after].Bytes)/expected; i < after; i++ {
				s[i].Bytes = rounded(float64(s[i].Bytes) * ratio)
			}
		}
	}
	return s
}
