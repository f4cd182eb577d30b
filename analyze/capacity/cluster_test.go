package capacity

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/crc64"
	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/keyname"
)

const (
	shortNames = "user:%d"
	longNames  = "hibernate:entity:com.example.domain.model.Invoice#%d"
	lastOfNode = 5460
)

// What servers in cluster mode said of the dumps of oldDump up to lastOfNode: the
// rise in used_memory, and the sum of MEMORY USAGE. TestClusterNodesStillSaySo asks them again.
var clusterNodes = []struct {
	server, names   string
	restore, memory int64
}{
	{"redis-6.2.6", shortNames, 2_028_904, 1_171_700},
	{"redis-6.2.6", longNames, 2_966_168, 1_886_428},
	{"redis-7.0.12", shortNames, 1_573_136, 1_442_096},
	{"redis-7.2.11", shortNames, 1_573_104, 1_321_920},
	{"redis-8.6.2", shortNames, 13_485_760, 841_232},
}

// oldDump returns a dump of Redis 6.2, and its names: those of 45,000 that lie in the slots up to last.
func oldDump(format string, last int) (dump []byte, names []string) {
	b := testdump.New().Release("6.2.6")
	for _, id := range rand.New(rand.NewPCG(1, 2)).Perm(45_000) {
		name := fmt.Sprintf(format, id)
		if slot, _ := keyname.Slot([]byte(name)); slot <= last {
			b, names = b.String(name, 20), append(names, name)
		}
	}
	dump = b.Bytes()
	copy(dump, "REDIS0009")
	body := dump[:len(dump)-8]
	return binary.LittleEndian.AppendUint64(body, crc64.Update(0, body)), names
}

func sized(t *testing.T, dump []byte, sizing summary.Sizing, options Options) *Capacity {
	settings := summary.DefaultSettings()
	settings.Sizing = sizing
	s, err := analyze.Summarize(bytes.NewReader(dump), settings, summary.Options{Compare: options.Compare, Parallel: true})
	require.NoError(t, err)
	c, err := New(s, options)
	require.NoError(t, err)
	return c
}

func TestOldClusterNodesAreSizedAsSuch(t *testing.T) {
	for _, node := range clusterNodes {
		t.Run(node.server+" "+node.names, func(t *testing.T) {
			dump, _ := oldDump(node.names, lastOfNode)
			c := sized(t, dump, summary.Sizing{Target: node.server}, Options{Compare: true})
			assert.InEpsilon(t, node.restore, c.Bytes, 0.015)
			assert.Equal(t, node.memory, c.Totals.Memory)
			row := c.Releases[slices.IndexFunc(c.Releases, func(row Comparison) bool { return row.Current })]
			assert.Equal(t, c.Bytes, row.RestoreBytes)

			whole, _ := oldDump(node.names, keyname.Slots)
			plan := sized(t, whole, summary.Sizing{Target: node.server, Cluster: true}, Options{Shards: 3})
			assert.Equal(t, node.memory, plan.Shards[0].Memory)
			assert.InEpsilon(t, node.restore, plan.Machine.Within[0].Bytes, 0.05)
		})
	}
}

func TestOnlyAPartOfTheSlotsShowsACluster(t *testing.T) {
	for last, want := range map[int]bool{lastOfNode: true, keyname.Slots/2 - 1: true, keyname.Slots: false} {
		dump, _ := oldDump(shortNames, last)
		assert.Equal(t, want, sized(t, dump, summary.Sizing{}, Options{}).Models[0].Cluster, last)
	}
}
