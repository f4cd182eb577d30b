package inspect

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

func search(t *testing.T, typed string, options Options, dumps ...[]byte) *Result {
	t.Helper()
	s := NewSearch(keyname.Candidates(typed), options)
	var sources analyze.Scanned
	for i, dump := range dumps {
		scanner, err := analyze.NewScanner(bytes.NewReader(dump), analyze.DefaultSettings(), parser.Options{})
		require.NoError(t, err)
		name := fmt.Sprint("dump", i)
		sources = append(sources, scanner.Describe(name, s.Scan(scanner, name)))
	}
	return s.Result(sources)
}

func appendLength(dst []byte, n int) []byte {
	if n < 64 {
		return append(dst, byte(n))
	}
	return binary.BigEndian.AppendUint32(append(dst, 0x80), uint32(n))
}

// record writes a string, or a set or hash as a table.
func record(db int, layout parser.Layout, key string, texts ...string) []byte {
	out := append(appendLength([]byte{parser.OpSelectDB, byte(db), byte(layout)}, len(key)), key...)
	switch layout {
	case parser.LayoutHashTable:
		out = appendLength(out, len(texts)/2)
	case parser.LayoutSetTable:
		out = appendLength(out, len(texts))
	}
	for _, text := range texts {
		out = append(appendLength(out, len(text)), text...)
	}
	return out
}

func dumpOf(records ...[]byte) []byte {
	return append(append([]byte("REDIS0011"), bytes.Join(records, nil)...), parser.OpEnd, 0, 0, 0, 0, 0, 0, 0, 0)
}

func toJSON(t *testing.T, result *Result) string {
	text, err := json.Marshal(result)
	require.NoError(t, err)
	return string(text)
}

func TestEveryTypeAddsUp(t *testing.T) {
	for _, name := range []string{"types/redis-6.2.6.rdb", "types/redis-8.8.0.rdb", "types/valkey-9.1.0.rdb", "odd-keys.rdb"} {
		dump := fixtures.Read(name)
		for _, truth := range fixtures.Answers(name).Keys {
			result := search(t, keyname.Display(truth.Name), Options{DBs: []int{truth.DB}, Top: 3}, dump)
			require.NotNil(t, result.Key, truth.Name)
			assert.Equal(t, truth.Name, string(result.Key.Name))
			assert.NotContains(t, toJSON(t, result), ":null")
			counted := result.Bytes
			if truth.Type != "string" {
				counted = 0
				for _, class := range result.Sizes {
					counted += class.Elements
				}
			}
			assert.Equal(t, truth.Elements, counted, truth.Name)
		}
	}
}

func TestValuesShowOnlyOnRequestAndCutShort(t *testing.T) {
	long := "secret" + strings.Repeat("界", 100) + "tail"
	dump := dumpOf(record(0, parser.LayoutString, "string", long), record(0, parser.LayoutSetTable, "set", "secret", long),
		record(0, parser.LayoutHashTable, "hash", "f", "secret", "g", long))
	for _, key := range []string{"string", "set", "hash"} {
		assert.NotContains(t, toJSON(t, search(t, key, Options{Top: 5}, dump)), "secret")
		assert.Contains(t, toJSON(t, search(t, key, Options{Top: 5, Values: true}, dump)), `"secret`+strings.Repeat("界", 24)+`"`)
	}
	assert.Equal(t, []Element{{Name: "#2", Bytes: 310}, {Name: "#1", Bytes: 6}}, search(t, "set", Options{Top: 5}, dump).Largest)
}

func TestBigHashIsSampledWithoutMissingItsOneHugeField(t *testing.T) {
	const fields = 100_000
	var texts []string
	for i := range fields {
		texts = append(texts, fmt.Sprint([]string{"rare:", "usual:", "usual:", "usual:"}[i%4], i), "v")
	}
	texts[2*777+1] = strings.Repeat("abc", 1e6)
	result := search(t, "h", Options{Top: 2}, dumpOf(record(0, parser.LayoutHashTable, "h", texts...)))
	assert.Equal(t, Element{Name: "usual:777", Bytes: 3e6 + 9}, result.Largest[0])
	assert.EqualValues(t, 3e6+9, result.Key.Largest)
	assert.Less(t, result.Fields.Sampled, result.Fields.Count)
	assert.EqualValues(t, "usual:*", result.Fields.Patterns[0].Pattern)
	assert.InEpsilon(t, 0.75*fields, result.Fields.Patterns[0].Fields, 0.02)
	assert.EqualValues(t, 3e6+fields-1, result.Compression.Bytes)
	assert.InEpsilon(t, 3e6, result.Compression.Saving, 0.01)
}

