package parser

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// readDamaged is readDump without a large buffer for each of many thousand runs.
func readDamaged(dump []byte, withValues bool, buffers *Reader) error {
	r := NewReader(bytes.NewReader(dump))
	if r.content.storage = buffers.content.storage; buffers.chunk != nil {
		r.feed.free = []*chunk{buffers.chunk}
	}
	_, err := readAll(r, withValues)
	if r.chunk != nil {
		buffers.chunk, buffers.content.storage = r.chunk, r.content.storage
	}
	return err
}

func TestNoTruncationPasses(t *testing.T) {
	var buffers Reader
	for _, name := range []string{"types/redis-6.2.6.rdb", "types/redis-8.8.0.rdb", "types/valkey-9.1.0.rdb"} {
		dump := fixture(t, name)
		for size := 1; size < len(dump); size++ {
			err := readDamaged(dump[:size], size%2 == 0, &buffers)
			require.ErrorIs(t, err, io.ErrUnexpectedEOF, "%s cut at %d", name, size)
			var failure *Error
			require.ErrorAs(t, err, &failure)
			require.EqualValues(t, size, failure.Offset)
		}
	}
}

func TestNoBitFlipPasses(t *testing.T) {
	var buffers Reader
	dump := fixture(t, "types/redis-8.8.0.rdb")
	for bit := range 8 * len(dump) {
		dump[bit/8] ^= 1 << (bit % 8)
		require.ErrorAs(t, readDamaged(dump, bit%5 == 0, &buffers), new(*Error), "bit %d", bit)
		dump[bit/8] ^= 1 << (bit % 8)
	}
}

func TestRefusals(t *testing.T) {
	good := "\x00" + str("good", "v")
	whole := string(dumpOf("REDIS0011", good))
	with := func(header string, records ...string) string { return string(dumpOf(header, records...)) }
	for _, test := range []struct {
		dump    string
		cause   error
		message string
	}{
		{"", ErrNotDump, "the input is empty"},
		{"hello, world\n", ErrNotDump, "it is text, at offset 0"},
		{"<?xml version=", ErrNotDump, "failed download"},
		{"hi\n", ErrNotDump, "it is text"},
		{"用户名,大小,类型", ErrNotDump, "it is text"},
		{"*2\r\n$6\r\nSELECT\r\n", ErrNotDump, "append-only file with no RDB preamble"},
		{strings.Repeat("\x00", 100), ErrNotDump, "zeros"},
		{"\x89PNG\r\n\x1a\n\x00", ErrNotDump, "does not start with REDIS or VALKEY"},
		{with("REDIS0016", "\x50"), ErrUnsupported, "RDB version 16 is newer than any that is known, and it is damaged or holds something new"},
		{with("REDIS0000"), ErrCorrupt, "no server writes"},
		{with("REDIS0008", good, "\x06"), ErrUnsupported, "record type 6, a module value of a Redis 4.0 release candidate, which only its module can read, at offset 17; last good key: good"},
		{with("REDIS0015", "\x21"), ErrUnsupported, "record type 33, a rate limiter"},
		{with("REDIS0009", "\xfa"+str("df-ver", "1"), "\xc9"), ErrUnsupported, "Dragonfly's own snapshot format"},
		{with("VALKEY080", "\x18"), ErrUnsupported, "set with member TTLs"},
		{with("REDIS0011", "\x16"), ErrCorrupt, "no record type 22 is known in RDB version 11, at offset 9; no key was read"},
		{with("REDIS0011", good, "\x10"+str("a\x1b", listpackOf(1, "\x01\x01"))), ErrCorrupt, `cannot have 1 entries, at offset 28, in key "a\x1b"; last good key: good`},
		{with("REDIS0011", "\x00"+number(MaxKeyLength+1)), ErrLimit, "key name of 16777217 bytes"},
		{with("REDIS0011", "\xfe"+number(MaxDB+1)), ErrLimit, "database number"},
		{with("REDIS0015", "\x20"+str("k")+"\x01"), ErrCorrupt, "template 1 was never defined"},
		{whole[:len(whole)-1] + "x", ErrChecksum, "at offset 18"},
		{whole + whole, ErrTrailingData, "a second dump starts here"},
		{whole + "\n", ErrTrailingData, "at offset 26"},
		{whole + "bob@example.org", ErrTrailingData, "end of the dump, at offset 26"},
		{whole + strings.Repeat("\x00", 2*chunkSize) + "x", ErrTrailingData, ""},
		{whole[:len(whole)-8] + strings.Repeat("\x00", 100), ErrTrailingData, ""},
		{whole + "*1\r\n", ErrTrailingData, ""},
		{whole + strings.Repeat("a", 40) + whole, ErrTrailingData, ""},
	} {
		_, err := readDump([]byte(test.dump), false)
		require.ErrorIs(t, err, test.cause, "%q", test.dump)
		assert.ErrorContains(t, err, test.message)
	}
}

