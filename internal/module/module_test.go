package module_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/internal/module"
	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/parser"
)

// A value is what a module saves.
type value struct {
	typeName string
	version  int
	items    []any
}

func (v value) dump() []byte {
	return testdump.New().Module("k", v.typeName, v.version, v.items...).Bytes()
}

func text(document string) value { return value{module.JSONType, 3, []any{document}} }
func cbor(document string) value { return value{module.JSONType, 4, []any{document}} }
func zeros(n int) string         { return string(make([]byte, n)) }

func bloomLayer(capacity, bytes, items int) []any {
	return []any{capacity, 0.01, 7, 9.585, 8 * bytes, 0, zeros(bytes), items}
}

func plainChunk(size int, samples ...[2]int) []any {
	var data []byte
	for _, sample := range samples {
		data = binary.LittleEndian.AppendUint64(data, uint64(sample[0]))
		data = binary.LittleEndian.AppendUint64(data, math.Float64bits(float64(sample[1])))
	}
	return []any{samples[0][0], len(samples), size, string(data) + zeros(size-len(data))}
}

// compressedChunk packs bits, which are written in the order of reading.
func compressedChunk(size, samples, firstMs int, first float64, bits string) []any {
	bits, data := strings.ReplaceAll(bits, " ", ""), make([]byte, size)
	for i, bit := range bits {
		data[i/8] |= byte(bit-'0') << (i % 8)
	}
	return []any{size, samples, len(bits), math.Float64bits(first), firstMs, 0, 0, 0, 0, 0, string(data)}
}

// node is an element of a vector set, with one layer.
func node(name string, vector, capacity int, links ...any) []any {
	return []any{name, zeros(vector), 6 + len(links), 1, 1 << 24, len(links), capacity, links, 0, 0}
}

var (
	bloom    = value{"MBbloom--", 4, []any{130, 2, 5, 2, bloomLayer(100, 144, 100), bloomLayer(200, 312, 30)}}
	cuckoo   = value{"MBbloomCF", 4, []any{1, 512, 9, 1, 2, 20, 1, 512, zeros(1024)}}
	countMin = value{"CMSk-TYPE", 0, []any{100, 5, 77, zeros(2000)}}
	topK     = value{"TopK-TYPE", 0, []any{2, 8, 7, 0.9, zeros(448), zeros(40) + "\x03" + zeros(7), "\x00", "apple\x00"}}
	tDigest  = value{"TDIS-TYPE", 0, []any{100.0, 1.0, 2.0, 610, 2, 0, 1, 5.0, 0.0, 1.0, 2.0, 4.0, 1.0}}
	vectors  = value{"vectorset", 0, []any{4, 2, 16<<8 | 1, 0, node("a", 4, 32, 2), node("b", 4, 32, 1)}}
	// At 1000, 1010, 1020 and 1025 it has 1, 1, 1.5 and 1, of which the retention leaves out the first.
	series = value{module.SeriesType, 9, []any{"k", 20, 64, 2, 1025, 1.0, 4, 0, 0, 0, 0.0,
		1, "room", "attic", 1, "hourly", 3600000, 0, 4, 0, 1, 0.0, 0.0, 0,
		1, compressedChunk(64, 4, 1000, 1, "10 01010 0  0 11 00110 000000 1  10 11011 10 1")}}
	oldSeries = value{module.SeriesType, 7, []any{"k", 0, 48, 1, 30, 3.0, 4, 0, 0, 1, "room", "attic", 0,
		2, plainChunk(48, [2]int{10, 1}, [2]int{15, 1}, [2]int{20, 2}), plainChunk(48, [2]int{30, 3})}}
)

// A reading is all that is learnt of a dump's only key.
type reading struct {
	size     memory.Size
	elements int64
	value    module.Value
	json     jsonText
}

type jsonText struct {
	parser.NopVisitor
	text  []byte
	whole bool
}

func (j *jsonText) Module(data *parser.ModuleData) { j.whole = module.WriteJSON(data, j) }
func (j *jsonText) Raw(text []byte)                { j.text = append(j.text, text...) }

func (j *jsonText) Text(part []byte) {
	for _, c := range part {
		if c < ' ' || c == '"' || c == '\\' {
			j.text = fmt.Appendf(j.text, `\u%04x`, c)
		} else {
			j.text = append(j.text, c)
		}
	}
}

var models = map[string]*memory.Model{}

func read(src io.Reader, target string) (got reading, err error) {
	r := parser.NewReader(src)
	e, err := r.NextKey()
	if err != nil {
		return got, err
	}
	if models[target] == nil {
		if models[target], err = memory.NewModel(r.Info(), summary.Sizing{Target: target}); err != nil {
			return got, err
		}
	}
	model := models[target]
	sizer, decoder := memory.NewSizer(model), model.NewDecoder()
	decoder.Thorough = true
	err = sizer.Measure(r, e, &got.size, decoder, &got.json)
	got.value, _ = decoder.Result()
	got.elements = e.Elements
	return got, err
}

