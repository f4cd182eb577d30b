package traffic

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/rules"
	"github.com/rdblens/rdblens/parser"
)

func resultOf(t *testing.T, capture string, options Options, dumps ...[]byte) *Result {
	t.Helper()
	options.WithDumps = len(dumps) > 0
	counter := NewCounter(options)
	require.NoError(t, counter.Read(strings.NewReader(capture)))
	var sources analyze.Scanned
	for _, dump := range dumps {
		scanner, err := analyze.NewScanner(bytes.NewReader(dump), analyze.DefaultSettings(), parser.Options{})
		require.NoError(t, err)
		sources = append(sources, scanner.Describe("dump", counter.Join(scanner)))
	}
	return counter.Result(sources)
}

func keyRows(result *Result) (rows []string) {
	for _, key := range result.Keys {
		rows = append(rows, fmt.Sprintf("%d %s %d %d", key.DB, string(key.Key), key.Hits, key.Reads))
	}
	return rows
}

// spread repeats a command, evenly from one time in milliseconds up to another.
func spread(words string, calls, fromMs, toMs int64) string {
	var text strings.Builder
	for i := range calls {
		text.WriteString(monitorLine(1000*fromMs+1000*(toMs-fromMs)*i/calls, 0, words))
	}
	return text.String()
}

func TestCapturesAsPeopleSaveThem(t *testing.T) {
	clean := string(fixtures.Read("demo-monitor.txt"))
	want := resultOf(t, clean, Options{Top: 20})
	require.EqualValues(t, strings.Count(clean, "\n")-1, want.Lines.Commands)
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf)
		require.NoError(t, err)
		return text
	}
	for name, text := range map[string]string{
		"crlf": crlf, "cr": strings.ReplaceAll(clean, "\n", "\r"), "bom": "\ufeff" + clean,
		"utf-16le": utf16(unicode.LittleEndian), "utf-16be": utf16(unicode.BigEndian),
		"nc":         "+" + strings.ReplaceAll(strings.TrimSpace(clean), "\n", "\r\n+") + "\r\n",
		"no ok":      strings.TrimPrefix(clean, "OK\n"),
		"no newline": strings.TrimSpace(clean),
		"spaced":     strings.ReplaceAll(clean, "\n", " \n\n  "),
	} {
		assert.Equal(t, want, resultOf(t, text, Options{Top: 20}), name)
	}
}

func TestBadLinesAreCountedAndNeverShown(t *testing.T) {
	capture := "Warning: secret\nOK\n" + monitorLine(0, 0, "SET a secret") + monitorLine(1, 0, "GRAPH.QUERY secret $ secret") +
		monitorLine(2, 0, "CLIENT secret") + "secret\n" + strings.TrimSuffix(monitorLine(3, 0, "MSET b 1 c secret"), "\"\n")
	result := resultOf(t, capture, Options{Top: 10, MaxRate: 0.5})
	assert.Equal(t, Lines{Commands: 3, Unknown: 2, Cut: 1, Unreadable: 2, FirstUnreadable: []int64{1, 6}}, result.Lines)
	assert.Equal(t, []string{"0 a 1 0"}, keyRows(result))
	text, err := json.Marshal(result)
	require.NoError(t, err)
	assert.NotContains(t, strings.ToLower(string(text)), "secret")
	assert.NotContains(t, string(text), "null")
}

func TestInputThatIsNoCapture(t *testing.T) {
	for _, text := range []string{"", "OK\n", "NOAUTH Authentication required.\n", string(fixtures.Read("lru.rdb"))} {
		assert.ErrorIs(t, NewCounter(Options{}).Read(strings.NewReader(text)), ErrNoCommands)
	}
}

func TestReadErrorLeavesResultIncomplete(t *testing.T) {
	counter, broken := NewCounter(Options{}), errors.New("broken")
	require.ErrorIs(t, counter.Read(io.MultiReader(strings.NewReader(spread("PING", 5, 0, 9)), iotest.ErrReader(broken))), broken)
	assert.False(t, counter.Result(nil).Complete)
}

func TestPeakFindsABurstAcrossTwoSeconds(t *testing.T) {
	capture := monitorLine(0, 0, "PING") + spread("GET a:1", 900, 4900, 5000) + spread("SET a:1 v", 300, 5000, 5100) +
		spread("GET a:2", 2000, 6000, 10000) + monitorLine(10e6, 0, "PING")
	result := resultOf(t, capture, Options{Top: 10, MaxRate: 1000})
	assert.Equal(t, Usage{Hits: 2000, Rate: Rate{200, 500}, Reads: 2000, ReadShare: 1}, result.Keys[0].Usage)
	assert.Equal(t, Usage{Hits: 1200, Rate: Rate{120, 1200}, Reads: 900, ReadShare: 0.75}, result.Keys[1].Usage)
	assert.Equal(t, []Family{{"a:*", Usage{Hits: 3200, Rate: Rate{320, 1200}, Reads: 2900, ReadShare: 0.9063}}}, result.Families)
	require.Len(t, result.Findings, 1)
	assert.Equal(t, rules.HotKey, result.Findings[0].Rule)
	assert.EqualValues(t, "a:1", result.Findings[0].Subject)
	assert.Empty(t, resultOf(t, capture, Options{Top: 10, MaxRate: 1200}).Findings)
}

