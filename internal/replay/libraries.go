package replay

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/rdblens/rdblens/internal/rdbwrite"
	"github.com/rdblens/rdblens/parser"
)

const versionWithFunctions = 10

// libraries holds the code of function libraries, by name. A server runs a
// library's code as it loads it, so they go around the server, straight into the
// dump. The map is never changed, since earlier moments share it.
type libraries map[string]string

func (l libraries) with(code []byte) libraries {
	changed := libraries{}
	maps.Copy(changed, l)
	changed[rdbwrite.LibraryName(code)] = string(code)
	return changed
}

// after applies the arguments of FUNCTION. Only calls that succeeded are logged.
func (l libraries) after(args [][]byte) (libraries, error) {
	switch last := args[len(args)-1]; {
	case string(args[0]) == "FLUSH":
		return nil, nil
	case len(args) < 2:
		return l, errors.New("lacks an argument")
	case string(args[0]) == "LOAD":
		return l.with(last), nil
	case string(args[0]) == "DELETE":
		l = maps.Clone(l)
		delete(l, string(last))
		return l, nil
	case bytes.EqualFold(last, []byte("FLUSH")):
		l = nil
	}
	// The payload of RESTORE is records, and then a version and a checksum.
	const trailer = 10
	dump := slices.Concat([]byte("REDIS0010"), args[1][:max(len(args[1])-trailer, 0)], []byte{parser.OpEnd}, make([]byte, 8))
	_, err := parser.NewReaderOptions(bytes.NewReader(dump), parser.Options{OnRecord: func(record *parser.Record) {
		if record.Code == parser.OpFunction {
			l = l.with(record.Value)
		}
	}}).Next()
	if err != io.EOF { //nolint:errorlint // only a bare EOF is a clean end
		return l, errors.New("has a payload that cannot be read")
	}
	return l, nil
}
