package cli_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdblens/rdblens/internal/testdump"
)

func TestTrafficNamesFamiliesAsItsDumpDoes(t *testing.T) {
	b, capture := testdump.New(), ""
	for i := range 100 {
		b.String(fmt.Sprintf("cart:%cx%c:items", 'g'+i/10, 'g'+i%10), 1)
	}
	for _, key := range []string{"cart:gxg:items", "cart:gxh:items", "cart:newcomer:items", "lock:1", "lock:2"} {
		capture += fmt.Sprintf("1700000000.000001 [0 127.0.0.1:5000] \"GET\" %q\n", key)
	}
	var result struct {
		Patterns []struct {
			Pattern string
			Hits    int
		}
	}
	run := rdblensWith(b.Bytes(), "traffic", "-f", "json", tempFile(t, "capture.txt", []byte(capture)), "-")
	require.NoError(t, json.Unmarshal([]byte(run.stdout), &result), run.stderr)
	assert.Equal(t, "[{cart:*:items 3} {lock:* 2}]", fmt.Sprint(result.Patterns))
}

func TestAFewSessionsAreOneFamily(t *testing.T) {
	b := testdump.New()
	for i := range 6 {
		b.String(fmt.Sprintf("sess:Qk7f%dXw9LmP2vTz8RbN4yHc6JdG1sUe", i), 1)
	}
	for _, name := range []string{"Wem-k3TqP8zLr5VbN2xYc7HdF9gJs4Ua", "b7_kdXn_3Qp-wmaRv5HTeuuKfgbL_zxC", "Admin-4711", "lastCleanupAt"} {
		b.String("sess:"+name, 1)
	}
	families, _ := namesOf(t, tempFile(t, "dump.rdb", b.Bytes()))
	assert.Equal(t, map[string]int{"sess:*": 8, "sess:Admin-*": 1, "sess:lastCleanupAt": 1}, families)
}

func TestRedactionCutsAtEverySeparator(t *testing.T) {
	b := testdump.New().String("shop.zqxbob.1", 1).String("shop.zqxbob.2", 1)
	for i := range 60 {
		b.String(fmt.Sprint("shop.order.", i), 1)
	}
	path := tempFile(t, "dump.rdb", b.Bytes())
	families, prefixes := namesOf(t, path, "--redact", "--separator", ":", "--separator", ".")
	assert.Equal(t, map[string]int{"shop.": 62, "shop.order.": 60, "(other)": 2}, prefixes)
	assert.NotContains(t, fmt.Sprint(families), secretMark)
}

func TestFamiliesNameTheirModuleType(t *testing.T) {
	first := testdump.New().Module("a:1", "graphdata", 1, 1).Module("a:2", "graphdata", 1, 1).Module("b:1", "graphdata", 1, 1)
	second := testdump.New().Module("a:3", "graphdata", 1, 1).Module("b:2", "treenodes", 1, 1).Module("c:1", "treenodes", 1, 1).String("c:2", 1)
	folder := backupFolder(t, map[string][]byte{"0.rdb": first.Bytes(), "1.rdb": second.Bytes()})
	for _, input := range []string{folder, savedReport(t, folder)} {
		table := stdoutOf(t, "report", input, "-f", "csv")
		for _, row := range []string{"a:*,,graphdata,3", "b:*,,module,2", "c:*,,mixed,2"} {
			assert.Contains(t, table, row)
		}
	}
}
