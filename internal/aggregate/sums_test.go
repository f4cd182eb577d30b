package aggregate_test

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/memory"
)

// filled returns a T with 1 in each of its exported numbers.
func filled[T any]() (value T) {
	var fill func(v reflect.Value)
	fill = func(v reflect.Value) {
		switch {
		case !v.CanSet():
		case v.CanInt():
			v.SetInt(1)
		case v.Kind() == reflect.Struct:
			for i := range v.NumField() {
				fill(v.Field(i))
			}
		}
	}
	fill(reflect.ValueOf(&value).Elem())
	return value
}

func assertCarriesAll[T any](t *testing.T, add func(to, from *T)) {
	var sum T
	add(&sum, new(filled[T]()))
	assert.Equal(t, filled[T](), sum)
}

// A figure that its sum forgets would be right for one small dump, and wrong for shards or many shapes.
func TestSumsForgetNoFigure(t *testing.T) {
	assertCarriesAll(t, (*aggregate.FamilyStats).Merge)
	assertCarriesAll(t, (*summary.Totals).Add)
	assertCarriesAll(t, (*summary.Sums).AddSums)
	assertCarriesAll(t, (*summary.OwnerSums).AddSums)
	assertCarriesAll(t, func(to, from *summary.Restore) {
		memory.AddRestore(to, *from)
		to.Databases = nil
	})
}
