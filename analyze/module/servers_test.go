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
	info, err := s.Info()
	require.NoError(t, err)
	used, err := strconv.ParseFloat(info["used_memory"], 64)
	require.NoError(t, err)
	return used
}

func TestVectorSetsOnRealServers(t *testing.T) {
	for _, release := range []string{"redis-8.6.2", "redis-8.8.0"} {
		writer := testserver.New(t, release, testserver.Options{})
		empty := usedMemory(t, writer)
		for i, set := range vectorSets() {
			set.fill(t, writer, fmt.Sprint("set:", i))
		}
		_, err := writer.Do("SAVE")
		require.NoError(t, err)
		dump, err := os.ReadFile(writer.DumpPath())
		require.NoError(t, err)
		s, err := analyze.Summarize(bytes.NewReader(dump), analyze.DefaultSettings(), analyze.Options{})
		require.NoError(t, err)
		loaded := testserver.New(t, release, testserver.Options{Dump: writer.DumpPath()})
		assert.InEpsilon(t, usedMemory(t, loaded)-empty, s.Restore.Bytes, 0.01, release)
		t.Log(usedMemory(t, loaded)-empty, s.Restore.Bytes)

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
