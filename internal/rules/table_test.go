package rules_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/rules"
	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/internal/testreport"
)

func TestEveryRuleIsInTheTableAndTheDocs(t *testing.T) {
	files, err := filepath.Glob("*.go")
	require.NoError(t, err)
	declared := 0
	for _, file := range files {
		source, err := os.ReadFile(file)
		require.NoError(t, err)
		declared += len(regexp.MustCompile(`(?m)^var \w+ = rule\{`).FindAll(source, -1))
	}
	assert.Len(t, rules.Names, declared)
	docs, err := os.ReadFile("../../docs/findings.md")
	require.NoError(t, err)
	for _, name := range rules.Names {
		assert.True(t, strings.Contains(string(docs), "[`"+name+"`]"), "docs/findings.md has no row for %s", name)
	}
}

func TestAFigureIsSummedSavedAndUnknownInOlderReports(t *testing.T) {
	shard := func(name string, length int) []byte { return testdump.New().String(name, length).Bytes() }
	older := testreport.Summary(t, shard("user:3", 500))
	rules.AddFigure(t, "length", func(k *summary.Key) int64 { return k.Elements })

	saved := testreport.JSON(t, testreport.Report(t, testreport.Sum(t, shard("user:1", 30), shard("user:2", 12))))
	sum, err := analyze.ReadSaved(strings.NewReader(saved))
	require.NoError(t, err)
	report := testreport.Report(t, sum)
	assert.EqualValues(t, 42, report.Patterns[0].Figures["length"])
	assert.Empty(t, report.Findings)

	var merger analyze.Merger
	require.NoError(t, merger.Add(sum))
	require.NoError(t, merger.Add(older))
	assert.NotContains(t, testreport.Report(t, merger.Summary()).Patterns[0].Figures, "length")
}
