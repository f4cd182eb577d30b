package parser

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
)

// readInRuns reads a dump with NextShort where that gives keys, and otherwise with Next.
func readInRuns(r *Reader, most int) (entries []Entry, short int, err error) {
	keep := func(e Entry) {
		e.Key = append([]byte{}, e.Key...)
		entries = append(entries, e)
	}
	for {
		keys, _ := r.NextShort(most)
		for i := range keys {
			var e Entry
			r.Expand(&keys[i], &e)
			keep(e)
		}
		if short += len(keys); len(keys) == 0 {
			e, err := r.Next()
			if err != nil {
				return entries, short, err
			}
			keep(*e)
		}
	}
}

// checkShortKeys compares with reading a byte at a time, which leaves nothing to decode ahead.
func checkShortKeys(t *testing.T, dump []byte) (short int, err error) {
	slow := NewReader(iotest.OneByteReader(bytes.NewReader(dump)))
	want, short, wantErr := readInRuns(slow, 1)
	require.Zero(t, short)
	for _, most := range []int{0, 3, 1000} {
		r := NewReader(bytes.NewReader(dump))
		var got []Entry
		got, short, err = readInRuns(r, most)
		require.Equal(t, want, got)
		require.Equal(t, wantErr.Error(), err.Error())
		require.Equal(t, slow.Info(), r.Info())
	}
	return short, err
}

func TestShortKeysOfRealDumps(t *testing.T) {
	for _, name := range fixtureNames() {
		short, err := checkShortKeys(t, fixture(t, name))
		require.Equal(t, io.EOF, err)
		require.Positive(t, short, name)
	}
}

func TestShortKeysOfEveryForm(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var records []string
	for range 20_000 {
		digits := fmt.Sprint(random.Uint64())
		records = append(records,
			pick("", "", "\xfc"+le(8, random.Int64()), "\xfc"+le(8, -1), "\xfc"+le(8, -5), "\xfc"+le(8, 0), "\xfd"+le(4, 7)),
			pick("", "", "\xf9"+le(1, random.Int64()), "\xf8"+number(random.Uint64()>>(20+random.IntN(44))), "\xf8\x05\xf9\x06"),
			"\x00"+pick(str(strings.Repeat("n", random.IntN(70))), str("name"), "\xc0\x07"),
			pick("\xc0"+le(1, random.Int64()), "\xc1"+le(2, random.Int64()), "\xc2"+le(4, random.Int64()>>random.IntN(64)),
				str(pick("", "-", "0", "x")+digits[:random.IntN(len(digits)+1)]+pick("", "", "0", ":")), str(strings.Repeat("v", random.IntN(70)))))
	}
	short, err := checkShortKeys(t, dumpOf("REDIS0011", records...))
	require.Equal(t, io.EOF, err)
	require.Greater(t, short, 4000)
}

func FuzzShortKeys(f *testing.F) {
	f.Add([]byte("\xfc" + le(8, 5) + "\xf8\x41\x02\x00" + str("k", "-12") + "\xf9\x05\x00" + str("n") + "\xc1\x18\xfc\x02" + str("s") + "\x01" + str("m")))
	f.Add([]byte("\x10\x003\xa9"))
	f.Add([]byte("\x00" + str("k", "v") + "\xfa" + str("ctime", "5")))
	f.Fuzz(func(t *testing.T, records []byte) {
		_, _ = checkShortKeys(t, dumpOf("REDIS0011", string(records), "\xfa"+str("room", strings.Repeat("x", shortRecord))))
	})
}
