package cli_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/keyname"
)

// backupFolder returns a directory with these files.
func backupFolder(t *testing.T, files map[string][]byte) string {
	root := t.TempDir()
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Join(root, filepath.Dir(name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(root, name), content, 0o600))
	}
	return root
}

// nodeDump holds those of 3,000 names that fall in a range of slots. Like Redis 7.2, it does not say that it is of a cluster.
func nodeDump(prefix string, first, last int) []byte {
	b := testdump.New()
	for i := range 3000 {
		name := fmt.Sprint(prefix, ":", i*i)
		if slot, _ := keyname.Slot([]byte(name)); slot >= first && slot <= last {
			b.String(name, 1)
		}
	}
	return b.Bytes()
}

func TestShardsThatAreMissingOrThereTwice(t *testing.T) {
	low, middle, high := nodeDump("k", 0, 5460), nodeDump("k", 5461, 10922), nodeDump("k", 10923, 16383)
	missing := []string{"missing-slots total 1"}
	for name, test := range map[string]struct {
		flags string
		dumps [][]byte
		want  []string
	}{
		"a whole cluster":       {"", [][]byte{low, middle, high}, nil},
		"a lost shard":          {"--expect-sources 2", [][]byte{low, high}, missing},
		"lost, with a filter":   {"--match k:1*", [][]byte{low, middle}, missing},
		"lost, all allowed":     {"--allow * --fail-on big-key", [][]byte{low, middle}, missing},
		"lost, and redacted":    {"--redact", [][]byte{low, middle}, missing},
		"a part, on purpose":    {"--allow-missing-slots", [][]byte{low, high}, nil},
		"one shard is left":     {"", [][]byte{middle}, missing},
		"one shard, on purpose": {"--expect-sources 1", [][]byte{middle}, nil},
		"standalone servers":    {"", [][]byte{nodeDump("a", 0, 16383), nodeDump("b", 0, 16383)}, nil},
		"too few keys to tell":  {"", [][]byte{nodeDump("k", 0, 40), nodeDump("k", 6000, 6040)}, nil},
		"a copy, all renamed":   {"", [][]byte{low, middle, high, nodeDump("renamed", 0, 5460)}, []string{"double-count 3.rdb"}},
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string][]byte{}
			for i, dump := range test.dumps {
				files[fmt.Sprint(i, ".rdb")] = dump
			}
			inputs := []string{backupFolder(t, files)}
			if test.flags == "" {
				inputs = append(inputs, savedReport(t, inputs[0]), savedReport(t, inputs[0], "--redact"))
			}
			for _, input := range inputs {
				lines := checkOf(t, test.flags, input).lines()
				assert.True(t, slices.EqualFunc(lines, test.want, strings.HasPrefix), "%s gives %q", input, lines)
			}
		})
	}

	one := tempFile(t, "one.rdb", middle)
	assert.Zero(t, checkOf(t, "", one).status)
	assert.Equal(t, 1, checkOf(t, "--fail-on missing-slots", one).status)

	capture := tempFile(t, "capture.txt", []byte(`1700000000.000001 [0 127.0.0.1:5000] "GET" "k:1"`+"\n"))
	doubtful := backupFolder(t, map[string][]byte{"a.rdb": low, "a.rdb.bak": nodeDump("k", 0, 5400), "b.rdb": middle})
	for _, args := range [][]string{{"report"}, {"capacity"}, {"diff", one}, {"capacity", "-f", "json"}, {"capacity", "-f", "html"}, {"savings"}, {"traffic", capture}} {
		result := strings.Join(strings.Fields(stdoutOf(t, append(args, doubtful)...)), " ")
		assert.Contains(t, result, "count the same data twice", args)
		assert.Contains(t, result, "to 16383", args)
	}
	assert.Regexp(t, `(?s)same data twice.*to 16383`, rdblensWith(nil, "keys", doubtful).stderr)
}

