package traffic

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/internal/testdump"
	"github.com/rdblens/rdblens/parser"
)

func resultOfLog(t *testing.T, log string) *Result {
	t.Helper()
	counter := NewCounter(Options{Top: 10, MaxRate: 1000})
	require.NoError(t, counter.ReadLog(parser.LogPart{Reader: strings.NewReader(log)}))
	return counter.Result(nil)
}

// times logs some commands n times, with a new id in place of each @.
func times(n int, commands ...string) string {
	var log strings.Builder
	for i := range n {
		for _, command := range commands {
			log.WriteString(testdump.Log(strings.ReplaceAll(command, "@", fmt.Sprint(1000+i))))
		}
	}
	return log.String()
}

func TestBursts(t *testing.T) {
	at := func(seconds int64) string { return testdump.Log(fmt.Sprint("#TS:", testdump.SavedAt+seconds)) }
	expiring := times(200, fmt.Sprint("SET a:@ v PXAT ", 1000*(testdump.SavedAt+60)))
	snapshot := testdump.New()
	for i := range 200 {
		snapshot.TTL(60).String(fmt.Sprint("a:", 1000+i), 1)
	}
	for name, test := range map[string]struct {
		before, log string // the first burst starts between them
		want        []string
	}{
		"too few":             {"", times(99, "DEL a:@"), nil},
		"one command":         {times(5, "SET b 1"), testdump.Log("UNLINK " + strings.TrimSpace(strings.Repeat("a:1 ", 100))), []string{"UNLINK 100 client"}},
		"locks":               {"", times(3000, "SET lock:@ 1", "DEL lock:@"), nil},
		"steady eviction":     {"", times(3000, "DEL a:@", "SET a:1@ v"), nil},
		"on a busy server":    {times(50, "SET lock:@ 1", "DEL lock:@") + times(1, "SET lock:1 1"), times(300, "del a:@", "INCR n:@", "INCR n:@", "INCR n:@"), []string{"DEL 300 client"}},
		"then refilled":       {"", times(300, "DEL a:@") + times(300, "SET a:@ v") + times(150, "DEL a:@"), []string{"DEL 300 client-or-eviction", "DEL 150 client-or-eviction"}},
		"after a stray one":   {at(0) + times(1, "DEL b") + at(9), times(200, "del a:@") + at(20) + times(100, "del a:@"), []string{"DEL 200 client", "DEL 100 client"}},
		"expiry":              {"", at(0) + expiring + at(60) + times(200, "DEL a:@"), nil},
		"expiry of snapshot":  {"", string(snapshot.Bytes()) + at(61) + times(200, "UNLINK a:@"), nil},
		"before the deadline": {at(0) + expiring + at(30), times(200, "DEL a:@"), []string{"DEL 200 client-or-eviction"}},
		"no longer expiring":  {at(0) + expiring + times(200, "SET a:@ v") + at(60), times(200, "DEL a:@"), []string{"DEL 200 client-or-eviction"}},
		"no timestamps":       {expiring, times(200, "DEL a:@"), []string{"DEL 200 maybe-expiry"}},
	} {
		events := resultOfLog(t, test.before+test.log).Events
		var got []string
		for _, e := range events {
			cause, _ := e.Cause.MarshalText()
			got = append(got, fmt.Sprint(e.Command, " ", *e.Keys, " ", string(cause)))
		}
		if assert.Equal(t, test.want, got, name) && got != nil {
			assert.EqualValues(t, len(test.before), events[0].Position, name)
		}
	}
}

func TestKeysOfALog(t *testing.T) {
	huge := strings.Repeat("v", 1<<20)
	result := resultOfLog(t, testdump.Log("MSET a "+huge+" b 2", "SELECT 2", "SUNIONSTORE a x y", "xgroup create s g 0", "JSON.SET j $ 1", "ALIAS secret")+times(2000, "INCR n"))
	assert.Equal(t, []string{"2 n 2000 0", "0 a 1 0", "2 a 1 0", "0 b 1 0", "2 j 1 0", "2 s 1 0"}, keyRows(result))
	assert.Empty(t, result.Findings, "without timestamps there is no rate")
	assert.True(t, slices.ContainsFunc(result.Commands, func(c Command) bool { return c.Command == "XGROUP CREATE" }))
	assert.EqualValues(t, 1, result.Lines.Unknown)
}

func FuzzReadLog(f *testing.F) {
	f.Add(testdump.Log("#TS:7", "SET a 1 PXAT 5", "XGROUP CREATE a g", "ZUNIONSTORE a 2 b c", "SORT a STORE b", "SWAPDB 0 1", "DEL a"))
	f.Fuzz(func(t *testing.T, log string) {
		counter := NewCounter(Options{Top: 10})
		err := counter.ReadLog(parser.LogPart{Reader: strings.NewReader(log)})
		require.Equal(t, err == nil, counter.Result(nil).Complete)
	})
}
