//go:build servers

package memory

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/internal/testserver"
)

const farFutureMs = 4_000_000_000_000

// A corpus writes random keys of every type, with lengths and counts near each
// point at which a server changes its layout.
type corpus struct {
	*rand.Rand
	release  *release
	commands [][]any
	keys     int
}

// writeCorpus has a real server write a dump, and returns its path.
func writeCorpus(t *testing.T, server string, seed uint64) string {
	t.Helper()
	r, _, err := chooseRelease(nil, seriesOf(t, server))
	require.NoError(t, err)
	c := &corpus{Rand: rand.New(rand.NewPCG(seed, 0)), release: r}
	for range 3000 {
		c.add("SET", c.name("string"), c.value(c.length()))
	}
	for range 120 {
		c.hash(c.name("hash"))
		c.set()
		c.zset()
		c.list()
	}
	for range 40 {
		c.stream()
		if r.fieldTTLs != noFieldTTLs {
			c.hashWithTTLs()
		}
		if r.rdbVersion == 14 {
			c.array()
		}
	}
	s := testserver.New(t, server, testserver.Options{})
	_, err = s.Pipeline(c.commands)
	require.NoError(t, err)
	names, err := s.Do("KEYS", "*")
	require.NoError(t, err)
	c.commands = nil
	for _, name := range names.([]any) {
		if len(name.(string))%3 == 0 != strings.Contains(name.(string), "7:") {
			c.add("PEXPIREAT", name, int64(farFutureMs))
		}
	}
	_, err = s.Pipeline(c.commands)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "corpus.rdb")
	require.NoError(t, s.SaveTo(path))
	s.Close()
	return path
}

func (c *corpus) add(args ...any) { c.commands = append(c.commands, args) }

func (c *corpus) near(points ...int) int { return max(points[c.IntN(len(points))]+c.IntN(9)-5, 0) }

func (c *corpus) length() int {
	switch roll := c.IntN(200); {
	case roll == 0:
		return c.near(4096, 8192, 16383, 32768, 65531, 65536)
	case roll < 20:
		return c.near(128, 253, 256, 508, 1020)
	}
	return c.IntN(135)
}

func (c *corpus) count() int {
	if c.IntN(2) == 0 {
		return 1 + c.IntN(40)
	}
	return 1 + c.near(64, 100, 128, 128, 200, 256, 400, 512, 512, 820, 1024)
}

func (c *corpus) text(length int) string {
	text := make([]byte, length)
	letters := 1 + c.IntN(26) // few letters compress well
	for i := range text {
		text[i] = 'a' + byte(c.IntN(letters))
	}
	return string(text)
}

func (c *corpus) integer() int64 { return int64(c.Uint64()) >> c.IntN(64) }

func (c *corpus) value(length int) string {
	if c.IntN(5) == 0 {
		return strconv.FormatInt(c.integer(), 10)
	}
	return c.text(length)
}

func (c *corpus) name(prefix string) string {
	c.keys++
	padding := c.IntN(30)
	if c.IntN(10) == 0 {
		padding = c.near(60, 90, 116, 244)
	}
	return fmt.Sprintf("%s:%d:%s", prefix, c.keys, c.text(padding))
}

// values returns a maker of the values of one key: all short, or a few or most too long to pack.
func (c *corpus) values() func() string {
	longest, oneLongIn := []int{8, 30, 64}[c.IntN(3)], []int{math.MaxInt32, math.MaxInt32, 100, 10, 2}[c.IntN(5)]
	return func() string {
		if c.IntN(oneLongIn) == 0 {
			return c.text(c.near(68, 100, 128, 256))
		}
		return c.value(c.IntN(longest + 1))
	}
}

func (c *corpus) hash(key string) (fields []any) {
	values, padding := c.values(), []int{0, 0, 20, 40, 300}[c.IntN(5)]
	command := []any{"HSET", key}
	for i := range c.count() {
		fields = append(fields, strconv.Itoa(i)+c.text(c.IntN(padding+1)))
		command = append(command, fields[i], values())
	}
	c.add(command...)
	if c.IntN(5) == 0 { // a table that loading could pack again
		c.add("HSET", key, "gone", c.text(300))
		c.add("HDEL", key, "gone")
	}
	return fields
}