func mustRead(t *testing.T, v value, target string) reading {
	t.Helper()
	got, err := read(bytes.NewReader(v.dump()), target)
	require.NoError(t, err)
	slowly, err := read(iotest.OneByteReader(bytes.NewReader(v.dump())), target)
	require.NoError(t, err)
	require.Equal(t, got.size, slowly.size, "in pieces")
	if got.json.whole {
		require.Equal(t, got.json, slowly.json, "in pieces")
	}
	return got
}

// The figures are sums of the modules' structs. On every release here, the key itself is reported as 24 bytes, or 32 before Redis 8.2.
func TestReportedSizes(t *testing.T) {
	const person = `{"name":"Grace Hopper","born":1906,"tags":["navy",true],"height":1.68}`
	for name, c := range map[string]struct {
		value
		target           string
		memory, elements int64
	}{
		"Bloom":              {bloom, "redis-8.8", 24 + 32 + 2*64 + 144 + 312, 130},
		"cuckoo":             {cuckoo, "redis-8.8", 24 + 40 + 16 + 1024, 9},
		"count-min":          {countMin, "redis-8.8", 24 + 32 + 2000, 77},
		"old count-min":      {countMin, "redis-7.2", 32 + 8 + 4000, 77},
		"top-k":              {topK, "redis-8.8", 24 + 2088 + 448 + 48, 1},
		"t-digest":           {tDigest, "redis-8.8", 24 + 80 + 16*610, 5},
		"old t-digest":       {tDigest, "redis-7.2", 32 + 8 + 16*610, 5},
		"vector set":         {vectors, "redis-8.8", 24 + 1784 + 2*(360+4+256+24) + 2*8*16/3, 2},
		"series":             {series, "redis-8.8", 24 + 160 + (16 + 24 + 32) + (80 + 24) + (80 + 64) + (16 + 32 + 24 + 16), 3},
		"series on 8.6":      {series, "redis-8.6", 24 + 160 + (16 + 24 + 32) + (80 + 24) + (80 + 64) + (40 + 2*244), 3},
		"old series":         {oldSeries, "redis-7.2", 32 + 8 + (18 + 9) + 2*(32+48), 4},
		"JSON 2.6":           {text(person), "redis-7.2", 32 + 8 + (16 + 4*32) + 18 + 12 + 4 + (16 + 32 + 16 + 4) + 16, 4},
		"JSON 8.0":           {text(person), "redis-8.0", 32 + 8 + (16 + 4*24) + 18 + 12 + 4 + (16 + 32 + 4) + 16, 4},
		"JSON 8.2":           {text(person), "redis-8.2", 24 + 8 + (16 + 4*24 + 8) + 4*24 + 32 + (16 + 32 + 24) + 8, 4},
		"JSON 8.6":           {text(person), "redis-8.6", 24 + 8 + (16 + 4*24 + 8) + 24 + (8 + 32) + 8, 4},
		"valkey-json":        {text(person), "valkey-9.1", 24 + 24 + 4*24 + 2*16, 4},
		"valkey 8.1":         {text(person), "valkey-8.1", 24 + 4*24 + 2*16, 4},
		"valkey long number": {text(`[3.14159265358979,9223372036854775808,-9223372036854775808]`), "valkey-9.1", 24 + 24 + 48 + 24 + 24, 3},
		"valkey wide object": {text(`{` + members(65) + `}`), "valkey-9.1", 24 + 24 + 2560, 65},
		"scalar":             {text(` "caf\u00e9 \ud83d\ude00" `), "redis-8.0", 32 + 8 + 10, 1},
		"empty":              {text(`[]`), "redis-8.6", 24 + 8, 0},
		"bytes":              {text(`[1,2,3,4,5]`), "redis-8.6", 24 + 8 + 8 + 8, 5},
		"widened":            {text(`[1,2,3,200,-1]`), "redis-8.6", 24 + 8 + 8 + 16, 5}, // room for 6 of 16 bits
		"halves":             {text(`[0.5,1.25,65504.0]`), "redis-8.6", 24 + 8 + 8 + 8, 3},
		"two kinds of half":  {text(`[0.5,131072.0]`), "redis-8.6", 24 + 8 + 8 + 16, 2},
		"doubles":            {text(`[0.5,0.1]`), "redis-8.6", 24 + 8 + 8 + 32, 2},
		"mixed numbers":      {text(`[0.5,1.5,2]`), "redis-8.6", 24 + 8 + 8 + 32 + 2*8, 3},
		"CBOR":               {cbor("\xa2\x61a\xd8\x55\x4c" + zeros(12) + "\x68elements\x82\xf9\x3e\x00\xf6"), "redis-8.8", 24 + 8 + (16 + 48) + 24 + 16 + (8 + 32 + 8), 2},
	} {
		t.Run(name, func(t *testing.T) {
			got := mustRead(t, c.value, c.target)
			assert.False(t, got.size.Rough)
			assert.Equal(t, []int64{c.memory, c.elements}, []int64{got.size.Memory, got.elements})
			assert.NotEmpty(t, got.value.Facts())
		})
	}
}

