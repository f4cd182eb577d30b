package export

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/internal/testserver"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

var formats = []Format{JSONL, RESP, RDB}

const (
	redis72 = "REDIS0011"
	badLZF  = "\xc3\x03\x30\xe0\xff\xff" // of the right length, so that skipping it shows nothing
)

func names(t *testing.T, dump []byte) (all []string, info *parser.Info) {
	t.Helper()
	r := parser.NewReader(bytes.NewReader(dump))
	for {
		e, err := r.Next()
		if errors.Is(err, io.EOF) {
			return all, r.Info()
		}
		require.NoError(t, err)
		all = append(all, string(e.Key))
	}
}

func filtered(format Format, filter analyze.Filter) Options {
	return Options{Format: format, Settings: analyze.Settings{Filter: filter}}
}

func fixtureNames() []string {
	all := []string{"demo.rdb", "odd-keys.rdb"}
	for _, release := range testserver.Releases {
		all = append(all, "types/"+release+".rdb")
	}
	return all
}

func TestUnverifiedDataStaysUnverified(t *testing.T) {
	unsummed := madeUp(redis72, stringKey("a", "1"))
	clear(unsummed[len(unsummed)-8:])
	_, info := names(t, export(t, Options{Format: RDB}, saved(t, madeUp(redis72)), saved(t, unsummed)))
	assert.Equal(t, parser.ChecksumAbsent, info.Checksum)
}

func TestSelectChoosesByDatabaseAndName(t *testing.T) {
	path := saved(t, madeUp(redis72, stringKey("a", ""), stringKey("b", ""), "\xfe\x01", stringKey("a", "")))
	got := lines(t, export(t, Options{Format: JSONL, Select: func(db int, name []byte) bool { return db == 0 && name[0] == 'a' }}, path))
	assert.Equal(t, []line{{Key: "a", Type: "string", Value: []byte(`""`)}}, got)
}

func TestWhatAFormatCannotCarryIsNamed(t *testing.T) {
	key := text("odd")
	for name, c := range map[string]struct {
		dump     []byte
		refusers []Format
	}{
		"module":       {madeUp(redis72, "\x07"+key+"\x81"+word(1)+"\x02\x01\x00"), []Format{JSONL}},
		"metadata":     {madeUp("REDIS0014", "\xf3\x01abcd\x00"+stringKey("odd", "")), []Format{JSONL, RESP}},
		"NaN":          {madeUp(redis72, "\x03"+key+"\x01"+text("m")+"\xfd"), []Format{RESP}},
		"member TTL":   {madeUp("REDIS0009", aux("df-ver", "1"), "\x20"+key+"\x01"+text("m")+text("9")), []Format{RESP}},
		"KeyDB":        {madeUp("REDIS0009", "\x02"+key+"\x01"+text("m"), aux("keydb-subexpire-key", "m")), []Format{JSONL, RESP}},
		"a name twice": {madeUp(redis72, stringKey("odd", "1"), stringKey("b", ""), stringKey("odd", "2")), []Format{RESP, RDB}},
	} {
		path := saved(t, c.dump)
		for _, format := range formats {
			if slices.Contains(c.refusers, format) {
				_, err := Prepare(files(t, path), Options{Format: format})
				assert.ErrorContains(t, err, "cannot export odd in database 0", "%s as %s", name, format)
			} else {
				assert.Contains(t, string(export(t, Options{Format: format}, path)), "odd", "%s as %s", name, format)
			}
			export(t, filtered(format, analyze.Filter{Exclude: []string{"odd"}}), path)
		}
	}
}

func TestExpiredKeysAreSkippedAndCounted(t *testing.T) {
	path := saved(t, madeUp(redis72, expiring(999_999)+stringKey("gone", ""), expiring(1_000_001)+stringKey("alive", "")))
	for _, format := range formats {
		plan, out := exported(t, Options{Format: format}, files(t, path))
		assert.Equal(t, []int64{1, 1}, []int64{plan.Keys, plan.Expired})
		assert.Contains(t, string(out), "alive")
		assert.NotContains(t, string(out), "gone")
	}
	assert.Contains(t, string(export(t, filtered(JSONL, analyze.Filter{TTL: summary.TTLExpired}), path)), "gone")
}

