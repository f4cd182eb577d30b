//go:build servers

package capacity

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/internal/testserver"
)

func TestClusterNodesStillSaySo(t *testing.T) {
	args := []string{"--cluster-enabled", "yes", "--cluster-require-full-coverage", "no"}
	for _, node := range clusterNodes {
		t.Run(node.server+" "+node.names, func(t *testing.T) {
			t.Parallel()
			dump, names := oldDump(node.names, lastOfNode)
			path := filepath.Join(t.TempDir(), "node.rdb")
			require.NoError(t, os.WriteFile(path, dump, 0o600))
			empty, err := testserver.New(t, node.server, testserver.Options{Args: args}).UsedMemory()
			require.NoError(t, err)
			s := testserver.New(t, node.server, testserver.Options{Dump: path, Args: args}) // it takes the slots of its keys
			used, err := s.UsedMemory()
			require.NoError(t, err)
			require.Eventually(t, func() bool {
				info, _ := s.Text("CLUSTER", "INFO")
				return strings.Contains(info, "cluster_state:ok")
			}, time.Minute, 50*time.Millisecond)
			var commands [][]any
			for _, name := range names {
				commands = append(commands, []any{"MEMORY", "USAGE", name, "SAMPLES", 0})
			}
			replies, err := s.Pipeline(commands)
			require.NoError(t, err)
			var memory int64
			for _, reply := range replies {
				memory += reply.(int64)
			}
			assert.InEpsilon(t, node.restore, used-empty, 0.03)
			assert.Equal(t, node.memory, memory)
		})
	}
}
