package export

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/parser"
)

func TestASmallerDumpHoldsTheChosenKeys(t *testing.T) {
	filter := analyze.Filter{Types: []string{"hash", "stream", "string"}, MinMemory: 70}
	for _, name := range fixtureNames() {
		smaller := export(t, filtered(RDB, filter), fixtures.Path(name))
		_, info := names(t, smaller)
		assert.Equal(t, parser.ChecksumOK, info.Checksum)
		want := export(t, filtered(JSONL, filter), fixtures.Path(name))
		require.NotEmpty(t, want)
		assert.True(t, bytes.Equal(want, export(t, Options{Format: JSONL}, saved(t, smaller))), name)
	}
}

func TestASmallerDumpCannotPoseAsTheWhole(t *testing.T) {
	library := "\xf5" + text("#!lua name=lib\nreturn")
	path := saved(t, madeUp(redis72, aux("redis-ver", "7.2.1"), aux("repl-id", "abc"), aux("repl-offset", "9"),
		aux("used-mem", "99"), library, "\xf4\x01\x02\x00", stringKey("a", "1"), stringKey("b", "2")))
	for glob, want := range map[string][]string{"a": {"a"}, "none": nil} {
		smaller := export(t, filtered(RDB, analyze.Filter{Match: []string{glob}}), path)
		keys, info := names(t, smaller)
		assert.Equal(t, want, keys)
		assert.Contains(t, string(smaller), library)
		assert.Equal(t, parser.Info{
			Magic: "REDIS", RDBVersion: 11, Server: "redis", Version: "7.2.1", SavedAt: 1000,
			Checksum: parser.ChecksumOK, Seen: info.Seen, Libraries: info.Libraries, CRC: info.CRC,
		}, *info)
	}
}

func TestSeveralDumpsIntoOne(t *testing.T) {
	library := func(code string) string { return "\xf5" + text("#!lua name=lib\n"+code) }
	first := saved(t, madeUp(redis72, library("x"), stringKey("a", "1")))
	merged := export(t, Options{Format: RDB}, first, saved(t, madeUp(redis72, library("x"), stringKey("b", "1"), "\xfe\x01", stringKey("a", "1"))))
	keys, _ := names(t, merged)
	assert.Equal(t, []string{"a", "b", "a"}, keys)
	assert.Equal(t, 1, bytes.Count(merged, []byte("name=lib")))

	for _, other := range [][]byte{madeUp(redis72, library("y")), madeUp("REDIS0012"), madeUp("VALKEY080")} {
		_, err := Prepare(files(t, first, saved(t, other)), Options{Format: RDB})
		assert.ErrorIs(t, err, ErrIncompatible)
	}
}
