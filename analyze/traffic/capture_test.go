package traffic

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/internal/commandtable"
)

// monitorLine writes a command as a server logs it, given that no argument needs escapes.
func monitorLine(micros int64, db int, words string) string {
	return fmt.Sprintf("%d.%06d [%d 10.0.0.1:4000] \"%s\"\n", 1700000000+micros/1e6, micros%1e6, db,
		strings.Join(strings.Split(words, " "), `" "`))
}

// keysOf returns the keys of the call just read, with a "<" before those that it only reads.
func keysOf(r *captureReader) (keys []string) {
	if r.call.command == nil {
		return nil
	}
	for _, use := range r.call.command.appendKeys(nil, &r.call.args) {
		mark := ""
		if use.read {
			mark = "<"
		}
		keys = append(keys, mark+string(r.call.args.at(int(use.at))))
	}
	return keys
}

func TestKeysOfCommands(t *testing.T) {
	for words, want := range map[string]string{
		"get a":                                        "<a",
		"MSET a 1 b 2":                                 "a b",
		"MSETEX 2 a 1 b 2 EX 5":                        "a b",
		"BLPOP a b 0":                                  "a b",
		"EVAL script 2 a b secret":                     "a b",
		"EVAL script 0 secret":                         "",
		"EVAL script 3 a secret":                       "",
		"EVAL script -1 secret":                        "",
		"EVAL script 99999999999999999999 secret":      "",
		"EVALSHA_RO sha 1 a secret":                    "<a",
		"XREAD COUNT 2 streams a b 0 0":                "<a <b",
		"XREAD COUNT 2":                                "",
		"XREADGROUP GROUP streams streams STREAMS a >": "a",
		"ZUNIONSTORE to 2 a b WEIGHTS 1 2":             "to <a <b",
		"SORT a BY store LIMIT 0 1 GET store STORE to": "<a to",
		"SORT":                             "",
		"MIGRATE host 1 a 0 9 AUTH secret": "a",
		"MIGRATE host 1  0 9 AUTH2 keys pw KEYS a b": "a b",
		"STRALGO LCS KEYS a b":                       "<a <b",
		"STRALGO LCS STRINGS keys secret LEN":        "",
		"GEORADIUS a 0 0 1 km STORE to":              "<a to",
		"OBJECT encoding a":                          "<a",
		"OBJECT secret a":                            "",
		"PUBLISH channel secret":                     "",
		"SPUBLISH channel secret":                    "",
		"JSON.GET a $":                               "<a",
		"JSON.MSET a $ 1 b $ 2":                      "a b",
		"JSON.MGET a b $":                            "<a <b",
		"CMS.MERGE a 2 b c WEIGHTS 1 2":              "a <b <c",
		"TS.NRANGE 2 a b - +":                        "<a <b",
		"TS.READ a 0":                                "<a",
		"FT.SEARCH index query":                      "",
		"GRAPH.QUERY a":                              "",
	} {
		r := newCaptureReader(strings.NewReader(monitorLine(0, 0, words)))
		require.Equal(t, commandLine, r.next(), words)
		assert.Equal(t, want, strings.Join(keysOf(r), " "), words)
	}
}

func TestEveryCustomCommandHasAFinder(t *testing.T) {
	for c := range commandtable.All() {
		if slices.Contains(c.Specs, "custom") {
			assert.Contains(t, customFinders, c.Name)
		}
	}
}

func TestClientsAndEscapes(t *testing.T) {
	for _, client := range []string{"10.0.0.1:4000", "[::1]:4000", "[fe80::1%eth0]:1", "lua", "unix:/run/my redis.sock"} {
		text := `+1700000000.000042 [12 ` + client + `] "GET" "a \"b\"\\\n\r\t\a\b\x00\xfF"` + "\r\n"
		r := newCaptureReader(iotest.OneByteReader(strings.NewReader(text)))
		require.Equal(t, commandLine, r.next())
		assert.Equal(t, int64(1700000000000042), r.call.micros)
		assert.Equal(t, 12, r.call.db)
		assert.Equal(t, client, string(r.call.client))
		assert.Equal(t, []string{"<a \"b\"\\\n\r\t\a\b\x00\xff"}, keysOf(r))
	}
}

func TestKindsOfLine(t *testing.T) {
	const head = `1700000000.000000 [0 lua] `
	for text, want := range map[string]lineType{
		"OK\n":                                  openingLine,
		"+OK\r\n":                               openingLine,
		" \r\n":                                 blankLine,
		head + `"PING"`:                         commandLine,
		head + "\"PING\"  \n":                   commandLine,
		head + `"GET" "a`:                       cutLine,
		head + `"GET" "a\x4`:                    cutLine,
		"17000":                                 cutLine,
		head + "\"GET\" \"aOK\n":                cutLine,
		head + "\"GET\" \"a\n":                  unreadableLine,
		head + "\"GET\" \"a\\q\"\n":             unreadableLine,
		head + "\"GET\" a\n":                    unreadableLine,
		head + `"GET" "a` + head + "\"PING\"\n": unreadableLine,
		head[:21] + head + "\"PING\"\n":         unreadableLine,
		"Error: Server closed the connection":   unreadableLine,
	} {
		r := newCaptureReader(strings.NewReader(text))
		assert.Equal(t, want, r.next(), text)
		assert.False(t, r.has(1), text)
	}
}

type repeated byte

func (c repeated) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(c)
	}
	return len(p), nil
}

func longLine(before string, size int64, after string) io.Reader {
	return io.MultiReader(strings.NewReader("1.000000 [0 lua] "+before), io.LimitReader(repeated('v'), size), strings.NewReader(after))
}

func TestLongValuesAreNotHeld(t *testing.T) {
	for _, line := range [][2]string{{`"MSET" "a" "`, `" "b" "1"`}, {`"EVAL" "s" "2" "a" "b" "`, `"`}} {
		r := newCaptureReader(longLine(line[0], 20<<20, line[1]))
		require.Equal(t, commandLine, r.next())
		assert.Equal(t, []string{"a", "b"}, keysOf(r))
		assert.Less(t, cap(r.call.args.text), 100)
	}
}

func TestKeyPastTheLimitIsUnreadable(t *testing.T) {
	r := newCaptureReader(longLine(`"GET" "`, maxLineKeyBytes, "\"\n"+monitorLine(0, 0, "GET a")))
	assert.Equal(t, unreadableLine, r.next())
	assert.Equal(t, commandLine, r.next())
}
