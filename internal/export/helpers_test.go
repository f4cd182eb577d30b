package export

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/internal/crc64"
	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/internal/rdbwrite"
	"github.com/rdblens/rdblens/parser"
)

func files(t *testing.T, paths ...string) []input.File {
	t.Helper()
	set, err := input.Find(paths, nil)
	require.NoError(t, err)
	return set
}

func exported(t *testing.T, options Options, inputs []input.File) (*Plan, []byte) {
	t.Helper()
	plan, err := Prepare(inputs, options)
	require.NoError(t, err)
	defer plan.Close()
	var out bytes.Buffer
	require.NoError(t, plan.Write(&out))
	return plan, out.Bytes()
}

func export(t *testing.T, options Options, paths ...string) []byte {
	t.Helper()
	_, out := exported(t, options, files(t, paths...))
	return out
}

func split(t *testing.T, path, key string, shards int, options Options) (*Split, []byte) {
	t.Helper()
	s, err := PrepareSplit(files(t, path), []string{key}, shards, options)
	require.NoError(t, err)
	defer s.Close()
	var out bytes.Buffer
	require.NoError(t, s.Write(&out))
	return s, out.Bytes()
}

func saved(t *testing.T, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "dump.rdb")
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}

// madeUp returns a dump with the given records, saved at second 1000.
func madeUp(header string, records ...string) []byte {
	dump := []byte(header + aux("ctime", "1000") + "\xfe\x00")
	for _, record := range records {
		dump = append(dump, record...)
	}
	dump = append(dump, parser.OpEnd)
	return binary.LittleEndian.AppendUint64(dump, crc64.Update(0, dump))
}

func text(s string) string              { return string(rdbwrite.AppendLength(nil, uint64(len(s)))) + s }
func aux(name, value string) string     { return "\xfa" + text(name) + text(value) }
func stringKey(name, val string) string { return "\x00" + text(name) + text(val) }
func word(n uint64) string              { return string(binary.LittleEndian.AppendUint64(nil, n)) }
func expiring(ms uint64) string         { return "\xfc" + word(ms) }

// commands parses RESP, and also returns the bytes of each command.
func commands(t *testing.T, stream []byte) (words [][]string, raw [][]byte) {
	t.Helper()
	number := func(mark byte) (n int) {
		line, rest, found := bytes.Cut(stream, []byte("\r\n"))
		require.True(t, found && line[0] == mark)
		for _, digit := range line[1:] {
			n = 10*n + int(digit-'0')
		}
		stream = rest
		return n
	}
	for len(stream) > 0 {
		start, command := stream, []string{}
		for range number('*') {
			size := number('$')
			command, stream = append(command, string(stream[:size])), stream[size+2:]
		}
		words, raw = append(words, command), append(raw, slices.Clip(start[:len(start)-len(stream)]))
	}
	return words, raw
}
