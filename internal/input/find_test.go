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
	newCommands  = "*1\r\n$8\r\nFLUSHALL\r\n"
	manifestText = "file appendonly.aof.2.base.rdb seq 2 type b\nfile appendonly.aof.2.incr.aof seq 2 type i\n"
)

func TestDumpsAreFoundByContent(t *testing.T) {
	inEveryContainer(t, files{
		"a/backup": dump, "a/b/night.gz": gz(dump), "c.rdb": dump,
		"._c.rdb": "\x00\x05\x16\x07", "c.rdb.sha256": "abc", "conf.tar.gz": gz(files{"redis.conf": "port 1"}.tar()),
		"latest.rdb": "-> c.rdb", "loop": "-> .", "log.gz": gz("text"), "out.rdb.partial": dump,
		"README": "REDIS notes", "report.json": report, "temp-12.rdb": dump, "_SUCCESS": "", "redis.log.1.gz": gz(""), "logs.7z": "7z\xbc\xaf\x27\x1c",
	}, func(t *testing.T, o outcome) {
		assert.Equal(t, map[string]string{"a/backup": dump, "a/b/night.gz": dump, "c.rdb": dump}, o.content)
		assert.Empty(t, o.failed)
		assert.Subset(t, names(o.skipped), []string{
			"._c.rdb", "c.rdb.sha256", "conf.tar.gz", "latest.rdb", "loop", "log.gz", "out.rdb.partial",
			"README", "report.json", "temp-12.rdb", "_SUCCESS", "redis.log.1.gz", "logs.7z",
		})
	})
}

func TestDamagedShardsAreNeverSkipped(t *testing.T) {
	zeros := strings.Repeat("\x00", 999)
	inEveryContainer(t, files{
		"good.rdb": dump, "empty.rdb": "", "zeroed.RDB.gz": zeros, "dump.rdb.2027-01-01": "", "empty.tgz": "",
		"shard.rdb.xz": xzMagic, "gone.rdb": "-> /nowhere/else.rdb", "cut.gz": gz(dump)[:12],
		"eu.gz": "", "us.gz": gz(""), "asia": zeros, "africa.gpg": "-----BEGIN PGP MESSAGE", "queue.aof": commands,
	}, func(t *testing.T, o outcome) {
		assert.Empty(t, o.skipped)
		assert.Equal(t, []string{"dump.rdb.2027-01-01", "empty.rdb", "empty.tgz", "good.rdb", "zeroed.RDB.gz"}, names(o.content))
		assert.Equal(t, []string{"africa.gpg", "asia", "cut.gz", "eu.gz", "gone.rdb", "queue.aof", "shard.rdb.xz", "us.gz"}, names(o.failed))
	})
}

func TestReportsStandInWhereThereIsNoDump(t *testing.T) {
	utf16 := "\xff\xfe" + strings.Join(strings.Split(report, ""), "\x00") + "\x00"
	inEveryContainer(t, files{
		"1.json": report, "2.json.gz": gz(report), "3.json": utf16, "other.json": `{"format": "yaml"}`,
	}, func(t *testing.T, o outcome) {
		assert.Equal(t, map[string]string{"1.json": report, "2.json.gz": report, "3.json": utf16}, o.content)
		assert.Equal(t, Report, o.streams["3.json"].Content)
		assert.Equal(t, []string{"other.json"}, names(o.skipped))
	})
}

func TestReportsCanBePreferred(t *testing.T) {
	root := files{"1.json": report, "dump.rdb": dump}.directory(t)
	set, err := Choice{Prefer: Report}.Find([]string{root}, nil)
	require.NoError(t, err)
	o := readAll(set, root+string(filepath.Separator))
	assert.Equal(t, []string{"1.json"}, names(o.content))
	assert.Equal(t, []string{"dump.rdb"}, names(o.skipped))
}

func TestNamesShowLostShards(t *testing.T) {
	inEveryContainer(t, files{
		"a/node0.gz": gz(dump), "a/node1.gz": "<?xml?>", "a/node2.log": "", "a/cache": "", "a/node0.gz.partial": dump, "a/node3.gz.partial": dump,
		"b/n1.tar": files{"dump.rdb": dump}.tar(), "b/n2.tar": files{"temp-1.rdb": dump}.tar(),
		"c/6379/dump.rdb": dump, "c/6380/": "", "c/6381/": "", "c/6381/report.json": report, "c/logs/": "",
		"d/east/dump.rdb": dump, "d/east/dump.rdb.tmp": "", "d/west/dump.rdb.partial": dump, "d/north/dump.rdb.part": "", "d/out/other.rdb.partial": dump,
		"e/n1.rdb": dump, "e/n2.rdb.tmp": "", "e/temp-sensors.rdb": dump, "e/temp-1799.42.rdb": dump,
		"f/cache-a/dump.rdb": dump, "f/cache-b/": "", "f/cache-old/": "", "g/east.gz": gz(dump), "g/north.gz": "Access denied", "g/redis.log.gz": gz("text"),
	}, func(t *testing.T, o outcome) {
		assert.Equal(t, []string{
			"a/node0.gz", "b/n1.tar:dump.rdb", "c/6379/dump.rdb", "d/east/dump.rdb", "e/n1.rdb", "e/temp-sensors.rdb", "f/cache-a/dump.rdb", "g/east.gz",
		}, names(o.content))
		assert.Equal(t, []string{
			"a/cache", "a/node1.gz", "a/node3.gz.partial", "b/n2.tar", "c/6380", "c/6381", "d/north/dump.rdb.part", "d/west/dump.rdb.partial", "e/n2.rdb.tmp",
			"f/cache-b", "g/north.gz",
		}, names(o.failed))
		assert.ErrorContains(t, o.failed["c/6380"], `named like "6379", so it may be a lost shard: a folder with no dump`)
	})
}

