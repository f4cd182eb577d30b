package cli_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/internal/testdump"
)

func nightlyIn(state string, args ...string) ran {
	return rdblensWith(nil, append([]string{"nightly", "--state", state, "--max-age=0"}, args...)...)
}

// shopOn writes a night's dump, with so many orders.
func shopOn(t *testing.T, night, orders int) string {
	dump := testdump.New().Aux("ctime", fmt.Sprint(testdump.SavedAt+night*86400))
	return tempFile(t, "dump.rdb", numbered(numbered(dump, "user", 200, 100), "order", orders, 10).Bytes())
}

// stateAfter returns a folder that has seen so many good nights.
func stateAfter(t *testing.T, nights int) string {
	state := t.TempDir()
	for night := range nights {
		require.Equal(t, ran{}, nightlyIn(state, shopOn(t, night, 100)))
	}
	return state
}

func filesIn(t *testing.T, folder string) map[string]string {
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = string(contentsOf(t, filepath.Join(folder, name)))
		}
		return err
	}))
	return files
}

func reportsIn(t *testing.T, state string) []string {
	paths, err := filepath.Glob(filepath.Join(state, "reports", "*"))
	require.NoError(t, err)
	return paths
}

// assertNoResult requires that neither the metrics nor the page vouch for a backup.
func assertNoResult(t *testing.T, state string) {
	t.Helper()
	files := filesIn(t, state)
	assert.Subset(t, map[string]int64{"rdblens_complete": 0}, samplesOf(t, files["rdblens.prom"]))
	assert.False(t, strings.Contains(files["index.html"], "<strong>Yes</strong>"))
}

// assertRemembers requires that the history is whole, and still knows of the orders.
func assertRemembers(t *testing.T, state string) {
	t.Helper()
	result := nightlyIn(state, shopOn(t, 99, 0))
	assert.Equal(t, 1, result.status)
	assert.Contains(t, result.stdout, "order:* is gone")
	assert.Empty(t, result.stderr)
	for name := range filesIn(t, state) {
		assert.NotContains(t, name, ".partial")
	}
}

func TestNightlyOnTheSameBackupChangesNothing(t *testing.T) {
	state, dump := stateAfter(t, 2), shopOn(t, 2, 100)
	require.Equal(t, ran{}, nightlyIn(state, dump))
	first := filesIn(t, state)
	assert.Contains(t, first["index.html"], "<strong>Yes</strong>")
	require.Equal(t, ran{}, nightlyIn(state, dump, "--threads=1"))
	assert.Equal(t, first, filesIn(t, state))

	require.Equal(t, ran{}, rdblensWith(contentsOf(t, dump), "nightly", "-", "--state", state, "--max-age=0", "--depth=1"))
	assert.Len(t, reportsIn(t, state), 3, "one for each snapshot")
	result := rdblensWith(nil, "trend", state)
	assert.Contains(t, result.stdout, "3 nights")
	assert.Empty(t, result.stderr)
}

func TestNightlyRunsAtOnceTakeTurns(t *testing.T) {
	state := stateAfter(t, 1)
	var runs sync.WaitGroup
	for night := range 3 {
		dump := shopOn(t, 1+night, 100)
		runs.Go(func() { assert.Equal(t, ran{}, nightlyIn(state, dump)) })
	}
	runs.Wait()
	assert.Equal(t, 5, strings.Count(nightlyIn(state, shopOn(t, 4, 100), "-f=json").stdout, `"fullest_restore_bytes"`), "no night was overwritten")
	assertRemembers(t, state)
}

func TestAFailedNightlyLeavesNoResult(t *testing.T) {
	dump := shopOn(t, 1, 100)
	cut := tempFile(t, "cut.rdb", contentsOf(t, dump)[:500])
	for _, test := range []struct {
		status int
		args   []string
	}{
		{3, []string{cut}}, {3, []string{"missing.rdb"}}, {3, []string{t.TempDir()}}, {3, []string{dump, "--config=missing.conf"}},
		{2, []string{dump, "--no-such-flag"}}, {2, []string{dump, "--fail-on=nothing"}}, {2, []string{dump, dump}}, {2, nil},
	} {
		state := stateAfter(t, 1)
		assert.Equal(t, test.status, nightlyIn(state, test.args...).status, test.args)
		assertNoResult(t, state)
		assert.Len(t, reportsIn(t, state), 1)
		assertRemembers(t, state)
	}
}

