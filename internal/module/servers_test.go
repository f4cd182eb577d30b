//go:build servers

package module_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/internal/export"
	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/internal/testserver"
	"github.com/rdblens/rdblens/parser"
)

// A vectorSet says how to fill one. A third of its elements are then removed.
type vectorSet struct {
	elements, dimension int
	name                func(int) string
	reduce, options     []any
	attributesEvery     int
}

func vectorSets() []vectorSet {
	numbered, repetitive := func(i int) string { return fmt.Sprint("item:", i) }, func(i int) string { return fmt.Sprint(strings.Repeat("ab", 10+i%30), i) }
	random := func(i int) string { return fmt.Sprintf("%016x", uint64(i)*0x9e3779b97f4a7c15) }
	return []vectorSet{
		{elements: 2, dimension: 1, name: numbered},
		{elements: 3000, dimension: 384, name: numbered, options: []any{"NOQUANT", "EF", 20}},
		{elements: 3000, dimension: 100, name: random, options: []any{"BIN", "M", 4, "EF", 20}, attributesEvery: 100},
		{elements: 400, dimension: 33, name: strconv.Itoa, options: []any{"M", 37}, attributesEvery: 1},
		{elements: 400, dimension: 64, name: repetitive, reduce: []any{"REDUCE", 10}, attributesEvery: 3},
	}
}

func (v vectorSet) fill(t *testing.T, s *testserver.Server, key string) {
	random := rand.New(rand.NewPCG(1, 2))
	var commands [][]any
	for i := range v.elements {
		add := append(append([]any{"VADD", key}, v.reduce...), "VALUES", v.dimension)
		for range v.dimension {
			add = append(add, fmt.Sprintf("%.3f", random.NormFloat64()))
		}
		if add = append(append(add, v.name(i)), v.options...); v.attributesEvery > 0 && i%v.attributesEvery == 0 {
			add = append(add, "SETATTR", fmt.Sprintf(`{"note":%q}`, strings.Repeat("n", i%70)))
		}
		commands = append(commands, add)
	}
	for i := 1; i < v.elements; i += 3 {
		commands = append(commands, []any{"VREM", key, v.name(i)})
	}
	_, err := s.Pipeline(commands)
	require.NoError(t, err)
}

func usedMemory(t *testing.T, s *testserver.Server) float64 {
	used, err := s.UsedMemory()
	require.NoError(t, err)
	return float64(used)
}

func TestVectorSetsOnRealServers(t *testing.T) {
	for _, release := range []string{"redis-8.6.2", "redis-8.8.0"} {
		writer := testserver.New(t, release, testserver.Options{})
		empty := usedMemory(t, writer)
		for i, set := range vectorSets() {
			set.fill(t, writer, fmt.Sprint("set:", i))
		}
		dump := savedBy(t, writer)
		s, err := analyze.Summarize(bytes.NewReader(dump), analyze.DefaultSettings(), analyze.Options{})
		require.NoError(t, err)
		loaded := testserver.New(t, release, testserver.Options{Dump: writer.DumpPath()})
		assert.InEpsilon(t, usedMemory(t, loaded)-empty, s.Restore.Bytes, 0.01, release)
		assert.Equal(t, digestsOf(t, dump), digestsOf(t, savedBy(t, loaded)), "a load turns the elements around")

		restored := testserver.New(t, release, testserver.Options{})
		load := restored.CLI("--pipe")
		load.Stdin = commandsOf(t, writer.DumpPath())
		output, err := load.CombinedOutput()
		require.NoError(t, err, string(output))

		require.Len(t, s.Top["vectorset"], len(vectorSets()))
		for _, k := range s.Top["vectorset"] {
			for _, server := range []*testserver.Server{loaded, restored} {
				usage, _ := server.Int("MEMORY", "USAGE", k.Name)
				count, _ := server.Int("VCARD", k.Name)
				assert.Equal(t, []int64{usage, count}, []int64{k.Memory, k.Elements}, "%s on %s", k.Name, release)
			}
		}
	}
}

func TestQuantizingSavesWhatIsPromised(t *testing.T) {
	var used []float64
	var promised int64
	for _, quantization := range []string{"Q8", "NOQUANT"} {
		writer := testserver.New(t, "redis-8.8.0", testserver.Options{})
		vectorSet{elements: 1500, dimension: 768, name: strconv.Itoa, options: []any{quantization, "EF", 20}}.fill(t, writer, "set")
		promised = savingsOf(t, savedBy(t, writer))["quantize"]
		used = append(used, usedMemory(t, testserver.New(t, "redis-8.8.0", testserver.Options{Dump: writer.DumpPath()})))
	}
	assert.InEpsilon(t, used[1]-used[0], promised, 0.02)
}

func savedBy(t *testing.T, s *testserver.Server) []byte {
	_, err := s.Do("SAVE")
	require.NoError(t, err)
	dump, err := os.ReadFile(s.DumpPath())
	require.NoError(t, err)
	return dump
}

func digestsOf(t *testing.T, dump []byte) map[string]digestVisitor {
	digests, r := map[string]digestVisitor{}, parser.NewReader(bytes.NewReader(dump))
	for e, err := r.NextKey(); err == nil; e, err = r.NextKey() {
		var visitor digestVisitor
		require.NoError(t, r.ReadValue(&visitor))
		require.True(t, visitor.whole)
		digests[string(e.Key)] = visitor
	}
	return digests
}

func commandsOf(t *testing.T, dump string) *bytes.Buffer {
	files, err := input.Find([]string{dump}, nil)
	require.NoError(t, err)
	plan, err := export.Prepare(files, export.Options{Format: export.RESP})
	require.NoError(t, err)
	defer plan.Close()
	var commands bytes.Buffer
	require.NoError(t, plan.Write(&commands))
	return &commands
}
