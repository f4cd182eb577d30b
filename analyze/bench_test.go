package analyze_test

import (
	"flag"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/fixtures"
)

var benchDump = flag.String("dump", fixtures.Path("demo.rdb"), "the dump that BenchmarkSummarize reads")

// BenchmarkSummarize is for profiling. The figures in the docs come from internal/bench.
func BenchmarkSummarize(b *testing.B) {
	for name, parallel := range map[string]bool{"serial": false, "parallel": true} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				file, err := os.Open(*benchDump)
				require.NoError(b, err)
				summary, err := analyze.Summarize(file, analyze.DefaultSettings(), analyze.Options{Parallel: parallel})
				require.NoError(b, err)
				require.NoError(b, file.Close())
				b.SetBytes(summary.Totals.Disk)
			}
		})
	}
}