func TestAnInstantIsNotScaledUp(t *testing.T) {
	result := resultOf(t, spread("GET a", 400, 0, 1), Options{Top: 1, MaxRate: 1000})
	assert.Empty(t, result.Findings)
	assert.Equal(t, []Rate{{Peak: 400}, {Peak: 400}, {Peak: 400}}, []Rate{result.Rate, result.Keys[0].Rate, result.Families[0].Rate})
	assert.Len(t, resultOf(t, spread("GET a", 1001, 0, 100), Options{MaxRate: 1000}).Findings, 1)
}

func TestAScriptCountsByTheCommandsThatItRuns(t *testing.T) {
	for _, script := range []string{"EVAL", "EVAL_RO", "EVALSHA", "EVALSHA_RO", "FCALL", "FCALL_RO"} {
		capture := monitorLine(0, 0, script+" s 2 a unused") + "1700000000.000001 [0 lua] \"get\" \"a\"\n"
		assert.Equal(t, []string{"0 a 1 1"}, keyRows(resultOf(t, capture, Options{Top: 5})), script)
	}
}

func TestOnlyAKeyThatIsNeverWrittenMayMiss(t *testing.T) {
	for other, misses := range map[string]bool{"LLEN q": true, "LPUSH q 1": false} {
		result := resultOf(t, spread("LLEN q", 5, 0, 10)+spread(other, 5, 10, 20), Options{MaxRate: 1}, fixtures.Read("lru.rdb"))
		assert.Equal(t, misses, strings.Contains(result.Findings[0].Message, "misses"), other)
	}
}

func TestUnknownCommandsAreNamedOnRequest(t *testing.T) {
	capture := monitorLine(0, 0, "alias1") + monitorLine(1, 0, "alias2 a")
	assert.Equal(t, []Command{{Command: "(unknown)", Calls: 2, Unknown: true}}, resultOf(t, capture, Options{}).Commands)
	assert.EqualValues(t, "ALIAS1", resultOf(t, capture, Options{NameUnknown: true}).Commands[0].Command)
}

func TestJoinedCaptures(t *testing.T) {
	twoSeconds := func(from int64) string { return "OK\n" + spread("PING", 3, from, from+3000) }
	for name, c := range map[string]struct {
		text    string
		seconds float64
	}{
		"an hour apart":      {twoSeconds(0) + "\ufeff" + twoSeconds(3600e3), 4},
		"after a cut line":   {twoSeconds(0) + `1700000003.000000 [0 lua] "GE` + twoSeconds(3600e3), 4},
		"shards, together":   {twoSeconds(0) + twoSeconds(1000), 3},
		"earlier, and no OK": {twoSeconds(3600e3) + twoSeconds(0)[3:], 4},
	} {
		result := resultOf(t, c.text, Options{})
		assert.InDelta(t, c.seconds, result.Seconds, 1e-9, name)
		assert.EqualValues(t, 2, result.Captures, name)
	}
}

func TestClientsAreGroupedByHost(t *testing.T) {
	var capture string
	for _, client := range []string{"[::1]:1", "[::1]:2", "[::1]:2", "10.0.0.1:1", "unix:/a:b", "lua"} {
		capture += "1.000000 [0 " + client + "] \"PING\"\n"
	}
	assert.Equal(t, []Client{{"[::1]", 2, 3, 0}, {"10.0.0.1", 1, 1, 0}, {"lua", 0, 1, 0}, {"unix:/a:b", 0, 1, 0}},
		resultOf(t, capture, Options{Top: 10}).Clients)
}

func TestFloodOfKeysKeepsItsBound(t *testing.T) {
	var capture strings.Builder
	const flood = 2 * exactKeys
	capture.WriteString(monitorLine(0, 0, "HGETALL show:1042:notes"))
	for i := range int64(flood) {
		if capture.WriteString(monitorLine(i, 0, fmt.Sprint("GET item:", i))); i > exactKeys && i%75 == 1 {
			capture.WriteString(monitorLine(i, 0, "GET late"))
		}
	}
	result := resultOf(t, capture.String(), Options{Top: 1}, fixtures.Read("demo.rdb"))
	late := result.Keys[0]
	assert.EqualValues(t, "late", late.Key)
	assert.True(t, late.Hits <= 1000 && 1000 <= late.Hits+late.Missed && late.Missed <= result.Bounds.KeyHits, late)
	assert.Positive(t, result.Bounds.KeyHits)
	assert.EqualValues(t, flood, result.Families[0].Hits)
	assert.EqualValues(t, "show:1042:notes", result.WholeValues[0].Key, "a big key counts though it was read once")
}

