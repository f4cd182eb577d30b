package testdump

import "github.com/rdblens/rdblens/parser"

// Stream adds a stream that has been trimmed to nothing.
func (b *Builder) Stream(name string) *Builder {
	b.record(byte(parser.LayoutStream1), name)
	b.dump = append(b.dump, 0, 0, 1, 0, 0) // nodes, entries, the last id and groups
	return b
}
