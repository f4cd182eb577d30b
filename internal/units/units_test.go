package units

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseSize(t *testing.T) {
	for text, want := range map[string]int64{
		"0": 0, "010": 10, "1k": 1000, "1KB": 1024, "1m": 1_000_000, "1mb": 1 << 20, "1 MiB": 1 << 20, "1.5gb": 3 << 29, "12b": 12,
	} {
		got, err := ParseSize(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	for _, text := range []string{"", "mb", "-1", "1,5gb", "1.2.3", "1e9", "1zb", "99999999999tb"} {
		_, err := ParseSize(text)
		assert.Error(t, err, text)
	}
}

func TestFormats(t *testing.T) {
	for want, got := range map[string]string{
		"1023 B":                  Size(1023),
		"1.0 MiB":                 Size(1<<20 - 1),
		"-1.5 KiB":                Size(-1536),
		"8.0 EiB":                 Size(math.MaxInt64),
		"-123,456":                Count(-123456),
		"1,000,000":               Count(1e6),
		"1 key":                   Of(1, "key"),
		"2 keys":                  Of(2, "key"),
		"2 entries":               Of(2, "entry"),
		"2 hashes":                Of(2, "hash"),
		"<0.1%":                   Percent(1, 1e6),
		">99.9%":                  Percent(999_999, 1e6),
		"40 days":                 Span(40 * 86400),
		"90 seconds":              Span(90),
		"2096-10-02 07:06:40 UTC": Time(4e9),
		"year 292,278,994":        Time(math.MaxInt64 / 1000),
	} {
		assert.Equal(t, want, got)
	}
}
