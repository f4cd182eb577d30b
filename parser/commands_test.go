package parser_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/parser"
)

// readLog returns a line for each whole command: its position, time, database, name and first argument.
func readLog(r *parser.CommandReader, parts ...parser.LogPart) (lines []string, err error) {
	for _, part := range parts {
		if _, err := r.Open(part); err != nil {
			return lines, err
		}
		var c *parser.Command
		for c, err = r.Next(); err == nil; c, err = r.Next() {
			if first := r.AppendArgument(nil, 4); r.Finish() == nil {
				lines = append(lines, fmt.Sprintf("%d %d %d %s %s", c.Position, c.Time, c.DB, c.Name, first))
			}
		}
		if !errors.Is(err, io.EOF) {
			return lines, err
		}
	}
	return lines, nil
}

func part(text string) parser.LogPart { return parser.LogPart{Reader: strings.NewReader(text)} }

func TestCommandsOfEveryForm(t *testing.T) {
	dump, log := string(testdump.Undated().String("k", 300_000).Bytes()), testdump.Log("#TS:7", "select 3", "set abcdef v")
	huge := testdump.Log("SET k "+strings.Repeat("*1\r\n$4\r\nPING\r\n", 50_000), "DEL k")
	base := func(text string) parser.LogPart { return parser.LogPart{Reader: strings.NewReader(text), Base: true} }
	for name, test := range map[string]struct {
		parts []parser.LogPart
		want  []string
	}{
		"empty":    {[]parser.LogPart{part("")}, nil},
		"by bytes": {[]parser.LogPart{{Reader: iotest.OneByteReader(strings.NewReader(log))}}, []string{"7 7 3 SELECT ", "30 7 3 SET abcd"}},
		"preamble": {[]parser.LogPart{part(dump + log)}, []string{fmt.Sprint(len(dump)+7, " 7 3 SELECT "), fmt.Sprint(len(dump)+30, " 7 3 SET abcd")}},
		"manifest": {
			[]parser.LogPart{base(dump), part(log), part(testdump.Log("DEL k"))},
			[]string{"7 7 3 SELECT ", "30 7 3 SET abcd", "62 7 0 DEL k"},
		},
		"base of commands": {[]parser.LogPart{base(log), part(testdump.Log("DEL k"))}, []string{"0 7 3 SELECT ", "0 7 3 SET abcd", "0 7 0 DEL k"}},
		"huge argument":    {[]parser.LogPart{part(huge)}, []string{"0 0 0 SET k", fmt.Sprint(len(huge)-20, " 0 0 DEL k")}},
	} {
		var r parser.CommandReader
		got, err := readLog(&r, test.parts...)
		require.NoError(t, err, name)
		require.Equal(t, test.want, got, name)
		require.Nil(t, r.Cut(), name)
	}
}

func TestLogCutAtEveryByte(t *testing.T) {
	log, whole := "", 0
	for _, unit := range [][]string{{"#TS:7"}, {"SELECT 1"}, {"SET k value"}, {"MULTI", "INCR a", "#TS:8", "INCR b", "EXEC"}, {"DEL k"}} {
		for log += testdump.Log(unit...); whole < len(log); whole = len(log) {
			for size := whole + 1; size < len(log); size++ {
				var r parser.CommandReader
				_, err := readLog(&r, part(log[:size]))
				require.NoError(t, err, size)
				require.Equal(t, &parser.Cut{Position: int64(whole), Bytes: int64(size - whole)}, r.Cut(), size)
				_, err = r.Open(part(log))
				require.ErrorIs(t, err, parser.ErrCorrupt, "only the last log may be cut")
				_, err = readLog(new(parser.CommandReader), parser.LogPart{Reader: strings.NewReader(log[:size]), Base: true})
				require.ErrorIs(t, err, io.ErrUnexpectedEOF, "nor may a base")
			}
		}
	}
}

func TestDamagedLog(t *testing.T) {
	good := testdump.Log("SET k v")
	for damage, want := range map[string]string{
		"\x00\x00":                         "zeros",
		"SET k v\r\n":                      "no command starts here",
		"*0\r\n":                           "a command is empty",
		"*-1\r\n":                          "a length is no number",
		"*9999999999\r\n":                  "a length is no number",
		"*1\n$4\nPING\n":                   "line endings",
		"*2\r\n$3\r\nDEL\r\n":              "no argument starts here",
		"*2\r\n$3\r\nDEL\r\n$1\r\nkey\r\n": "does not end where",
		"*2\r\n$3\r\nDEL\r\n$903\r\nk\r\n": "runs over later commands",
		"#TS:x\r\n":                        "no time",
		"#" + strings.Repeat("x", 2000):    "does not end",
		testdump.Log("SELECT x"):           "no database",
		testdump.Log("EXEC"):               "no MULTI",
		testdump.Log("MULTI", "MULTI"):     "no EXEC",
	} {
		_, err := readLog(new(parser.CommandReader), part(good+damage+good))
		require.ErrorIs(t, err, parser.ErrCorrupt, damage)
		require.ErrorContains(t, err, want)
		require.ErrorContains(t, err, fmt.Sprint("sound up to position ", len(good)))
	}
	_, err := readLog(new(parser.CommandReader), parser.LogPart{Reader: io.MultiReader(strings.NewReader(good), iotest.ErrReader(io.ErrClosedPipe))})
	require.ErrorIs(t, err, io.ErrClosedPipe)
}

func TestCommandsAllocateNothing(t *testing.T) {
	var r parser.CommandReader
	_, err := r.Open(part(strings.Repeat(testdump.Log("SELECT 1", "SET k "+strings.Repeat("v", 200_000)), 20)))
	require.NoError(t, err)
	require.Zero(t, testing.AllocsPerRun(30, func() { _, err = r.Next() }))
	require.NoError(t, err)
}

// FuzzCommands requires that what is copied out of a log reads back as the same commands.
func FuzzCommands(f *testing.F) {
	f.Add([]byte(testdump.Log("#TS:7", "SELECT 1", "MULTI", "SET k v", "EXEC")))
	f.Add(append(testdump.Undated().String("k", 3).Bytes(), testdump.Log("DEL k")...))
	copyLog := func(log []byte) []byte {
		var r parser.CommandReader
		var out bytes.Buffer
		_, _ = r.Open(parser.LogPart{Reader: bytes.NewReader(log)}) // its error sticks
		for c, err := r.Next(); err == nil; c, err = r.Next() {
			before := out.Len()
			fmt.Fprintf(&out, "*%d\r\n$1\r\nX\r\n", c.Arguments+1)
			if r.CopyArguments(&out); r.Finish() != nil {
				out.Truncate(before)
			}
		}
		return out.Bytes()
	}
	f.Fuzz(func(t *testing.T, log []byte) {
		copied := copyLog(log)
		require.Equal(t, string(copied), string(copyLog(copied)))
	})
}
