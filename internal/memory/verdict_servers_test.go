//go:build servers

package memory

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze/redisconf"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/testserver"
)

func TestVerdictsMatchServers(t *testing.T) {
	for _, server := range testserver.Releases {
		t.Run(server, func(t *testing.T) {
			t.Parallel()
			configs := []string{""}
			if strings.HasPrefix(server, "valkey") {
				configs = append(configs, "rdb-version-check relaxed")
			}
			for _, dump := range sampleDumps(t) {
				for _, config := range configs {
					checkVerdict(t, dump, server, config)
				}
			}
			twoDatabases := fixtures.Path("types/" + server + ".rdb")
			for _, config := range []string{"databases 3", "databases 4", cluster} {
				checkVerdict(t, twoDatabases, server, config)
			}
			if strings.HasPrefix(server, "valkey") {
				checkVerdict(t, twoDatabases, server, cluster+"\ncluster-databases 4")
				checkVerdict(t, shared+"formats/valkey-9.0.3-slot-import.rdb", server, cluster)
			}
		})
	}
}

func checkVerdict(t *testing.T, dump, server, configText string) {
	t.Helper()
	config, err := redisconf.Parse(strings.NewReader(configText))
	require.NoError(t, err)
	loads, reason := Verdict(readInfo(t, dump), summary.Sizing{Target: seriesOf(t, server), Config: config})
	s, err := testserver.Start(server, testserver.Options{Dump: dump, Args: argsOf(configText)})
	if err == nil {
		s.Close()
	} else {
		require.ErrorIs(t, err, testserver.ErrRefused)
	}
	if loads && strings.Contains(reason, "must load the module") { // these builds come without
		loads = false
	}
	assert.Equal(t, err == nil, loads, "%s with %q: %s\n%v", filepath.Base(dump), configText, reason, err)
}
