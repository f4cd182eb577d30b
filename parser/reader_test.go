package parser

import (
	"bytes"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/fixtures"
)

func fixtureNames() []string {
	paths, _ := filepath.Glob(fixtures.Path("types/*.rdb"))
	names := []string{"odd-keys.rdb", "demo.rdb"}
	for _, path := range paths {
		names = append(names, "types/"+filepath.Base(path))
	}
	return names
}

func fixture(t testing.TB, name string) []byte {
	dump, err := os.ReadFile(fixtures.Path(name))
	require.NoError(t, err)
	return dump
}

func TestKeysAreWhatTheServerSays(t *testing.T) {
	require.Len(t, fixtureNames(), 10)
	for _, name := range fixtureNames() {
		keys, err := readDump(fixture(t, name), false)
		require.NoError(t, err, name)
		got, want := map[fixtures.Key]int{}, map[fixtures.Key]int{}
		for _, k := range keys {
			got[fixtures.Key{DB: k.DB, Name: string(k.Key), Type: k.TypeName(), Elements: k.Elements, ExpiresMS: k.ExpiresMs}]++
		}
		for _, k := range fixtures.Answers(name).Keys {
			k.Encoding, k.Memory = "", 0
			want[k]++
		}
		assert.Equal(t, want, got, name)
	}
}

type randomReads struct {
	io.Reader
	random *rand.Rand
}

func (r randomReads) Read(p []byte) (int, error) {
	return r.Reader.Read(p[:min(len(p), r.random.IntN(1<<r.random.IntN(12)))])
}

func TestNeitherChunkingNorDetailChangesTheResult(t *testing.T) {
	for _, name := range fixtureNames() {
		dump := fixture(t, name)
		want, err := readDump(dump, true)
		require.NoError(t, err)
		for _, r := range []*Reader{
			NewReader(iotest.OneByteReader(bytes.NewReader(dump))),
			NewReader(iotest.DataErrReader(bytes.NewReader(dump))),
			NewReader(randomReads{bytes.NewReader(dump), rand.New(rand.NewPCG(1, 1))}),
			NewReaderOptions(iotest.HalfReader(bytes.NewReader(dump)), Options{ReadAhead: true}),
		} {
			got, err := readAll(r, true)
			require.NoError(t, err, name)
			require.Equal(t, want, got, name)
			require.Equal(t, ChecksumOK, r.Info().Checksum)
		}
		batched, err := readInBatches(dump)
		require.NoError(t, err)
		require.Equal(t, want, batched)
		measured, err := readDump(dump, false)
		require.NoError(t, err)
		for i := range want {
			require.Equal(t, want[i].Entry, measured[i].Entry)
		}
	}
}

