package nightly

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/s2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/check"
	"github.com/rdblens/rdblens/internal/owner"
	"github.com/rdblens/rdblens/internal/testdump"
)

// The packed parts are compressed, so a search of the file would not show a name in them.
func TestRedactionTakesTheNamesOutOfThePackedHistory(t *testing.T) {
	var history History
	settings := analyze.DefaultSettings()
	settings.Owners, _ = owner.Read(strings.NewReader("secret:* team"))
	for night := range 7 {
		redacted, dump := night == 6, testdump.Undated().Aux("ctime", fmt.Sprint(testdump.SavedAt+night*86400))
		for i := range 300 {
			if dump.String(fmt.Sprint("user:", i), 10); night < 5 {
				dump.String(fmt.Sprint("secret:", i), 10)
			}
		}
		checker, err := check.NewChecker(settings, check.Limits{}, 1)
		require.NoError(t, err)
		checker.ForReport = true
		checker.Redact = redacted
		sum, err := checker.Summarize(bytes.NewReader(dump.Bytes()), analyze.Options{})
		require.NoError(t, err)
		verdict, err := checker.Judge(sum, nil, time.Time{})
		require.NoError(t, err)
		report, err := analyze.NewReport(sum, 1)
		require.NoError(t, err)
		_, err = history.Add(report, verdict, Options{})
		require.NoError(t, err)

		var all bytes.Buffer
		require.NoError(t, history.Write(&all))
		for _, n := range history.stored.Snapshots {
			for _, part := range [][]byte{n.Shapes, n.Usual} {
				plain, _ := s2.Decode(nil, part)
				all.Write(plain)
			}
		}
		assert.Equal(t, !redacted, strings.Contains(all.String(), "secret"), "night %d", night)
	}
}
