package output

import (
	"io"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rdblens/rdblens/output/internal/view"
)

// A renderer is found by its type, so one with a slip in its signature would never be called.
func TestEveryRendererCanBeFound(t *testing.T) {
	for _, format := range formats {
		seen := map[reflect.Type]bool{}
		for _, r := range format.renderers {
			typ := reflect.TypeOf(r)
			known := []reflect.Type{reflect.TypeFor[keyRenderer](), reflect.TypeFor[differenceRenderer]()}
			if typ.NumIn() == 3 && (typ.In(1).Kind() == reflect.Pointer || typ.In(1) == reflect.TypeFor[any]()) {
				in := []reflect.Type{reflect.TypeFor[io.Writer](), typ.In(1), reflect.TypeFor[view.Style]()}
				known = append(known, reflect.FuncOf(in, []reflect.Type{reflect.TypeFor[error]()}, false))
			}
			assert.Contains(t, known, typ, format.name)
			assert.False(t, seen[typ], "%s has two renderers of type %v", format.name, typ)
			seen[typ] = true
		}
	}
}
