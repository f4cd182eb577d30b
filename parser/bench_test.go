package parser_test

import (
	"flag"
	"io"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/parser"
)

var benchDump = flag.String("dump", fixtures.Path("demo.rdb"), "the dump that BenchmarkReader reads")

type byteTaker struct{ parser.NopVisitor }

func (byteTaker) String(int64) io.Writer            { return io.Discard }
func (byteTaker) Table(int64) parser.Detail         { return parser.AllBytes }
func (byteTaker) Block(*parser.Block) parser.Detail { return parser.AllBytes }

func BenchmarkReader(b *testing.B) {
	for name, visitor := range map[string]parser.Visitor{"measure": nil, "bytes": byteTaker{}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				file, err := os.Open(*benchDump)
				require.NoError(b, err)
				for r := parser.NewReaderOptions(file, parser.Options{ReadAhead: true}); err == nil; {
					if _, err = r.NextKey(); err == nil {
						err = r.ReadValue(visitor)
					}
				}
				require.Equal(b, io.EOF, err)
				require.NoError(b, file.Close())
			}
		})
	}
}
