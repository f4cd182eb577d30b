package module

import (
	"bytes"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

const (
	redisSearchType  = "ft_index0"
	valkeySearchType = "Vk-Search"

	// MaxIndexes is the most search indexes of one dump that are listed.
	MaxIndexes  = 1000
	mostListed  = 1024 // fields or prefixes of one index
	longestName = 1024
)

// IsIndexType reports whether the module data of a type holds search indexes.
func IsIndexType(typeName string) bool {
	return typeName == redisSearchType || typeName == valkeySearchType
}

// ReadIndexes returns the indexes in a module's data, and whether it could list them all.
func ReadIndexes(in *parser.ModuleData) (indexes []summary.Index, all bool) {
	switch {
	case in.Type == redisSearchType && 17 <= in.Version && in.Version <= 27:
		indexes = readRedisIndexes(in)
	case in.Type == valkeySearchType && in.Version == 1:
		indexes = readValkeyIndexes(in)
	default:
		return nil, !IsIndexType(in.Type)
	}
	return indexes, isWhole(in)
}

// IndexTakes reports whether the index covers keys of a database and type that have one of its prefixes.
func IndexTakes(x *summary.Index, db int, typeName string) bool {
	return db == x.DB && (typeName == x.On || typeName == JSONType && x.On == "json")
}

// SetIndexKeys sets Keys, and the Floor that follows from it.
func SetIndexKeys(x *summary.Index, keys int64) {
	x.Keys, x.Floor = keys, 0
	for _, field := range x.Fields {
		if !x.Filtered {
			x.Floor += keys * field.VectorSize
		}
	}
}

// readName reads a string that may end in NUL.
func readName(in *parser.ModuleData) keyname.Bytes {
	in.OpenString()
	return keyname.Bytes(bytes.TrimSuffix(appendStart(nil, in, longestName), []byte{0}))
}

// listLength reads the number of fields or prefixes.
func listLength(in *parser.ModuleData) int64 {
	n := readCount(in)
	if n > mostListed {
		in.Reject()
		return 0
	}
	return n
}