func TestLayouts(t *testing.T) {
	k, dragonfly := str("k"), "\xfa"+str("redis-ver", "6.2.11")+"\xfa"+str("df-ver", "v1.30")
	template := "\xf2\x07\x02" + str("f", "g")
	for name, test := range map[string]struct {
		header, record, typ string
		elements, largest   int64
		value               string
	}{
		"plain list":              {"REDIS0001", "\x01" + k + "\x02" + str("abc") + "\xc1\x18\xfc", "list", 2, 5, "abc;-1000;"},
		"text scores":             {"REDIS0002", "\x03" + k + "\x03" + str("a", "1.5", "b") + "\xfe" + str("c") + "\xff", "zset", 3, 1, "a score 1.5;b score +Inf;c score -Inf;"},
		"zipmap with padding":     {"REDIS0003", "\x09" + k + str("\x02\x01f\x01\x02v..\x01g\xfe\x02\x00\x00\x00\x00ww\xff"), "hash", 2, Absent, "f=v;g=ww;"},
		"zipmap of unknown count": {"REDIS0003", "\x09" + k + str("\xfe\x01f\x01\x00v\xff"), "hash", 1, Absent, "f=v;"},
		"ziplist integers": {
			"REDIS0006", "\x0a" + k + str(ziplistOf(6, "\x00\xf1\x02\xfd\x02\xfe\x80\x03\xf0\xff\xff\xff\xfe\x05\x00\x00\x00\xe0"+le(8, math.MinInt64)+"\x0a\x40\x01x")),
			"list", 6, Absent, "0;12;-128;-1;-9223372036854775808;x;",
		},
		"saturated ziplist":  {"REDIS0006", "\x0d" + k + str(ziplistOf(0xffff, "\x00\x01f\x03\x01v")), "hash", 1, Absent, "f=v;"},
		"saturated listpack": {"REDIS0011", "\x14" + k + str(listpackOf(0xffff, "\x7f\x01\xdf\xff\x02\xf2\x00\x00\x80\x04")), "set", 3, Absent, "127;-1;-8388608;"},
		"both back-lengths of 16383": {
			"REDIS0011", "\x14" + k + str(listpackOf(2, "\xf0"+le(4, 16378)+strings.Repeat("x", 16378)+"\x00\xff\xff\xf0"+le(4, 16378)+strings.Repeat("y", 16378)+"\x7f\xff")),
			"set", 2, Absent, strings.Repeat("x", 16378) + ";" + strings.Repeat("y", 16378) + ";",
		},
		"bare list node": {
			"REDIS0011", "\x12" + k + "\x02\x02" + str(listpackOf(2, "\x01\x01\x02\x01")) + "\x01" + str("a large element"),
			"list", 3, 15, "1;2;a large element;",
		},
		"overlapping LZF":   {"REDIS0006", "\x00" + k + "\xc3\x06\x1e\x01ab\xe0\x13\x01", "string", 30, Absent, strings.Repeat("ab", 15)},
		"field TTLs, RC":    {"REDIS0012", "\x16" + k + "\x02" + number(5000) + str("f", "v") + "\x00" + str("g", "ww"), "hash", 2, 3, "f=v until 5000;g=ww;"},
		"field TTLs":        {"REDIS0012", "\x18" + k + le(8, 5000) + "\x02\x03" + str("f", "v") + "\x00" + str("g", "w"), "hash", 2, 2, "f=v until 5002;g=w;"},
		"Valkey field TTLs": {"VALKEY080", "\x16" + k + "\x02" + str("f", "v") + le(8, 5000) + str("g", "w") + le(8, -1), "hash", 2, 2, "f=v until 5000;g=w;"},
		"module":            {"REDIS0008", "\x07" + k + "\x81\x45\xe2\x52\x38\xdf\x91\x2c\x00\x02\x07\x03abcd\x04abcdefgh\x05" + str("{}") + "\x00", "ReJSON-RL", Absent, Absent, ""},
		"key metadata":      {"REDIS0013", "\xf3\x01meta\x02\x2a\x00\x00" + k + str("v"), "string", 1, Absent, "v"},
		"function, RC":      {"REDIS0010", "\xf6" + str("lib", "lua") + "\x01" + str("about", "code") + "\x00" + k + str("v"), "string", 1, Absent, "v"},
		"slot import":       {"VALKEY080", "\xf3" + str("job") + "\x01\x01\x09\x00" + k + str("v"), "string", 1, Absent, "v"},
		"template table":    {"REDIS0015", template + "\x20" + k + "\x07" + str("v", "ww"), "hash", 2, 3, "f=v;g=ww;"},
		"template listpack": {"REDIS0015", template + "\x1e" + k + str(listpackOf(3, "\x07\x01\x81v\x02\x09\x01")), "hash", 2, Absent, "f=v;g=9;"},
		"KeyDB cron":        {"REDIS0009", "\x40" + k + str("script") + le(8, 1) + le(8, 2) + "\x01" + str("key") + "\x00", "cron", Absent, Absent, ""},
		"Enterprise":        {"REDIS0012", "\x79\x05\x6b\x09\x00" + k + str("v"), "string", 1, Absent, "v"},
		"Dragonfly JSON":    {"REDIS0009", dragonfly + "\xdc" + le(4, 3) + le(4, 9) + "\x1e" + k + str("{}"), "ReJSON-RL", Absent, Absent, ""},
		"Dragonfly set":     {"REDIS0009", dragonfly + "\x20" + k + "\x02" + str("a", "-1", "b", "10"), "set", 2, 1, "a;b until 1675209610000;"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, withValues := range []bool{false, true} {
				keys, err := readDump(dumpOf(test.header, test.record), withValues)
				require.NoError(t, err)
				require.Len(t, keys, 1)
				assert.Equal(t, []any{"k", test.typ, test.elements, test.largest}, []any{string(keys[0].Key), keys[0].TypeName(), keys[0].Elements, keys[0].Largest})
				if withValues {
					assert.Equal(t, test.value, keys[0].value)
				}
			}
		})
	}
}

