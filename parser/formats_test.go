//go:build shared

package parser

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestSharedFormats compares each sample with the records that its README lists.
func TestSharedFormats(t *testing.T) {
	const folder = "../../shared/formats"
	readme, err := os.ReadFile(filepath.Join(folder, "README.md"))
	require.NoError(t, err)
	sections := strings.Split(string(readme), "\n## ")[1:]
	samples, _ := filepath.Glob(filepath.Join(folder, "*.rdb"))
	require.Len(t, sections, len(samples))
	listed := regexp.MustCompile(`(?m)^ +((?:REDIS|VALKEY)\d+|db \d+|expire_ms \d+|idle \d+|freq \d+|key-meta|key \S+ type=\d+ n=\S+|group b'\w+'|EOF crc=\w+)`)
	for _, section := range sections {
		name := strings.Fields(section)[0]
		var want []string
		for _, match := range listed.FindAllStringSubmatch(section, -1) {
			want = append(want, match[1])
		}
		dump, err := os.ReadFile(filepath.Join(folder, name))
		require.NoError(t, err)
		r := NewReader(bytes.NewReader(dump))
		keys, err := readAll(r, true)
		require.NoError(t, err, name)
		got, db := []string{string(dump[:headerSize])}, Absent
		for _, key := range keys {
			if key.DB != db {
				got, db = append(got, fmt.Sprint("db ", key.DB)), key.DB
			}
			got = append(got, recordsOf(key)...)
		}
		got = append(got, "EOF crc="+map[Checksum]string{ChecksumOK: "ok", ChecksumAbsent: "zero"}[r.Info().Checksum])
		assert.Equal(t, want, got, name)
		assert.Equal(t, strings.Contains(name, "aof"), r.Info().AOF, name)
		assert.True(t, strings.HasPrefix(name, r.Info().Server+"-"+r.Info().Version+"-"), name)
	}
}

func recordsOf(key readKey) (records []string) {
	if key.HasExpiry {
		records = append(records, fmt.Sprint("expire_ms ", key.ExpiresMs))
	}
	if key.Idle != Absent {
		records = append(records, fmt.Sprint("idle ", key.Idle))
	}
	if key.Freq != Absent {
		records = append(records, fmt.Sprint("freq ", key.Freq))
	}
	for range key.Metadata {
		records = append(records, "key-meta")
	}
	records = append(records, strings.Replace(fmt.Sprintf("key %s type=%d n=%d", key.Key, key.Layout%128, key.Elements), "n=-1", "n=-", 1))
	for note := range strings.SplitSeq(key.value, ";") {
		if group, found := strings.CutPrefix(note, "group "); found {
			records = append(records, "group b'"+strings.Fields(group)[0]+"'")
		}
	}
	return records
}