func members(n int) string {
	var all []string
	for i := range n {
		all = append(all, fmt.Sprintf(`"m%d":0`, i))
	}
	return strings.Join(all, ",")
}

func TestWhatHasNoModelStaysRough(t *testing.T) {
	nested := func(depth int) value { return text(strings.Repeat("[", depth) + strings.Repeat("]", depth)) }
	assert.False(t, mustRead(t, nested(module.MaxDepth), "redis-8.8").size.Rough)
	for name, v := range map[string]value{
		"type":             {"graphdata", 1, []any{"x"}},
		"version":          {bloom.typeName, 5, bloom.items},
		"a missing item":   {bloom.typeName, 4, bloom.items[:5]},
		"an extra item":    {countMin.typeName, 0, []any{countMin.items, 1}},
		"another item":     {countMin.typeName, 0, []any{100, 5, 7.0, "x"}},
		"a short heap":     {topK.typeName, 0, []any{2, 8, 7, 0.9, "x", zeros(30), "\x00", "\x00"}},
		"quantization":     {vectors.typeName, 0, []any{4, 0, 3, 0}},
		"nesting":          nested(module.MaxDepth + 1),
		"nesting in CBOR":  cbor(strings.Repeat("\x81", module.MaxDepth+1) + "\x00"),
		"indefinite CBOR":  cbor("\x9f\xff"),
		"a CBOR tag":       cbor("\xc2\x41\x01"),
		"a trailing comma": text(`[1,]`),
		"trailing text":    text(`{} x`),
		"a number":         text(`[01]`),
		"an open string":   text(`"abc`),
		"half a pair":      text(`"\ud83d"`),
	} {
		got := mustRead(t, v, "redis-8.8")
		assert.True(t, got.size.Rough, name)
		assert.EqualValues(t, parser.Absent, got.elements, name)
		assert.Nil(t, got.value, name)
		assert.False(t, got.json.whole, name)
	}
}

func TestWriteJSON(t *testing.T) {
	long := strings.Repeat(`ab\u0022`, 40_000)
	for _, c := range []struct {
		value
		want string
	}{
		{text(` { "a" : [1.50, -0, 1E3, null], "":{"b":"\n\u00e9"} }`), `{"a":[1.50,-0,1E3,null],"":{"b":"\u000aé"}}`},
		{text(`["` + long + `",{"` + long + `":1}]`), `["` + long + `",{"` + long + `":1}]`},
		{cbor("\x86\x38\x63\xf9\x3c\x00\xfa\x3f\xc0\x00\x00\x1b\xff\xff\xff\xff\xff\xff\xff\xff\xf5\xa0"), `[-100,1.0,1.5,18446744073709551615,true,{}]`},
		{cbor("\x83\xd8\x4d\x44\xff\xff\x00\x01\xda\x00\x01\x00\x00\x42\x20\xc0\xd8\x40\x40"), `[[-1,256],[-2.5],[]]`},
		{series, `{"labels":{"room":"attic"},"samples":[[1010,1],[1020,1.5],[1025,1]],"retention_ms":20}`},
		{oldSeries, `{"labels":{"room":"attic"},"samples":[[10,1],[15,1],[20,2],[30,3]],"retention_ms":0}`},
	} {
		got := mustRead(t, c.value, "redis-8.8").json
		assert.True(t, got.whole)
		assert.Equal(t, c.want, string(got.text))
	}
}

func TestHeaviestPaths(t *testing.T) {
	document := text(`{"id":7,"rows":[{"a b":"` + strings.Repeat("x", 100) + `"},{"a b":"y"}]}`)
	assert.Equal(t, []module.Path{
		{Path: "$.rows", Values: 1, Bytes: 40 + 2*120 + 112},
		{Path: "$.rows[*]", Values: 2, Bytes: 2*120 + 112},
		{Path: `$.rows[*]["a b"]`, Values: 2, Bytes: 112},
	}, mustRead(t, document, "redis-8.6").value.(*module.Document).Paths)
}
