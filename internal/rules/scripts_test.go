package rules_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/rules"
	"github.com/rdblens/rdblens/internal/testdump"
)

func TestCachedScripts(t *testing.T) {
	for count, want := range map[int]int{500: 0, 501: 1} {
		dump := testdump.New().Aux("redis-ver", "6.2.6")
		for i := range count {
			dump.Aux("lua", fmt.Sprintf("return '%0300d'", i))
		}
		s, err := analyze.Summarize(bytes.NewReader(dump.Bytes()), summary.DefaultSettings(), summary.Options{Name: "dump.rdb"})
		require.NoError(t, err)
		assert.Greater(t, s.Restore.Bytes, int64(300*count))
		assert.Len(t, slices.DeleteFunc(rules.Apply(s, s.Families()), func(f finding.Finding) bool { return f.Rule != rules.Scripts }), want)
	}
}