func TestDamageStopsAllButSalvage(t *testing.T) {
	good := []string{stringKey("a", "1"), stringKey("b", "2")}
	whole := madeUp(redis72, append(good, stringKey("c", "3"))...)
	flipped := bytes.Clone(whole)
	flipped[len(flipped)-1] ^= 1
	for name, c := range map[string]struct {
		dump []byte
		want []string
	}{
		"cut":      {whole[:len(whole)-10], []string{"a", "b"}},
		"checksum": {flipped, []string{"a", "b", "c"}},
		"string":   {madeUp(redis72, append(good, "\x00"+text("c")+badLZF, stringKey("d", ""))...), []string{"a", "b"}},
		"member":   {madeUp(redis72, append(good, "\x02"+text("c")+"\x01"+badLZF)...), []string{"a", "b"}},
		"listpack": {madeUp(redis72, append(good, "\x14"+text("c")+text("\x0b\x00\x00\x00\x02\x00\x01\x01\xf9\x01\xff"))...), []string{"a", "b"}},
	} {
		path := saved(t, c.dump)
		for _, format := range formats {
			_, err := Prepare(files(t, path), Options{Format: format})
			require.ErrorAs(t, err, new(*parser.Error), name)

			plan, out := exported(t, Options{Format: format, Salvage: true}, files(t, path))
			assert.Len(t, plan.Damage, 1, name)
			assert.Len(t, c.want, int(plan.Keys), name)
			switch format {
			case RDB:
				keys, info := names(t, out)
				assert.Equal(t, c.want, keys, name)
				assert.Equal(t, parser.ChecksumAbsent, info.Checksum)
			case JSONL:
				assert.Len(t, lines(t, out), len(c.want), name)
			case RESP:
				words, _ := commands(t, out)
				assert.Len(t, words, 4+len(c.want), name)
				assert.Contains(t, string(out), "ERR the dump was not whole")
			}
		}
	}
	_, err := Prepare(files(t, saved(t, []byte("no dump at all"))), Options{Format: RDB, Salvage: true})
	assert.ErrorIs(t, err, parser.ErrNotDump)
}

func TestSalvageIsTheSameHoweverFarItReadAhead(t *testing.T) {
	var outputs [][]byte
	for _, after := range []string{"a", "b"} {
		far := stringKey("far", strings.Repeat("x", blockBytes)+after)
		dump := madeUp(redis72, stringKey("a", "1"), "\x60", far)
		outputs = append(outputs, export(t, Options{Format: RESP, Salvage: true}, saved(t, dump)))
	}
	assert.Equal(t, outputs[0], outputs[1])
}

func TestNoChangedByteIsWritten(t *testing.T) {
	for _, format := range formats {
		path := saved(t, madeUp(redis72, stringKey("key", "before")))
		plan, err := Prepare(files(t, path), Options{Format: format})
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(path, madeUp(redis72, stringKey("key", "second")), 0o600))
		var out bytes.Buffer
		assert.ErrorIs(t, plan.Write(&out), errChanged)
		assert.NotContains(t, out.String(), "second")
		plan.Close()
	}
}

func TestOutputIsTheSameHoweverTheDumpArrives(t *testing.T) {
	path := fixtures.Path("demo.rdb")
	plain, err := os.ReadFile(path)
	require.NoError(t, err)
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, _ = zipper.Write(plain)
	require.NoError(t, zipper.Close())
	for _, format := range formats {
		want := export(t, Options{Format: format}, path)
		assert.True(t, bytes.Equal(want, export(t, Options{Format: format}, saved(t, zipped.Bytes()))))
		for _, content := range [][]byte{plain, zipped.Bytes()} {
			set, err := input.Find([]string{input.Stdin}, iotest.HalfReader(bytes.NewReader(content)))
			require.NoError(t, err)
			_, got := exported(t, Options{Format: format, Input: input.Options{SingleThreaded: true}}, set)
			assert.True(t, bytes.Equal(want, got))
		}
	}
}

