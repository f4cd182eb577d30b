package module_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/savings"
	"github.com/rdblens/rdblens/internal/module"
	"github.com/rdblens/rdblens/internal/testdump"
)

// savingsOf returns the bytes of each measure.
func savingsOf(t *testing.T, dump []byte) map[string]int64 {
	planner := savings.NewPlanner()
	s, err := planner.Summarize(bytes.NewReader(dump), analyze.DefaultSettings(), analyze.Options{Name: "dump.rdb"})
	require.NoError(t, err)
	plan, err := planner.Plan(s, savings.Options{})
	require.NoError(t, err)
	measures := map[string]int64{}
	for _, step := range plan.Steps {
		measures[step.Measure] += step.Bytes
	}
	return measures
}

func TestSavings(t *testing.T) {
	steady := func(from int) (samples [][2]int) {
		for i := range 256 {
			samples = append(samples, [2]int{1000 * (from + i), 5})
		}
		return samples
	}
	dump := testdump.New().Release("8.8.0")
	for i := range 100 {
		dump.Module(fmt.Sprint("floats:", i), vectors.typeName, 0, 1024, 2, 16<<8, 0, node("a", 4096, 32), node("b", 4096, 32))
		dump.Module(fmt.Sprint("bytes:", i), vectors.typeName, 0, 1024, 1, 16<<8|1, 0, node("a", 1024, 32))
		dump.Module(fmt.Sprint("sparse:", i), bloom.typeName, 4, 3, 1, 5, 2, bloomLayer(10_000, 11_984, 3))
		dump.Module(fmt.Sprint("filling:", i), bloom.typeName, 4, 4000, 1, 5, 2, bloomLayer(10_000, 11_984, 4000))
		dump.Module(fmt.Sprint("plain:", i), module.SeriesType, 9, "k", 0, 4096, 1, 512_000, 5.0, 512, 0, 0, 0, 0.0, 0, 0,
			2, plainChunk(4096, steady(1)...), plainChunk(4096, steady(257)...))
	}
	got := savingsOf(t, dump.Bytes())
	assert.EqualValues(t, 100*2*(4096-1024), got["quantize"])
	assert.EqualValues(t, 100*(12_288-1280), got["resize-filter"], "1,000 items at 1% take 1,200 bytes")
	assert.EqualValues(t, 100*(2*(32+4096)-(80+4096)), got["compress-series"])
}
