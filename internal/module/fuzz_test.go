package module_test

import (
	"bytes"
	"encoding/json"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/internal/module"
	"github.com/rdblens/rdblens/parser"
)

// FuzzValues changes any byte of a dump. The checksum comes too late to stop the decoders.
func FuzzValues(f *testing.F) {
	for _, v := range []value{bloom, cuckoo, countMin, topK, tDigest, vectors, series, oldSeries, text(`{"a":[1,2.5,"b"]}`)} {
		f.Add(v.dump())
	}
	f.Add(indexed().Bytes())
	f.Add(valkeyIndexed().Bytes())
	f.Fuzz(decodeAll)
}

func decodeAll(t *testing.T, dump []byte) {
	got, err := read(bytes.NewReader(dump), "redis-8.8")
	if err == nil && got.value != nil {
		require.Positive(t, min(got.size.Memory, got.size.Allocated))
		require.NotEmpty(t, got.value.Facts())
		_, err = json.Marshal(got.value)
		require.NoError(t, err)
	}
	r := parser.NewReaderOptions(bytes.NewReader(dump), parser.Options{OnModuleData: func(data *parser.ModuleData) { module.ReadIndexes(data) }})
	for _, err := r.NextKey(); err == nil; _, err = r.NextKey() {
		_ = r.ReadValue(new(digestVisitor)) // its error sticks
	}
}

// FuzzDocuments holds the reader of text to the standard library's, and what is written to be JSON.
func FuzzDocuments(f *testing.F) {
	f.Add(`{"a":[1,-2.5e3,"b\n\u00e9",true,null],"c":{}}`)
	f.Add("\xa2\x61a\xd8\x55\x44\x00\x00\x80\x3f\x61b\x82\xf9\x3e\x00\xf6")
	f.Fuzz(func(t *testing.T, document string) {
		for _, v := range []value{text(document), cbor(document)} {
			got, err := read(bytes.NewReader(v.dump()), "redis-8.6")
			require.NoError(t, err)
			slowly, err := read(iotest.OneByteReader(bytes.NewReader(v.dump())), "redis-8.6")
			require.NoError(t, err)
			require.Equal(t, got.size, slowly.size)
			require.Equal(t, got.size.Rough, !got.json.whole)
			require.True(t, !got.json.whole || json.Valid(got.json.text))
			// It is stricter only about halves of surrogate pairs, and depth.
			if v.version == 3 && json.Valid([]byte(document)) && len(document) < 1000 && !bytes.Contains(bytes.ToLower([]byte(document)), []byte(`\ud`)) {
				require.True(t, got.json.whole)
			}
		}
	})
}
