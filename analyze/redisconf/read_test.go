package redisconf

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

const sampleConfig = `# Don't "forget
requirepass "hunter2 #'"
save ""
masterauth --secret
MAXMEMORY 2GB
maxmemory-policy "AllKeys-LFU"
	hash-max-ziplist-entries   128
hash-max-listpack-entries '256' # the last one wins
hash-max-ziplist-value 1kb
list-max-ziplist-size -3
cluster-enabled Yes
client-output-buffer-limit normal 0 0 0 slave 1gb 64mb 60
search.MAXDOCTABLESIZE 100
loadmodule /opt/json.so
`

func TestParse(t *testing.T) {
	want := Default()
	want.MaxMemory, want.Policy, want.HashEntries, want.HashValue = 2<<30, "allkeys-lfu", 256, 1024
	want.ListSize, want.Cluster, want.ReplicaBuffer, want.LoadsModules = -3, true, 1<<30, true
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sampleConfig)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"plain": sampleConfig, "CRLF": strings.ReplaceAll(sampleConfig, "\n", "\r\n"), "BOM": "\ufeff" + sampleConfig,
		"UTF-16": utf16, "Latin-1": "# caf\xe9\n" + strings.TrimSpace(sampleConfig),
	} {
		got, err := Parse(strings.NewReader(text))
		require.NoError(t, err, name)
		assert.Equal(t, want, *got, name)
	}
}

func TestParseRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"port 1\nmaxmemory lots":                 "line 2: maxmemory",
		"maxmemory-policy lfu":                   "allkeys-lfu",
		"list-compress-depth -1":                 "from 0",
		"cluster-enabled true":                   "yes, no",
		`{"requirepass": "hunter2"}`:             "not a line of a redis.conf",
		"requirepass: hunter2":                   "not a line of a redis.conf",
		"requirepass = hunter2":                  "not a line of a redis.conf",
		"requirepass\nhunter2":                   "not a line of a redis.conf",
		"redis-server /etc/redis.conf":           "a command",
		"docker run redis --requirepass hunter2": "a command",
		"maxclients 9 --maxmemory 3mb":           "a command",
		"CONFIG SET maxmemory 3mb":               "a command",
		"REDIS0011\xfa\x00":                      "NUL bytes",
		"include other.conf":                     "from a file",
		strings.Repeat("#", maxConfigBytes+1):    "at most 16",
	} {
		_, err := Parse(strings.NewReader(text))
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestReadFollowsIncludes(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) string {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		return path
	}
	write("conf.d/a.conf", "maxmemory 1\ndatabases 2")
	write("conf.d/b.conf", "maxmemory 2")
	write("conf.d/.b.conf", "appendonly yes")
	write("size.conf", "maxmemory 3")
	write("sub/size.conf", "maxmemory 4")
	write("sub/outer.conf", "include size.conf")
	// The sizes are those of a server started in the folder.
	for text, want := range map[string]int64{
		"maxmemory 9\ninclude conf.d/*.conf":          2,
		"include conf.d/*.conf\nmaxmemory 9":          9,
		"include conf.d/[!b].conf":                    1,
		"include sub/outer.conf":                      3,
		"dir ./sub\ninclude size.conf":                4,
		"include size.conf\ndir /not/on/this/machine": 3,
	} {
		config, err := Read(write("redis.conf", text))
		require.NoError(t, err)
		assert.Equal(t, want, config.MaxMemory, text)
		assert.False(t, config.AppendOnly, text)
	}

	for _, missing := range []string{"gone.conf", "gone/*.conf"} {
		_, err := Read(write("redis.conf", "include "+missing))
		require.ErrorIs(t, err, os.ErrNotExist)
	}
	_, err := Read(write("redis.conf", "include redis.conf"))
	require.ErrorContains(t, err, "includes itself")
}

func FuzzParse(f *testing.F) {
	f.Add(sampleConfig)
	f.Fuzz(func(t *testing.T, text string) {
		config, err := Parse(strings.NewReader(text))
		if err != nil {
			return
		}
		saved, err := json.Marshal(config)
		require.NoError(t, err)
		var back Config
		require.NoError(t, json.Unmarshal(saved, &back))
		assert.Equal(t, *config, back)
	})
}