func TestLaterWritesMakeEveryCommandIncomplete(t *testing.T) {
	const flush = "*1\r\n$8\r\nFLUSHALL\r\n"
	base := testdump.New().Aux("aof-base", "1").Hash("h", 3).Bytes()
	folder := func(log string) string {
		return backupFolder(t, map[string][]byte{
			"x.1.base.rdb": base, "x.1.incr.aof": []byte(log), "x.manifest": []byte("file x.1.base.rdb seq 1 type b\nfile x.1.incr.aof seq 1 type i\n"),
		})
	}
	whole, flushed := folder(""), folder(flush)
	for input, status := range map[string]int{
		whole: 0, filepath.Join(whole, "x.1.base.rdb"): 0,
		flushed: 3, filepath.Join(flushed, "x.1.base.rdb"): 3, tempFile(t, "alone.rdb", base): 3, tempFile(t, "one.aof", append(base, flush...)): 3,
	} {
		for _, command := range []string{"report _", "check _ --max-age 0", "capacity _", "diff _ _", "keys _", "inspect _ h", "export _ -f jsonl"} {
			args := strings.Fields(command)
			for i := range args {
				args[i] = strings.Replace(args[i], "_", input, 1)
			}
			result := rdblensWith(nil, args...)
			assert.Equal(t, status, result.status, "%q: %s", args, result.stderr)
			assert.NotContains(t, strings.ToLower(result.stdout+result.stderr), "rewrite")

			result = rdblensWith(nil, append(args, "--snapshot-only")...)
			assert.Zero(t, result.status, "%q: %s", args, result.stderr)
			assert.Equal(t, status == 3, strings.Contains(result.stdout+result.stderr, "snapshot that opens"), args)
		}
	}
	saved := savedReport(t, flushed, "--snapshot-only")
	assert.Equal(t, []string{"allow-unverified x.1.base.rdb 1"}, checkOf(t, "", saved).lines())
	assert.Zero(t, checkOf(t, "--snapshot-only", saved).status)
}

func TestSkippedFilesAreInTheResult(t *testing.T) {
	folder := backupFolder(t, map[string][]byte{"dump.rdb": nodeDump("k", 0, 16383), "notes.txt": []byte("text")})
	for _, command := range []string{"report text", "report json", "report html", "check text", "check json", "capacity text", "report prometheus", "check prometheus"} {
		name, format, _ := strings.Cut(command, " ")
		want := map[bool]string{false: "notes.txt", true: "rdblens_skipped_files"}[format == "prometheus"]
		assert.Contains(t, rdblensWith(nil, name, folder, "-q", "-f", format).stdout, want, command)
	}
}

func TestAReportInAFolderIsNoBackup(t *testing.T) {
	report := savedReport(t, tempFile(t, "dump.rdb", testdump.New().String("a", 1).Bytes()))
	assert.Zero(t, checkOf(t, "", report).status)
	result := checkOf(t, "", filepath.Dir(report))
	assert.Equal(t, 3, result.status)
	assert.Contains(t, result.stderr, "no dump was found, only its saved report")
}

func TestOnlyTheLaterMemberOfAnArchiveIsChecked(t *testing.T) {
	older, newer := tarOf(t, testdump.New().Hash("big", 6000).Bytes()), tarOf(t, testdump.New().String("small", 1).Bytes())
	updated := append(older[:len(older)-1024], newer...)
	plain, packed := tempFile(t, "x.tar", updated), tempFile(t, "x.tgz", gzipped(t, updated))
	assert.Zero(t, checkOf(t, "--expect-sources 1", plain).status)
	assert.Zero(t, checkOf(t, "--expect-sources 1", packed).status)
	assert.NotContains(t, stdoutOf(t, "keys", plain, "-q"), "big")
	assert.Equal(t, 3, rdblensWith(nil, "keys", packed).status)
}

func TestChangesSinceTheBaseline(t *testing.T) {
	sessions := func(lasting int, ttl int64) string {
		b := testdump.New()
		for i := range 200 {
			if i >= lasting {
				b.TTL(ttl)
			}
			b.String(fmt.Sprint("session:", i), 100)
		}
		return tempFile(t, "dump.rdb", b.Bytes())
	}
	before := sessions(0, 600)
	for _, baseline := range []string{before, savedReport(t, before)} {
		flags := "--fail-on losing-ttl --baseline " + baseline
		assert.Zero(t, checkOf(t, flags, sessions(0, 900)).status)
		assert.Zero(t, checkOf(t, flags+" --allow session:*", sessions(50, 600)).status)
		for _, tonight := range []string{sessions(50, 600), savedReport(t, sessions(50, 600))} {
			assert.Equal(t, 1, checkOf(t, flags, tonight).Count)
			assert.Equal(t, 1, checkOf(t, flags+" --redact", tonight).Count)
		}
		assert.Equal(t, []string{"min-keys total 0", "max-shrink total 100"}, checkOf(t, "--max-shrink 10 --baseline "+baseline, sessions(0, -1)).lines())
	}
	assert.Equal(t, 2, checkOf(t, "--fail-on losing-ttl", before).status)

	a, b := tempFile(t, "a.rdb", nodeDump("a", 0, 16383)), tempFile(t, "b.rdb", nodeDump("b", 0, 16383))
	assert.Equal(t, []string{"max-shrink total 50"}, checkOf(t, "--max-shrink 60 --baseline "+a+" --baseline "+b, a).lines())
}