func TestLinksToOtherFoldersAreFollowedOnce(t *testing.T) {
	elsewhere := files{"dump.rdb": dump}.directory(t)
	o := readPath(t, files{"a/dump.rdb": dump, "b": "-> " + elsewhere, "c": "-> " + elsewhere, "d": "-> a", "e": "-> .."}.directory(t), string(filepath.Separator))
	assert.Equal(t, []string{"a/dump.rdb", "b/dump.rdb"}, names(o.content))
	assert.Equal(t, []string{"c", "d", "e"}, names(o.skipped))
}

func TestAppendOnlyFiles(t *testing.T) {
	const (
		aof             = "appendonlydir/appendonly.aof."
		base, log, list = aof + "2.base.rdb", aof + "2.incr.aof", aof + "manifest"
	)
	early, between, late := dumpAt("1"), dumpAt("1799990000"), dumpAt("1800000000") // when the files were written
	for name, test := range map[string]struct {
		files  files
		read   string
		later  LaterWrites
		damage string
	}{
		"empty log":             {files{aof + "1.base.rdb": early, base: late, log: "", list: manifestText}, base, NoLaterWrites, ""},
		"compressed parts":      {files{base + ".gz": gz(late), log + ".gz": gz(""), list: manifestText}, base + ".gz", NoLaterWrites, ""},
		"later writes":          {files{base: late, log: commands, list: manifestText}, base, UnreadLaterWrites, ""},
		"lost log":              {files{base: late, list: manifestText}, base, "", ""},
		"lost base":             {files{log: "", list: manifestText}, "", "", "is missing"},
		"base of commands":      {files{"a b.1.base.aof": commands, "a b.manifest": `file "a b.1.base.aof" seq 1 type b` + "\r\n"}, "", "", "no RDB snapshot"},
		"older dump":            {files{base: late, log: "", list: manifestText, "dump.rdb": early}, base, NoLaterWrites, ""},
		"older dump first":      {files{base: late, log: commands, list: manifestText, "a.rdb": early}, base, UnreadLaterWrites, ""},
		"newer dump":            {files{base: early, log: commands, list: manifestText, "dump.rdb": late}, "dump.rdb", "", ""},
		"newer log":             {files{base: early, log: newCommands, list: manifestText, "dump.rdb": late}, "dump.rdb", "", "after dump.rdb was saved"},
		"times of the copy":     {files{base: early, log: commands, list: manifestText, "dump.rdb": between}, "dump.rdb", "", "after dump.rdb was saved"},
		"copy, empty log":       {files{base: early, log: "", list: manifestText, "dump.rdb": between}, "dump.rdb", "", ""},
		"dump, lost base":       {files{log: "", list: manifestText, "dump.rdb": late}, "dump.rdb", "", "is missing"},
		"one file, older":       {files{"appendonly.aof": early + commands, "dump.rdb": late}, "dump.rdb", "", ""},
		"one file, newer":       {files{"appendonly.aof": late + commands, "dump.rdb": early}, "appendonly.aof", "", ""},
		"one file, no preamble": {files{"appendonly.aof": newCommands, "dump.rdb": early}, "dump.rdb", "", "later writes are not read"},
	} {
		t.Run(name, func(t *testing.T) {
			inEveryContainer(t, test.files, func(t *testing.T, o outcome) {
				assert.Equal(t, strings.Fields(test.read), append([]string{}, names(o.content)...))
				assert.Equal(t, test.later, o.streams[test.read].LaterWrites)
				if test.damage == "" {
					assert.Empty(t, o.failed)
				} else if assert.Len(t, o.failed, 1) {
					assert.ErrorContains(t, o.failed[names(o.failed)[0]], test.damage)
				}
			})
			if test.later != "" {
				named := filepath.Join(test.files.directory(t), test.read)
				assert.Equal(t, test.later, readPath(t, named, "").streams[""].LaterWrites)
			}
		})
	}
}

func TestTheLaterMemberOfANameCounts(t *testing.T) {
	first := files{"dump.rdb": dumpAt("1"), "other.rdb": dump}.tar()
	updated := first[:len(first)-1024] + files{"./dump.rdb": dumpAt("2")}.tar()
	for _, o := range []outcome{readFile(t, updated), readStdin(t, updated)} {
		assert.Equal(t, map[string]string{"dump.rdb": dumpAt("2"), "other.rdb": dump}, o.content)
		assert.Contains(t, o.skipped["dump.rdb"], "replaced")
	}

	visits := 0
	count := func(Stream) error { visits++; return nil }
	require.NoError(t, File{Name: filepath.Join(files{"x": updated}.directory(t), "x")}.Each(Options{}, count))
	assert.Equal(t, 2, visits)
	assert.ErrorContains(t, stdinFile(strings.NewReader(updated)).Each(Options{}, count), "unpack the archive first")
}

func TestOneBadArgumentDoesNotHideTheOthers(t *testing.T) {
	root, empty := files{"b": dump, "a": dump}.directory(t), t.TempDir()
	set, err := Find([]string{"missing.rdb", empty, root, Stdin}, strings.NewReader(dump))
	require.NoError(t, err)
	var order []string
	for _, f := range set {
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
