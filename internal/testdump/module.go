package testdump

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/rdblens/rdblens/internal/rdbwrite"
	"github.com/rdblens/rdblens/parser"
)

// Release makes the dump claim another version of Redis. It must come before the keys.
func (b *Builder) Release(version string) *Builder { return b.Aux("redis-ver", version) }

// Module adds a module's value. An item is an int, uint64, float64, string, or a slice of items.
func (b *Builder) Module(name, typeName string, version int, items ...any) *Builder {
	return b.record(byte(parser.LayoutModule), name).module(typeName, version, items)
}

// ModuleData adds what a module saves apart from its keys.
func (b *Builder) ModuleData(typeName string, version int, items ...any) *Builder {
	const beforeKeys = 1
	return b.record(parser.OpModuleAux).module(typeName, version, []any{beforeKeys, items})
}

func (b *Builder) module(typeName string, version int, items []any) *Builder {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
	var id uint64
	for _, c := range typeName {
		id = id<<6 | uint64(strings.IndexRune(alphabet, c))
	}
	b.dump = rdbwrite.AppendLength64(b.dump, id<<10|uint64(version))
	b.items(items)
	return b.record(byte(parser.ItemEnd))
}

func (b *Builder) items(items []any) {
	for _, item := range items {
		switch item := item.(type) {
		case int:
			b.record(byte(parser.ItemUnsigned)).number(item)
		case uint64:
			b.dump = rdbwrite.AppendLength64(append(b.dump, byte(parser.ItemUnsigned)), item)
		case float64:
			b.dump = binary.LittleEndian.AppendUint64(append(b.dump, byte(parser.ItemDouble)), math.Float64bits(item))
		case string:
			b.record(byte(parser.ItemString), item)
		default:
			b.items(item.([]any))
		}
	}
}
