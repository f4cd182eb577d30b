package input

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	commands     = "*2\r\n$6\r\nSELECT\r\n$1\r\n0\r\n"
	manifestText = "file appendonly.aof.2.base.rdb seq 2 type b\nfile appendonly.aof.2.incr.aof seq 2 type i\n"
)

func TestDumpsAreFoundByContent(t *testing.T) {
	inDirectoryAndTar(t, files{
		"a/backup": dump, "a/b/night.gz": gz(dump), "c.rdb": dump,
		"._c.rdb": "\x00\x05\x16\x07", "c.rdb.sha256": "abc", "conf.tar.gz": gz(files{"redis.conf": "port 1"}.tar()),
		"latest.rdb": "-> c.rdb", "loop": "-> .", "log.gz": gz("text"), "out.rdb.partial": dump,
		"README": "REDIS notes", "report.json": report, "temp-12.rdb": dump, "empty": "",
	}, func(t *testing.T, o outcome) {
		assert.Equal(t, map[string]string{"a/backup": dump, "a/b/night.gz": dump, "c.rdb": dump}, o.content)
		assert.Empty(t, o.failed)
		assert.Subset(t, names(o.skipped), []string{
			"._c.rdb", "c.rdb.sha256", "conf.tar.gz", "latest.rdb", "loop", "log.gz", "out.rdb.partial",
			"README", "report.json", "temp-12.rdb", "empty",
		})
	})
}

func TestDamagedShardsAreNeverSkipped(t *testing.T) {
	zeros := strings.Repeat("\x00", 999)
	inDirectoryAndTar(t, files{
		"good.rdb": dump, "empty.rdb": "", "zeroed.RDB.gz": zeros, "dump.rdb.2027-01-01": "", "empty.tgz": "",
		"shard.rdb.xz": "\xfd7zXZ\x00", "gone.rdb": "-> /nowhere/else.rdb", "cut.gz": gz(dump)[:12],
	}, func(t *testing.T, o outcome) {
		assert.Empty(t, o.skipped)
		assert.Equal(t, []string{"dump.rdb.2027-01-01", "empty.rdb", "empty.tgz", "good.rdb", "zeroed.RDB.gz"}, names(o.content))
		assert.Equal(t, []string{"cut.gz", "gone.rdb", "shard.rdb.xz"}, names(o.failed))
	})
}

func TestReportsStandInWhereThereIsNoDump(t *testing.T) {
	utf16 := "\xff\xfe" + strings.Join(strings.Split(report, ""), "\x00") + "\x00"
	inDirectoryAndTar(t, files{
		"1.json": report, "2.json.gz": gz(report), "3.json": utf16, "other.json": `{"format": "yaml"}`,
	}, func(t *testing.T, o outcome) {
		assert.Equal(t, map[string]string{"1.json": report, "2.json.gz": report, "3.json": utf16}, o.content)
		assert.Equal(t, Report, o.streams["3.json"].Kind)
		assert.Equal(t, []string{"other.json"}, names(o.skipped))
	})
}

func TestReportsCanBePreferred(t *testing.T) {
	root := files{"1.json": report, "dump.rdb": dump}.directory(t)
	set, err := FindPreferring(Report, []string{root}, nil)
	require.NoError(t, err)
	assert.Equal(t, []File{{Name: filepath.Join(root, "1.json"), Size: int64(len(report)), Kind: Report}}, set.Files)
	assert.Len(t, set.Skipped, 1)
}

func TestAppendOnlyDirectory(t *testing.T) {
	inDirectoryAndTar(t, files{
		"alone/appendonlydir/appendonly.aof.1.base.rdb": dump,
		"alone/appendonlydir/appendonly.aof.2.base.rdb": dump,
		"alone/appendonlydir/appendonly.aof.2.incr.aof": commands,
		"alone/appendonlydir/appendonly.aof.manifest":   manifestText,

		"both/appendonlydir/appendonly.aof.2.base.rdb": dump,
		"both/appendonlydir/appendonly.aof.manifest":   manifestText,
		"both/dump.rdb": dump,

		"old/appendonly.aof": dump + commands,
		"old/dump.rdb":       dump,

		"log/appendonly.aof": commands,
		"own/users.base.rdb": dump,

		"lost/appendonly.aof.manifest": manifestText,

		"resp/a b.1.base.aof": commands,
		"resp/a b.manifest":   `file "a b.1.base.aof" seq 1 type b` + "\r\n",
	}, func(t *testing.T, o outcome) {
		const base = "alone/appendonlydir/appendonly.aof.2.base.rdb"
		assert.Equal(t, []string{base, "both/dump.rdb", "old/dump.rdb", "own/users.base.rdb"}, names(o.content))
		assert.Equal(t, dump, o.content[base])
		assert.True(t, o.streams[base].AOFBase)
		assert.False(t, o.streams["both/dump.rdb"].AOFBase)
		assert.Contains(t, o.skipped["alone/appendonlydir/appendonly.aof.2.incr.aof"], "later writes")
		assert.False(t, o.streams["own/users.base.rdb"].AOFBase)
		assert.Len(t, o.failed, 3)
		assert.ErrorContains(t, o.failed["log/appendonly.aof"], "no RDB snapshot")
		assert.ErrorContains(t, o.failed["lost/appendonly.aof.manifest"], "is missing")
		assert.ErrorContains(t, o.failed["resp/a b.1.base.aof"], "no RDB snapshot")
	})
}

func TestOneBadArgumentDoesNotHideTheOthers(t *testing.T) {
	root, empty := files{"b": dump, "a": dump}.directory(t), t.TempDir()
	set, err := Find([]string{"missing.rdb", empty, root, Stdin}, strings.NewReader(dump))
	require.NoError(t, err)
	var order []string
	for _, f := range set.Files {
		order = append(order, f.Name)
	}
	assert.Equal(t, []string{"missing.rdb", empty, filepath.Join(root, "a"), filepath.Join(root, "b"), Stdin}, order)

	o := readAll(set, "")
	assert.Len(t, o.content, 3)
	require.ErrorIs(t, o.failed["missing.rdb"], fs.ErrNotExist)
	require.ErrorIs(t, o.failed[filepath.ToSlash(empty)], ErrNoDump)
}

func TestFindErrors(t *testing.T) {
	_, err := Find([]string{Stdin, "a", Stdin}, strings.NewReader(""))
	require.ErrorIs(t, err, ErrStdinTwice)

	_, err = Find([]string{files{"temp-1.rdb": dump}.directory(t)}, nil)
	require.ErrorIs(t, err, ErrNoDump)
	assert.ErrorContains(t, err, `"temp-1.rdb" (a server's temporary file)`)
}