func TestWrappers(t *testing.T) {
	key, mark := "\x00"+str("k", "v"), strings.Repeat("0f", 20)
	whole := string(dumpOf("REDIS0011", key))
	for dump, want := range map[string]Info{
		whole + mark: {Checksum: ChecksumOK},
		"+FULLRESYNC " + mark + " 0\r\n\n\n$EOF:" + mark + "\r\n" + whole + mark:               {Checksum: ChecksumOK},
		whole[:len(whole)-8] + le(8, 0):                                                        {Checksum: ChecksumAbsent},
		string(dumpOf("REDIS0004", key)):                                                       {Checksum: ChecksumAbsent},
		string(dumpOf("REDIS0009", "\xfa"+str("aof-preamble", "1"), key)) + "*1\r\n$4\r\nPING": {Checksum: ChecksumOK, AOF: true, CommandsFollow: true},
		string(dumpOf("REDIS0011", "\xfa"+str("aof-base", "1"), key)):                          {Checksum: ChecksumOK, AOF: true},
		whole + "\x00": {Checksum: ChecksumOK},
		whole + mark + strings.Repeat("\x00", 512): {Checksum: ChecksumOK},
		string(dumpOf("REDIS0016", key)):           {Checksum: ChecksumOK, Newer: true},
		string(dumpOf("VALKEY081", key)):           {Checksum: ChecksumOK, Newer: true},
	} {
		r := NewReader(iotest.OneByteReader(strings.NewReader(dump)))
		keys, err := readAll(r, false)
		require.NoError(t, err, "%q", dump)
		assert.Len(t, keys, 1)
		got := r.Info()
		assert.Equal(t, want, Info{Checksum: got.Checksum, AOF: got.AOF, CommandsFollow: got.CommandsFollow, Newer: got.Newer})
	}
}

func TestAReadErrorIsNeverTheEnd(t *testing.T) {
	broken, dump := errors.New("disk on fire"), dumpOf("REDIS0011", "\x00"+str("k", "v"))
	for size := range len(dump) + 1 {
		src := io.MultiReader(bytes.NewReader(dump[:size]), iotest.ErrReader(broken))
		_, err := readAll(NewReaderOptions(src, Options{ReadAhead: size%2 == 0}), false)
		require.ErrorIs(t, err, broken, size)
	}
}

func TestClaimedLengthsAreNotAllocated(t *testing.T) {
	huge := number(1 << 40)
	for _, record := range []string{
		"\x00" + str("k") + huge, "\x02" + str("k") + huge + huge, "\x00" + str("k") + "\xc3" + huge + huge,
		"\x12" + str("k") + huge + "\x01" + huge, "\x00" + number(MaxKeyLength), "\xfa" + huge, "\x15" + str("k") + huge,
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := readDump(dumpOf("REDIS0011", record), true)
		runtime.ReadMemStats(&after)
		require.Error(t, err)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(2<<20), "%q", record)
	}
}