func TestWholeValueCalls(t *testing.T) {
	for words, want := range map[string]bool{
		"GET a": true, "DEL a": true, "UNLINK a": false, "HGET a f": false,
		"LRANGE a 0 -1": true, "LRANGE a 0 10": false, "ZRANGE a 0 -1 WITHSCORES": true,
		"ZRANGE a 0 -1 BYSCORE": false, "ZRANGE a +inf -inf BYSCORE REV": true,
		"ZRANGE a - + BYLEX REV WITHSCORES LIMIT 0 1": false, "ZRANGEBYSCORE a -INF inf": true,
		"XRANGE a - +": true, "XRANGE a - + COUNT 1": false, "SUNIONSTORE a b": false,
	} {
		counter := NewCounter(Options{WithDumps: true})
		require.NoError(t, counter.Read(strings.NewReader(monitorLine(0, 0, words))))
		for id, row := range counter.keys.All() {
			if string(id[dbBytes:]) == "a" {
				assert.Equal(t, want, row.Value.whole.calls == 1, words)
			}
		}
	}
}

func TestJoin(t *testing.T) {
	capture := spread("ZSCORE chart:episodes m", 50, 0, 1000) + spread("HGETALL show:1042:notes", 3, 1000, 2000) +
		spread("GET plays:log", 2, 2000, 3000) + monitorLine(3e6, 1, "HGETALL show:1042:notes")
	dump := fixtures.Read("demo.rdb")
	result := resultOf(t, capture, Options{Top: 10}, dump, dump)
	assert.True(t, result.Complete)
	for _, truth := range fixtures.Answers("demo.rdb").Keys {
		if truth.Name == "show:1042:notes" {
			assert.InEpsilon(t, truth.Memory, result.Keys[1].Memory, 0.01)
		}
	}
	require.Len(t, result.WholeValues, 1, "GET fails on a stream, and a key counts once")
	assert.Equal(t, 3*result.Keys[1].Memory, result.WholeValues[0].Bytes)
	assert.True(t, result.Keys[3].Absent, "the key is in another database")
	assert.Nil(t, result.Keys[3].Size)

	damaged := resultOf(t, capture, Options{Top: 10}, dump[:len(dump)-1])
	assert.False(t, damaged.Complete)
	assert.False(t, damaged.Keys[3].Absent)
}

func TestNoAllocationPerLine(t *testing.T) {
	counter, capture := NewCounter(Options{WithDumps: true}), bytes.Repeat(fixtures.Read("demo-monitor.txt")[3:], 10)
	require.NoError(t, counter.Read(bytes.NewReader(capture)))
	counter.families.finish() // the families are learned once
	allocations := testing.AllocsPerRun(3, func() { require.NoError(t, counter.Read(bytes.NewReader(capture))) })
	assert.Less(t, allocations, 60.0, "for 6,000 lines")
}

func FuzzCapture(f *testing.F) {
	for _, words := range []string{
		"MSET a 1 b 2", "EVAL s 1 a b", "XREAD COUNT 1 STREAMS a 0", "SORT a BY b STORE c", "XINFO STREAM a",
		`MIGRATE h 1  0 9 KEYS a\xff\"`, "ZRANGE a -inf +inf BYSCORE", "STRALGO LCS KEYS a b", "MSETEX 1 a 1",
	} {
		f.Add([]byte("OK\r\n+" + monitorLine(0, 0, words) + monitorLine(2e6, 1, "GET user:1:a")))
	}
	f.Add([]byte("\xff\xfeO\x00K\x00\n\x00"))
	f.Add([]byte("1.000000 [0 [::1]:5] \"GET\" \"aOK\n"))
	f.Fuzz(func(t *testing.T, capture []byte) {
		read := func(src io.Reader) *Result {
			counter := NewCounter(Options{Top: 1 << 20, MaxRate: 1, WithDumps: true})
			if err := counter.Read(src); err != nil {
				require.ErrorIs(t, err, ErrNoCommands)
			}
			return counter.Result(nil)
		}
		result := read(bytes.NewReader(capture))
		require.Equal(t, result, read(iotest.OneByteReader(bytes.NewReader(capture))))
		var calls, keyHits, familyHits int64
		for _, command := range result.Commands {
			calls += command.Calls
		}
		for _, key := range result.Keys {
			keyHits += key.Hits
		}
		for _, family := range result.Families {
			familyHits += family.Hits
		}
		if result.Bounds == (Bounds{}) {
			require.Equal(t, []int64{result.Lines.Commands, result.Hits, result.Hits}, []int64{calls, keyHits, familyHits})
		}
		_, err := json.Marshal(result)
		require.NoError(t, err)
	})
}
