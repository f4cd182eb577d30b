package module

import "fmt"

// firstReaders lists the encoding versions that the modules of older releases cannot load.
// A type's newest version comes first.
var firstReaders = []struct {
	typeName string
	version  int
	release  Release
}{
	{JSONType, CBORVersion, redis88},
	{SeriesType, 9, redis86}, {SeriesType, 8, redis74},
	{redisSearchType, 27, 810}, {redisSearchType, 26, redis86}, {redisSearchType, 25, redis82}, {redisSearchType, 24, redis80},
}

// Refusal says why the server's module cannot load an encoding version of a type, or is empty.
func (s *Server) Refusal(typeName string, version int) string {
	for _, first := range firstReaders {
		if first.typeName == typeName && first.version <= version && !s.since(first.release) {
			return fmt.Sprintf("the dump has %s data of encoding version %d, which needs the module of Redis %d.%d or later",
				typeName, version, first.release/100, first.release%100)
		}
	}
	return ""
}
