package analyze_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/internal/testreport"
	"github.com/rdblens/rdblens/keyname"
)

func TestAClusterThatWasNotSizedAsOneGetsANote(t *testing.T) {
	halves, whole := []*testdump.Builder{testdump.New(), testdump.New()}, testdump.New()
	halves[0].String("b", 5<<20) // hides the keys that would show a cluster in time
	for i := range 8000 {
		name := fmt.Sprint("user:", i)
		slot, _ := keyname.Slot([]byte(name))
		halves[2*slot/keyname.Slots].String(name, 10)
		whole.String(name, 10)
	}
	notes := func(dumps ...[]byte) string {
		return fmt.Sprint(testreport.Report(t, testreport.Sum(t, dumps...)).Notes)
	}
	assert.Contains(t, notes(halves[1].Bytes(), halves[0].Bytes()), "Cluster mode adds about 62.5 KiB", "16 bytes for each key of that half, on Redis 7.2")
	assert.NotContains(t, notes(whole.Bytes()), "Cluster mode")
}
