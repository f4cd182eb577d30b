package analyze_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/internal/testreport"
)

func TestAProgramsMistakesAreErrors(t *testing.T) {
	dump, settings := testdump.New().Hash("a", 1).Bytes(), analyze.DefaultSettings()
	settings.Filter.Types = []string{"HASH"}
	_, err := analyze.Summarize(bytes.NewReader(dump), settings, analyze.Options{})
	require.EqualError(t, err, `Filter.Types: write "HASH" as "hash"`)

	_, err = analyze.NewReport(new(analyze.Merger).Summary(), 10)
	require.ErrorContains(t, err, "no summary")
	_, err = analyze.NewReport(testreport.Summary(t, dump), -1)
	require.ErrorContains(t, err, "-1 keys")
}

func TestAnOwnersGlobOfAnyBytesIsSaved(t *testing.T) {
	settings := analyze.DefaultSettings()
	settings.Owners = summary.OwnerRules{{Glob: "\xac\xed*", Owner: "java"}}
	sum, err := analyze.Summarize(bytes.NewReader(testdump.New().String("a", 1).Bytes()), settings, analyze.Options{Name: "dump.rdb"})
	require.NoError(t, err)
	saved, err := analyze.ReadSaved(strings.NewReader(testreport.JSON(t, testreport.Report(t, sum))))
	require.NoError(t, err)
	assert.Equal(t, settings.Owners, saved.Settings.Owners)
}
