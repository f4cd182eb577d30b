package output_test

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/check"
	"github.com/rdblens/rdblens/analyze/nightly"
	"github.com/rdblens/rdblens/analyze/savings"
	"github.com/rdblens/rdblens/internal/owner"
	"github.com/rdblens/rdblens/internal/testdump"
)

// nightPages returns the pages of a first night, a good one, one with a loss and a damaged one. Their names hold markup.
func nightPages(t *testing.T) map[string]string {
	t.Helper()
	settings, options := analyze.DefaultSettings(), nightly.DefaultOptions()
	rules, err := owner.Read(strings.NewReader("<img* <img>accounts\n"))
	require.NoError(t, err)
	settings.Owners, options.Limits.MaxAge, options.MaxMemory = rules, 0, 1<<20
	var history nightly.History
	pages := map[string]string{}
	for night, name := range []string{"first night", "", "", "", "good night", "bad night", "damaged night"} {
		b := testdump.New().Aux("ctime", fmt.Sprint(testdump.SavedAt+night*86400))
		for i := range 200 + 10*night {
			if b.String(fmt.Sprint("<img src=x>:", i), 1000); night < 5 {
				b.String(fmt.Sprint(strings.Repeat("recommendations:", 9), "<img>:", i), 10)
			}
		}
		dump := b.Bytes()
		if name == "damaged night" {
			dump = dump[:len(dump)/2]
		}
		checker, err := check.NewChecker(settings, options.CheckLimits(), 10)
		require.NoError(t, err)
		checker.ForReport = true
		planner := savings.NewPlanner()
		sum, _ := checker.Summarize(bytes.NewReader(dump), analyze.Options{Name: "<img>.rdb"}, planner.Collector("<img>.rdb"))
		verdict, err := checker.Judge(sum, nil, time.Time{})
		require.NoError(t, err)
		report, err := analyze.NewReport(sum, 100)
		require.NoError(t, err)
		result, err := history.Add(report, verdict, options)
		require.NoError(t, err)
		if name != "" {
			result.Savings, err = planner.Plan(sum, savings.Options{})
			require.NoError(t, err)
			pages[name] = htmlOf(t, result)
		}
	}
	return pages
}

func TestTheNightlyPageAnswersAndLinksToItsDetails(t *testing.T) {
	pages := nightPages(t)
	assertHolds(t, pages["first night"], "<strong>Yes</strong>", "Not known yet", "a few more nights")
	assertHolds(t, pages["good night"], "<strong>Yes</strong>", "days left", " in 4 days", "&lt;img&gt;accounts, ", "GiB of RAM")
	assertHolds(t, pages["bad night"], "No, data is missing", "the backup of 2027-01-19 had")
	assertHolds(t, pages["damaged night"], "do not rely on it", "is from 2027-01-20", "is gone")
	assert.Equal(t, 5, strings.Count(pages["damaged night"], "<strong>Not known</strong>"))
	for name, page := range pages {
		for _, link := range regexp.MustCompile(`href="#(\w+)"`).FindAllStringSubmatch(page, -1) {
			assert.Equal(t, 1, strings.Count(page, ` id="`+link[1]+`"`), "%s: %s", name, link[1])
		}
	}
}
