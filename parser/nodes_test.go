package parser

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// compress writes LZF with a random choice among the copies that it finds.
func compress(text string, random *rand.Rand) (packed []byte) {
	for at := 0; at < len(text); {
		distance, size := 0, 0
		for try := 0; try < 20 && at > 0 && size < 3; try++ {
			distance, size = 1+random.IntN(min(at, 1<<random.IntN(14))), 0
			for most := 3 + random.IntN(262); size < most && at+size < len(text) && text[at+size] == text[at+size-distance]; {
				size++
			}
		}
		switch high, low := byte((distance-1)>>8), byte(distance-1); {
		case size >= 9:
			packed = append(packed, 0xe0|high, byte(size-9), low)
		case size >= 3:
			packed = append(packed, byte(size-2)<<5|high, low)
		default:
			size = min(len(text)-at, 1+random.IntN(1<<random.IntN(6)))
			packed = append(append(packed, byte(size-1)), text[at:at+size]...)
		}
		at += size
	}
	return packed
}

// randomListpack returns a listpack of integers and strings of every encoding, and its transcript.
func randomListpack(random *rand.Rand) (listpack, want string) {
	var entries, notes strings.Builder
	count := 1 + random.IntN(40)
	for range count {
		if random.IntN(4) == 0 {
			integer := [][2]string{{"\x07\x01", "7"}, {"\xdf\xff\x02", "-1"}, {"\xf1\x10\x27\x03", "10000"}, {"\xf4" + le(8, -1<<40) + "\x09", "-1099511627776"}}[random.IntN(4)]
			entries.WriteString(integer[0])
			notes.WriteString(integer[1] + ";")
			continue
		}
		size := []int{random.IntN(140), random.IntN(140), 124 + random.IntN(5), random.IntN(1 << random.IntN(14))}[random.IntN(4)]
		text := strings.Repeat("the quick brown fox jumps over the lazy dog"[:1+random.IntN(43)], size)[:size]
		entry := "\xf0" + le(4, int64(size)) + text
		if size < 64 {
			entry = le(1, int64(0x80|size)) + text
		} else if size < 4096 {
			entry = le(1, int64(0xe0|size>>8)) + le(1, int64(size)) + text
		}
		if entries.WriteString(entry); len(entry) < 128 {
			entries.WriteByte(byte(len(entry)))
		} else {
			entries.Write([]byte{byte(len(entry) >> 7), byte(len(entry)) | 0x80})
		}
		notes.WriteString(text + ";")
	}
	return listpackOf(int64(count), entries.String()), notes.String()
}

// randomList returns the record of a list whose nodes are mostly compressed, and its transcript.
func randomList(random *rand.Rand, nodes int) (record, want string) {
	record = "\x12" + str("list") + number(uint64(nodes))
	for range nodes {
		listpack, notes := randomListpack(random)
		if want += notes; random.IntN(20) == 0 {
			record += "\x02" + str(listpack)
		} else {
			packed := compress(listpack, random)
			record += "\x02\xc3" + number(uint64(len(packed))) + number(uint64(len(listpack))) + string(packed)
		}
	}
	return record, want
}

func TestLongListsOfCompressedNodes(t *testing.T) {
	record, want := randomList(rand.New(rand.NewPCG(7, 7)), 1000)
	dump := dumpOf("REDIS0011", record)
	require.Greater(t, len(dump), chunkSize)
	r := NewReader(bytes.NewReader(dump))
	keys, err := readAll(r, true)
	require.NoError(t, err)
	require.True(t, want == keys[0].value) //nolint:testifylint // A diff would be huge.
	checkAgreement(t, dump)
}

// FuzzNodes damages a list of compressed nodes. There is no checksum to find that.
func FuzzNodes(f *testing.F) {
	for i := range 100 {
		f.Add(uint64(i), uint(i*997), []byte{byte(i * 37)})
	}
	f.Fuzz(func(t *testing.T, seed uint64, at uint, damage []byte) {
		record, _ := randomList(rand.New(rand.NewPCG(seed, 0)), 7)
		damaged := []byte(record)
		copy(damaged[at%uint(len(damaged)):], damage)
		checkAgreement(t, []byte("REDIS0011"+string(damaged)+"\xff"+le(8, 0)))
	})
}