func TestNightlyTouchesOnlyItsOwnFiles(t *testing.T) {
	state := stateAfter(t, 3)
	own := reportsIn(t, state)
	others := map[string]string{
		"notes.txt": "x", "index.partial.html": "x", "reports/2020-01-02.json": "{}", "reports/2027-01-16T090000Z-0123abcd.json": string(contentsOf(t, own[0])),
		"reports/" + filepath.Base(own[2]): string(contentsOf(t, own[2])) + "\n",
	}
	for name, text := range others {
		require.NoError(t, os.WriteFile(filepath.Join(state, name), []byte(text), 0o600))
	}
	for night := 3; night < 33; night++ {
		require.Equal(t, ran{}, nightlyIn(state, shopOn(t, night, 100)))
	}
	assert.Subset(t, filesIn(t, state), others)
	assert.FileExists(t, own[0], "the first of its month")
	assert.NoFileExists(t, own[1])

	for _, name := range []string{"index.html", "rdblens.prom"} {
		path := tempFile(t, name, []byte("someone's"))
		assert.Equal(t, 2, nightlyIn(filepath.Dir(path), shopOn(t, 0, 100)).status)
		assert.Equal(t, "someone's", string(contentsOf(t, path)))
	}
}

func TestNightlyMakesItsHistoryAgainFromTheReports(t *testing.T) {
	state := stateAfter(t, 2)
	history := filepath.Join(state, "rdblens-history")
	require.NoError(t, os.Truncate(history, 100))
	result := nightlyIn(state, shopOn(t, 2, 0))
	assert.Contains(t, result.stdout, "order:* is gone")
	assert.Contains(t, result.stderr, "made again from the saved reports")
	require.NoError(t, os.Remove(history))
	assertRemembers(t, state)
}

func TestNightlyReportsAllowedKeysToo(t *testing.T) {
	shard := func(first int) string {
		b := testdump.New()
		for i := range 1500 {
			b.Text(fmt.Sprint("order:", first+i), "paid")
		}
		return tempFile(t, "dump.rdb", b.Bytes())
	}
	state, one, other := t.TempDir(), shard(0), shard(1500)
	assert.Contains(t, nightlyIn(state, one, other, "--allow=order:*7", "--fail-on=no-ttl").stdout, "2,700 keys of order:*")
	assert.Equal(t, stdoutOf(t, one, other, "-f=json"), string(contentsOf(t, reportsIn(t, state)[0])))
}

func TestNightlyRedactsAllThatItWrites(t *testing.T) {
	owners := tempFile(t, "owners.txt", []byte("inbox:*:* $1\nuser:* accounts\n"))
	withoutSecrets := tempFile(t, "dump.rdb", numbered(testdump.New().Aux("ctime", fmt.Sprint(testdump.SavedAt+86400)), "user", 300, 20).Bytes())
	for _, flags := range [][]string{{"--owners", owners, "--max-owner-memory=1kb"}, {"--exclude=zqx", "--pattern=user:carolzqx:*"}, {"--allow=user:*", "--fail-on=big-key,losing-ttl"}} {
		state := t.TempDir()
		nightlyIn(state, append(flags, tempFile(t, "dump.rdb", dumpWithSecrets(0)))...)
		require.Contains(t, nightlyIn(state, append(flags, withoutSecrets)...).stdout, secretMark)
		for _, path := range reportsIn(t, state) {
			require.NoError(t, os.Remove(path))
		}
		for _, dump := range [][]byte{dumpWithSecrets(2)[:9000], dumpWithSecrets(2), dumpWithSecrets(3)} {
			for _, format := range []string{"text", "json"} {
				args := slices.Concat(flags, []string{tempFile(t, "dump.rdb", dump), "--redact", "-f", format})
				result := nightlyIn(state, args...)
				require.Contains(t, []int{1, 3}, result.status, result.stderr)
				assertNoSecret(t, result, args)
				for name, text := range filesIn(t, state) {
					assert.False(t, strings.Contains(text, secretMark), "%s, after %q", name, args)
				}
			}
		}
	}
}

func TestTheDocumentedJobsRunTheSameCommand(t *testing.T) {
	page, dump := string(contentsOf(t, "../../docs/nightly.md")), shopOn(t, 0, 100)
	found := 0
	for line := range strings.Lines(strings.NewReplacer(",", "", "]", "").Replace(page)) {
		if _, rest, ok := strings.Cut(line, "rdblens nightly /"); ok {
			args := strings.Fields(rest)
			args[0], args[slices.Index(args, "--state")+1] = dump, t.TempDir()
			assert.Equal(t, ran{}, rdblensWith(nil, append([]string{"nightly", "--max-age=0"}, args...)...))
			found++
		}
	}
	assert.Equal(t, 3, found, "cron, systemd and Kubernetes")
}