func TestAReportOfManyDatabasesOpens(t *testing.T) {
	b := testdump.New()
	for db := range 1100 {
		b.DB(db).String("k", 1)
	}
	assert.Contains(t, stdoutOf(t, savedReport(t, tempFile(t, "dump.rdb", b.Bytes()))), "1,100 keys")
}

func TestAShardThatTheOthersLeftBehind(t *testing.T) {
	folder := func(hours int) string {
		older := testdump.New().Aux("ctime", fmt.Sprint(testdump.SavedAt-hours*3600)).String("a", 1)
		return backupFolder(t, map[string][]byte{"0.rdb": older.Bytes(), "1.rdb": testdump.New().String("b", 1).Bytes()})
	}
	stale := folder(24)
	for _, input := range []string{stale, savedReport(t, stale)} {
		assert.Equal(t, []string{"max-spread 0.rdb 86400"}, checkOf(t, "", input).lines())
	}
	assert.Equal(t, 1, strings.Count(rdblensWith(nil, "check", stale).stdout, "may be stale"))
	assert.Zero(t, checkOf(t, "", folder(6)).status)
	assert.Zero(t, checkOf(t, "--max-spread 1d", stale).status)
	assert.Zero(t, checkOf(t, "--max-spread 0", stale).status)
}

func TestAReportThatOutlivedTheDumpBesideIt(t *testing.T) {
	for name, test := range map[string]struct {
		hours        int
		flags, later string // the dump's name by now
		elsewhere    bool
		want         int
	}{
		"yesterday's, alone":   {hours: 24, want: 3},
		"tonight's, alone":     {hours: 1},
		"beside its dump":      {hours: 24, later: "dump.rdb"},
		"compressed since":     {hours: 24, later: "dump.rdb.gz"},
		"in another folder":    {hours: 24, elsewhere: true},
		"of any age, as asked": {hours: 24, flags: "--max-age 0"},
	} {
		dump := tempFile(t, "dump.rdb", testdump.New().Aux("ctime", fmt.Sprint(testdump.SavedAt-test.hours*3600)).String("a", 1).Bytes())
		report := dump + ".json"
		if test.elsewhere {
			report = filepath.Join(t.TempDir(), "saved.json")
		}
		stdoutOf(t, "report", dump, "-o", report)
		require.NoError(t, os.Rename(dump, filepath.Join(filepath.Dir(dump), cmp.Or(test.later, "other"))))
		assert.Equal(t, test.want, checkOf(t, test.flags, report).status, name)
	}
}

// CRC-16 puts each of these runs of names in one half of the slots.
func TestNumberedNamesAreNoMissingShard(t *testing.T) {
	for _, prefix := range []string{"user", "cart"} {
		b := testdump.New()
		for i := range 200 {
			b.String(fmt.Sprintf("%s:%d:last_login", prefix, 100+i), 1)
		}
		assert.Empty(t, checkOf(t, "", backupFolder(t, map[string][]byte{"dump.rdb": b.Bytes()})).lines(), prefix)
	}
}

func TestFewerLaterShardsAreNotTakenForLossInSilence(t *testing.T) {
	low := nodeDump("k", 0, 8000)
	both := backupFolder(t, map[string][]byte{"0.rdb": low, "1.rdb": nodeDump("k", 8001, 16383)})
	assert.Contains(t, rdblensWith(nil, "export", both, "--missing-from", tempFile(t, "0.rdb", low)).stderr, "1 dump against 2")
}
