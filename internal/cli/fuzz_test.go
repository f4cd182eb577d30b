package cli_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/fixtures"
	"github.com/rdblens/rdblens/internal/testdump"
)

// FuzzCommands damages a dump that has no checksum, so that odd names and figures reach the analysis and the output.
func FuzzCommands(f *testing.F) {
	made := testdump.New()
	for i := range 400 {
		made.TTL(int64(i%3*1000)).Freq(i%256).String(fmt.Sprintf("user:%d:{t%d}", i, i%3), i%70).Hash(fmt.Sprintf("cart_%x", i*i), 1+i%5)
	}
	commands := []string{
		"report --all", "report -f json --redact", "report -f html", "report -f prometheus", "keys", "keys -f csv",
		"check --max-age 0 --allow-unverified --fail-on no-ttl --allow cart*", "capacity --compare --shards 3",
		"export -f jsonl", "export -f resp", "export -f rdb",
	}
	for i := range commands {
		f.Add(uint8(i), uint(1000+i*777), []byte{0xe6})
		f.Add(uint8(i+len(commands)), uint(i*1500), []byte{0x7f})
	}
	saved := fixtures.Read("types/redis-8.8.0.rdb")
	dumps := [][]byte{made.Bytes(), saved}
	f.Fuzz(func(t *testing.T, choice uint8, at uint, damage []byte) {
		dump := slices.Clone(dumps[int(choice)/len(commands)%len(dumps)])
		const header = 9 // another could make it a saved report, which some commands refuse as wrong usage
		copy(dump[header+at%uint(len(dump)-header):], damage)
		clear(dump[len(dump)-8:])
		result := rdblensWith(dump, append(strings.Fields(commands[int(choice)%len(commands)]), "-")...)
		require.Contains(t, []int{0, 1, 3}, result.status, result.stderr)
	})
}