func TestWorkersWriteWhatOneThreadDoes(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(mostWorkers))
	var records []string
	for i := range 40_000 {
		name, value := fmt.Sprint(i), strings.Repeat("v", i%150)
		switch {
		case i%9000 == 8999:
			records = append(records, "\xfe"+string(byte(i/9000)), stringKey(name, strings.Repeat("\xff", 2*longestHeldString)))
		case i%2 == 0:
			records = append(records, stringKey(name, value))
		default:
			records = append(records, "\x02"+text(name)+"\x01"+text(value))
		}
	}
	path := saved(t, madeUp(redis72, records...))
	for _, format := range formats {
		plan, out := exported(t, Options{Format: format}, files(t, path))
		require.Equal(t, mostWorkers, plan.workers())
		assert.True(t, bytes.Equal(export(t, Options{Format: format, Input: input.Options{SingleThreaded: true}}, path), out))
	}
	plan, err := Prepare(files(t, path), Options{Format: RESP})
	require.NoError(t, err)
	defer plan.Close()
	assert.Equal(t, io.ErrClosedPipe, plan.Write(closedPipe()))
	changed := madeUp(redis72, records...)
	changed[len(changed)/2]++
	require.NoError(t, os.WriteFile(path, changed, 0o600))
	assert.ErrorIs(t, plan.Write(io.Discard), errChanged)

	// Damage that only expanding shows is found wherever it falls, and the first is named.
	for i := 39_000; i > 0; i -= 6000 {
		records[i] = "\x00" + text(fmt.Sprint("bad", i)) + badLZF
		_, err := Prepare(files(t, saved(t, madeUp(redis72, records...))), Options{Format: RESP})
		assert.ErrorContains(t, err, fmt.Sprint("in key bad", i))
	}
}

func closedPipe() io.Writer {
	reader, writer := io.Pipe()
	_ = reader.Close()
	return writer
}

func TestAFailedWriteIsReported(t *testing.T) {
	for _, format := range formats {
		plan, err := Prepare(files(t, fixtures.Path("demo.rdb")), Options{Format: format})
		require.NoError(t, err)
		assert.Equal(t, io.ErrClosedPipe, plan.Write(closedPipe()))
		plan.Close()
	}
}

func TestCommandsAreBoundedAndStayInOneSlot(t *testing.T) {
	odd := madeUp(redis72, stringKey("long", strings.Repeat("x", 3<<20)))
	for _, name := range []string{"", "{}", "a}b", "{a", "{}{b}", "x{tag}y"} {
		odd = madeUp(redis72, string(odd[len(redis72):len(odd)-9]), "\x02"+text(name)+"\x01"+text("m"))
	}
	for _, path := range []string{fixtures.Path("types/redis-8.8.0.rdb"), saved(t, odd)} {
		words, raw := commands(t, export(t, Options{Format: RESP}, path))
		for i, command := range words {
			require.Less(t, len(command), 1100)
			require.True(t, strings.HasSuffix(command[len(command)-1], "end"))
			require.Less(t, len(raw[i]), 1<<20+1000)
			if command[0] == "EVALSHA" {
				want, _ := keyname.Slot([]byte(command[3]))
				for _, key := range command[4 : 3+command[2][0]-'0'] {
					slot, _ := keyname.Slot([]byte(key))
					require.Equal(t, want, slot)
				}
			}
		}
	}
}

func TestSplitFindsOneKey(t *testing.T) {
	path := saved(t, madeUp(redis72, stringKey("twice", ""), expiring(1)+stringKey("gone", ""),
		stringKey("text", "abcdefg"), stringKey("text:shard:9", ""), "\xfe\x01", stringKey("twice", "")))
	for key, want := range map[string]error{"twice": ErrAmbiguous, "gone": ErrNoKey, "tex": ErrNoKey} {
		_, err := PrepareSplit(files(t, path), []string{key}, 2, Options{})
		assert.ErrorIs(t, err, want)
	}
	_, err := PrepareSplit(files(t, fixtures.Path("demo.rdb")), []string{"plays:log"}, 2, Options{})
	assert.ErrorIs(t, err, ErrCannotSplit)

	split(t, path, "twice", 2, filtered(RESP, analyze.Filter{DBs: []int{1}}))
	s, _ := split(t, path, "text", 5, Options{})
	assert.EqualValues(t, 1, s.Taken)
	var lengths []int64
	for _, shard := range s.Shards {
		lengths = append(lengths, shard.Elements)
	}
	assert.Equal(t, []int64{2, 2, 2, 1, 0}, lengths)
}