func TestPrefixesBelongToOneKey(t *testing.T) {
	first := "\xfd" + le(4, 2_000_000_000) + "\xf9\x07\xfa" + str("mvcc-tstamp", "1") + "\xf8\x09\x00" + str("a", "v")
	keys, err := readDump(dumpOf("REDIS0009", "\xfe\x03", first, "\x00"+str("b", "v")), false)
	require.NoError(t, err)
	a, b := keys[0], keys[1]
	assert.Equal(t, []any{3, int64(2e12), 7, int64(9), int64(11), int64(len(first))}, []any{a.DB, a.ExpiresMs, a.Freq, a.Idle, a.Offset, a.Disk})
	assert.Equal(t, []any{3, false, Absent, int64(Absent), int64(5)}, []any{b.DB, b.HasExpiry, b.Freq, b.Idle, b.Disk})
}

func TestIntegersAreThoseThatRoundTrip(t *testing.T) {
	texts := []string{"", "-", "-0", "+1", "01", " 1", "1.0", "1234567:", "9223372036854775808", "-9223372036854775809", "18446744073709551617"}
	for n := int64(1); n > 0; n = n<<1 + n>>2 {
		texts = append(texts, strconv.FormatInt(n, 10), strconv.FormatInt(-n, 10))
	}
	for digits := range 19 {
		texts = append(texts, "1"+strings.Repeat("0", digits), strings.Repeat("9", digits))
	}
	for _, text := range append(texts, "0", "9223372036854775807", "-9223372036854775808") {
		want, _ := strconv.ParseInt(text, 10, 64)
		got, isInt := parseInt([]byte(text))
		require.Equal(t, strconv.FormatInt(want, 10) == text, isInt, text)
		if isInt {
			require.Equal(t, []int64{want, int64(len(text))}, []int64{got, decimalLength(got)})
		}
	}
}

func TestNoAllocationPerKey(t *testing.T) {
	dump := fixture(t, "demo.rdb")
	allocations := testing.AllocsPerRun(3, func() {
		for r := NewReader(bytes.NewReader(dump)); ; {
			if _, err := r.Next(); err != nil {
				return
			}
		}
	})
	assert.Less(t, allocations, 50.0, "for thousands of keys")
}

type lengthSum struct {
	NopVisitor
	sum int64
}

func (l *lengthSum) Lengths(lengths []int64) {
	for _, length := range lengths {
		l.sum += length
	}
}

func TestEachWatcherGetsWhatItAskedFor(t *testing.T) {
	r := NewReader(bytes.NewReader(dumpOf("REDIS0011", "\x04"+str("k")+"\x02"+str("f", "vvv", "gg", "w"))))
	_, err := r.NextKey()
	require.NoError(t, err)
	var elements transcript
	var lengths lengthSum
	require.NoError(t, r.ReadValue(&elements, nil, &lengths))
	assert.Equal(t, "f=vvv;gg=w;", elements.Buffer.String())
	assert.EqualValues(t, 7, lengths.sum)
}

func TestUnknownLagIsNotZero(t *testing.T) {
	lagAfter := func(delivered string) int64 {
		stream := "\x0f" + str("k") + "\x00\x05\x09\x00" + "\x01" + str("g") + delivered + "\x00\x00"
		keys, err := readDump(dumpOf("REDIS0009", stream), false)
		require.NoError(t, err)
		return keys[0].Backlog.Lag
	}
	assert.Equal(t, []int64{5, Absent, 0}, []int64{lagAfter("\x00\x00"), lagAfter("\x04\x00"), lagAfter("\x09\x00")})
}

func TestShortValuesMeasureTheSameEitherWay(t *testing.T) {
	values := []string{"\xc0\x00", "\xc0\x80", "\xc1\xff\x7f", "\xc2\x00\x00\x00\x80"}
	for size := range 70 {
		for _, text := range []string{"1234567890", "-123456789", "12345678x0", "x123456789", "abcdefghij"} {
			values = append(values, str(strings.Repeat(text, 7)[:size]))
		}
	}
	dump := dumpOf("REDIS0011", "\x00"+str("k")+strings.Join(values, "\x00"+str("k")))
	measured, err := readDump(dump, false)
	require.NoError(t, err)
	read, err := readDump(dump, true)
	require.NoError(t, err)
	for i, key := range read {
		require.Equal(t, key.Entry, measured[i].Entry)
		require.Len(t, key.value, int(key.Elements))
	}
}

func TestOnlyASaveTimeAheadOfTheKeysCounts(t *testing.T) {
	r := NewReader(bytes.NewReader(dumpOf("REDIS0011", "\xfa"+str("ctime", "5"), "\x00"+str("k", "v"), "\xfa"+str("ctime", "9"))))
	_, err := readAll(r, false)
	require.NoError(t, err)
	assert.EqualValues(t, 5, r.Info().SavedAt)
}