func (c *corpus) hashWithTTLs() {
	key, spreadMs, oneIn := c.name("ttlhash"), []int64{1, 100, 5000, 100_000, 1e9}[c.IntN(5)], 1+c.IntN(3)
	for i, field := range c.hash(key) {
		if i%oneIn == 0 {
			c.add("HPEXPIREAT", key, farFutureMs+c.Int64N(spreadMs), "FIELDS", 1, field)
		}
	}
}

func (c *corpus) set() {
	key, values := c.name("set"), c.values()
	integers, shift := c.IntN(3), []int{0, 34, 50}[c.IntN(3)]
	command := []any{"SADD", key}
	for range c.count() {
		if integers > 0 {
			command = append(command, int64(c.Uint64())>>shift)
		} else {
			command = append(command, values())
		}
	}
	if integers == 2 {
		command = append(command, values())
	}
	c.add(command...)
	if gone := c.text(300); c.IntN(4) == 0 {
		c.add("SADD", key, gone)
		c.add("SREM", key, gone)
	}
}

func (c *corpus) zset() {
	key, values := c.name("zset"), c.values()
	command := []any{"ZADD", key}
	for range c.count() {
		scores := []float64{
			float64(c.integer()), float64(c.IntN(1e5)) / 100, c.NormFloat64() * math.Pow10(c.IntN(50)-25),
			float64(c.IntN(100)) * math.Pow10(c.IntN(40)-15), math.Inf(c.IntN(2) - 1),
		}
		command = append(command, scores[c.IntN(len(scores))], values())
	}
	c.add(command...)
	if gone := c.text(300); c.IntN(4) == 0 {
		c.add("ZADD", key, 0, gone)
		c.add("ZREM", key, gone)
	}
}

func (c *corpus) list() {
	values := c.values()
	command := []any{"RPUSH", c.name("list")}
	for range c.count() * (1 + c.IntN(3)) {
		if c.IntN(100) == 0 {
			command = append(command, c.text(c.length()))
		}
		command = append(command, values())
	}
	c.add(command...)
}

func (c *corpus) stream() {
	key, entries, ms := c.name("stream"), c.count(), int64(1_700_000_000_000)
	stepMs := []int64{1, 3, 1000, 1e7}[c.IntN(4)]
	for i := range entries {
		ms += c.Int64N(stepMs)
		c.add("XADD", key, fmt.Sprintf("%d-%d", ms, i), "n", i, "text", c.value(c.IntN(60)))
	}
	if c.IntN(8) == 0 {
		c.add("XTRIM", key, "MAXLEN", 0)
	}
	for group := range c.IntN(4) {
		name := c.text(c.IntN(3)) + strings.Repeat("g", group*3)
		c.add("XGROUP", "CREATE", key, name, 0)
		for range c.IntN(12) {
			c.add("XREADGROUP", "GROUP", name, c.text(c.IntN(3)*c.IntN(20)), "COUNT", 1+c.IntN(60), "STREAMS", key, ">")
		}
	}
	for range c.IntN(2) * c.IntN(30) {
		if c.release.stream.idempotency {
			c.add("XADD", key, "IDMP", "p"+c.text(c.IntN(2)), "m"+c.text(c.IntN(40)), "*", "n", 0)
		}
	}
}

func (c *corpus) array() {
	key, values := c.name("array"), c.values()
	index, step := []int64{0, 4000, 1 << 23, 1 << 40}[c.IntN(4)], []int64{1, 3, 500, 1500, 1 << 16, 1 << 24}[c.IntN(6)]
	for range min(c.count(), int(1<<29/step)) {
		c.add("ARSET", key, index, values())
		index += 1 + c.Int64N(step)
	}
}
