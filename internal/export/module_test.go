package export

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rdblens/rdblens/internal/crc64"
	"github.com/rdblens/rdblens/internal/testdump"
)

func TestDocumentsAsJSONLines(t *testing.T) {
	dump := testdump.New().TTL(5).Module("text", "ReJSON-RL", 3, `{"a": ["\u009b"]}`).Module("cbor", "ReJSON-RL", 4, "\x82\x01\x61\n")
	assert.Equal(t, `{"db":0,"key":"text","type":"ReJSON-RL","expires_ms":1800000005000,"value":{"a":["\u009b"]}}
{"db":0,"key":"cbor","type":"ReJSON-RL","value":[1,"\n"]}
`, string(export(t, Options{Format: JSONL}, saved(t, dump.Bytes()))))
}

func TestDocumentsGoAsTextToOlderModules(t *testing.T) {
	payload := func(version, rdbVersion byte, item string) string {
		body := []byte("\x07\x81\x45\xe2\x52\x38\xdf\x91\x2c" + string(version) + "\x05" + item + string([]byte{0, rdbVersion, 0}))
		return string(binary.LittleEndian.AppendUint64(body, crc64.Update(0, body))) + "\r\n"
	}
	for _, size := range []int{2, longestHeldString + 1} {
		word, length := strings.Repeat("x", size), func(n int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(n)) }
		path := saved(t, testdump.New().Module("k", "ReJSON-RL", 4, "\x7a"+string(length(size))+word).Bytes())
		options := Options{Format: RESP}
		options.Settings.Sizing.Target = "valkey-9.1"
		want := payload(3, 9, "\x81\x00\x00\x00\x00"+string(length(size+2))+`"`+word+`"`)
		assert.True(t, strings.Contains(string(export(t, options, path)), want), size)
	}
	path := saved(t, testdump.New().Module("k", "ReJSON-RL", 4, "\xf6").Bytes())
	assert.Contains(t, string(export(t, Options{Format: RESP}, path)), payload(4, 14, "\x01\xf6"), "an older server must refuse it")
}
