package export

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/keyname"
)

type line struct {
	DB        int
	Key, Type string
	KeyHex    string `json:"key_hex"`
	ExpiresMs int64  `json:"expires_ms"`
	Value     json.RawMessage
}

func lines(t *testing.T, out []byte) (all []line) {
	t.Helper()
	require.True(t, utf8.Valid(out))
	for raw := range bytes.Lines(out) {
		var l line
		require.NoError(t, json.Unmarshal(raw, &l), "%.300s", raw)
		if l.KeyHex != "" {
			name, err := hex.DecodeString(l.KeyHex)
			require.NoError(t, err)
			l.Key = string(name)
		}
		all = append(all, l)
	}
	return all
}

func decoded[T any](t *testing.T, raw json.RawMessage) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal(raw, &value))
	return value
}

func TestJSONLAgreesWithTheServer(t *testing.T) {
	for _, name := range fixtureNames() {
		var got, want []fixtures.Key
		for _, l := range lines(t, export(t, Options{Format: JSONL}, fixtures.Path(name))) {
			key := fixtures.Key{DB: l.DB, Name: l.Key, Type: l.Type, ExpiresMS: l.ExpiresMs}
			switch l.Type {
			case "string":
				key.Elements = int64(len(decoded[keyname.Bytes](t, l.Value)))
			case "stream":
				key.Elements = int64(len(decoded[struct{ Entries []any }](t, l.Value).Entries))
			default:
				key.Elements = int64(len(decoded[[]any](t, l.Value)))
			}
			got = append(got, key)
		}
		for _, key := range fixtures.Answers(name).Keys {
			key.Encoding, key.Memory = "", 0
			want = append(want, key)
		}
		slices.SortFunc(got, func(a, b fixtures.Key) int { return 2*(a.DB-b.DB) + strings.Compare(a.Name, b.Name) })
		require.Equal(t, want, got, name)
	}
}

func TestJSONLIsLossless(t *testing.T) {
	var ascii []byte
	for c := range byte(128) {
		ascii = append(ascii, c)
	}
	long := strings.Repeat("a\"é中😀\n", longestHeldString/8)
	values := []string{"", string(ascii), "\xff\x00", "中文\u009b£", long, long + "\xf0\x9f", long + "\xffa"}
	var records []string
	for i, value := range values {
		records = append(records, stringKey(fmt.Sprint("s", i), value), "\x01"+text(fmt.Sprint("l", i))+"\x02"+text(value)+text(value))
	}
	got := lines(t, export(t, Options{Format: JSONL}, saved(t, madeUp(redis72, records...))))
	for i, value := range values {
		want := keyname.Bytes(value)
		assert.True(t, want == decoded[keyname.Bytes](t, got[2*i].Value), i)
		assert.True(t, slices.Equal([]keyname.Bytes{want, want}, decoded[[]keyname.Bytes](t, got[2*i+1].Value)), i)
	}
}

func TestControlCharactersAreEscapedAtAnyLength(t *testing.T) {
	for _, count := range []int{1, longestHeldString} {
		out := export(t, Options{Format: JSONL}, saved(t, madeUp(redis72, stringKey("k", strings.Repeat("\u009b£a", count)))))
		assert.Equal(t, count, bytes.Count(out, []byte(`\u009b£a`)))
	}
}

func TestJSONLScoresAndFieldTTLs(t *testing.T) {
	zset := "\x05" + text("z") + "\x05"
	for _, score := range []float64{math.Inf(1), math.Inf(-1), 0.1, 1e300, math.Copysign(0, -1)} {
		zset += text("m") + word(math.Float64bits(score))
	}
	hash := "\x16" + text("h\xff") + "\x02" + text("a") + text("1") + word(5e6) + text("b") + text("2") + word(math.MaxUint64)
	assert.Equal(t, `{"db":0,"key":"z","type":"zset","value":[{"member":"m","score":"inf"},{"member":"m","score":"-inf"},`+
		`{"member":"m","score":0.1},{"member":"m","score":1e+300},{"member":"m","score":-0.0}]}`+"\n"+
		`{"db":0,"key":"h\\xff","key_hex":"68ff","type":"hash","expires_ms":7000000,`+
		`"value":[{"field":"a","value":"1","expires_ms":5000000},{"field":"b","value":"2"}]}`+"\n",
		string(export(t, Options{Format: JSONL}, saved(t, madeUp("VALKEY080", zset, expiring(7e6)+hash)))))
}

func TestTextCheckAtEveryCut(t *testing.T) {
	for _, sample := range []string{"aé中😀b", "😀😀", "a\xf0\x9f\x98", "\xe4\xb8a中", "\x80", "é\xed\xa0\x80", "\xf0\xf0\x9f\x98\x80"} {
		for i := range len(sample) {
			for j := i; j <= len(sample); j++ {
				var check textCheck
				for _, piece := range []string{sample[:i], sample[i:j], sample[j:]} {
					_, _ = check.Write([]byte(piece))
				}
				require.Equal(t, utf8.ValidString(sample), check.valid(), "%q cut at %d and %d", sample, i, j)
			}
		}
	}
}