func TestStringIsSampledThroughout(t *testing.T) {
	noise := make([]byte, 3<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	dump := dumpOf(record(0, parser.LayoutString, "half", string(make([]byte, len(noise)))+string(noise)),
		record(0, parser.LayoutString, "noise", string(noise)),
		record(0, parser.LayoutString, "hex", fmt.Sprintf("%x", noise[:20_000])),
		record(0, parser.LayoutString, "huge", string(make([]byte, stringReach+1))))
	assert.InEpsilon(t, len(noise), search(t, "half", Options{}, dump).Compression.Saving, 0.02)
	assert.InEpsilon(t, 20_000, search(t, "hex", Options{}, dump).Compression.Saving, 0.05)
	assert.Zero(t, search(t, "noise", Options{}, dump).Compression.Saving)
	assert.EqualValues(t, stringReach, search(t, "huge", Options{}, dump).Compression.Reach)
}

func TestSampleOfUnknownLengthIsEven(t *testing.T) {
	s := newSample(1000)
	for i := range int64(300_000) {
		if i == s.next {
			s.take([]byte{byte(i / 100_000), byte(i % 2)})
		}
	}
	var counts [3][2]int
	for _, item := range s.items {
		counts[item[0]][item[1]]++
	}
	for _, third := range counts {
		assert.InEpsilon(t, len(s.items)/3, third[0]+third[1], 0.02)
		assert.InEpsilon(t, third[0], third[1], 0.35)
	}
}

func TestOneNameInSeveralPlaces(t *testing.T) {
	first := dumpOf(record(1, parser.LayoutString, "k", "a"), record(2, parser.LayoutSetTable, "k", "b"))
	result := search(t, "k", Options{}, first, dumpOf(record(1, parser.LayoutString, "k", "c")))
	assert.EqualValues(t, 1, result.Key.DB)
	assert.Equal(t, []Place{{"k", 2, "set", "dump0"}, {"k", 1, "string", "dump1"}}, result.Others)

	result = search(t, "k", Options{DBs: []int{2}}, first)
	assert.Equal(t, parser.TypeSet, result.Key.Type)
	assert.Empty(t, result.Others)
}

func TestLiteralNameWinsOverItsEscapedReading(t *testing.T) {
	result := search(t, `a\n`, Options{}, dumpOf(record(0, parser.LayoutString, "a\n", "x")), dumpOf(record(0, parser.LayoutString, `a\n`, "x")))
	assert.Equal(t, `a\n`, string(result.Key.Name))
	assert.Equal(t, []Place{{"a\n", 0, "string", "dump0"}}, result.Others)
}

func TestMissingKeyGetsSuggestions(t *testing.T) {
	records := [][]byte{record(4, parser.LayoutString, "user:fans", "x")}
	for _, name := range []string{"app:user:fans", "other", "User:Fans", "user:fnas", "user:fan", "user:likes"} {
		records = append(records, record(0, parser.LayoutString, name, "x"))
	}
	result := search(t, "user:fans", Options{DBs: []int{0}}, dumpOf(records...))
	assert.Nil(t, result.Key)
	var near []string
	for _, place := range result.Near {
		near = append(near, string(place.Key))
	}
	assert.Equal(t, []string{"user:fans", "User:Fans", "user:fan", "user:fnas", "app:user:fans"}, near)
}

func TestDamageAfterTheKeyStillShows(t *testing.T) {
	dump := fixtures.Read("demo.rdb")
	dump[len(dump)-1] ^= 1
	result := search(t, "plays:log", Options{Top: 1}, dump)
	assert.False(t, result.Complete)
	assert.EqualValues(t, 400, result.Stream.Groups[0].Pending)
	assert.EqualValues(t, 5600, *result.Stream.Groups[0].Lag)
}
