package parser

import (
	"bytes"
	"fmt"
	"io"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
)

// checkAgreement reads a dump in four ways. Reading values may find damage
// that measuring cannot see, but whatever two ways both read must agree.
func checkAgreement(t *testing.T, dump []byte) {
	measured, measureErr := readDump(dump, false)
	whole, wholeErr := readDump(dump, true)
	trickled, trickleErr := readAll(NewReader(iotest.OneByteReader(bytes.NewReader(dump))), true)
	require.Equal(t, fmt.Sprint(wholeErr), fmt.Sprint(trickleErr))
	require.Equal(t, whole, trickled)
	batched, batchErr := readInBatches(dump)
	require.Equal(t, fmt.Sprint(wholeErr), fmt.Sprint(batchErr))
	require.Equal(t, whole, batched)
	if wholeErr == nil {
		require.NoError(t, measureErr)
	}
	for i, key := range whole[:min(len(whole), len(measured))] {
		require.Equal(t, key.Entry, measured[i].Entry)
	}
}

func FuzzReader(f *testing.F) {
	for _, name := range []string{"types/redis-6.2.6.rdb", "types/redis-8.8.0.rdb", "types/valkey-9.1.0.rdb"} {
		dump := fixture(f, name)
		keys, err := readDump(dump, false)
		require.NoError(f, err)
		for _, key := range keys {
			f.Add([]byte(string(dump[:headerSize]) + string(dump[key.Offset:key.Offset+key.Disk]) + "\xff" + le(8, 0)))
		}
	}
	f.Add(dumpOf("REDIS0015", "\xf2\x07\x01"+str("f"), "\x20"+str("k")+"\x07"+str("v")))
	f.Add(dumpOf("REDIS0009", "\xfa"+str("df-ver", "1"), "\x20"+str("k")+"\x01"+str("a", "-1")))
	f.Fuzz(checkAgreement)
}

func FuzzPackedBlocks(f *testing.F) {
	f.Add(uint8(0), uint16(2), []byte("\x81f\x02\xf1\x01\x02\x03"))
	f.Add(uint8(3), uint16(3), []byte("\x81f\x02\x01\x01\x00\x01"))
	f.Add(uint8(6), uint16(0xffff), []byte("\x01\x01\x00\x01\x01\x01\x81f\x02\x00\x01\x02\x01\x00\x01\x00\x01\x81v\x02\x04\x01"))
	f.Add(uint8(7), uint16(2), []byte("\x00\x01f\x03\xc0\x01\x02"))
	f.Add(uint8(10), uint16(1), []byte("\x01f\x01\x00v"))
	f.Add(uint8(11), uint16(2), []byte("\x01\x00\x02\x00"))
	f.Fuzz(func(t *testing.T, kind uint8, count uint16, entries []byte) {
		k := str("k")
		listpack, ziplist := str(listpackOf(int64(count), string(entries))), str(ziplistOf(int64(count), string(entries)))
		records := []string{
			"\x10" + k + listpack, "\x11" + k + listpack, "\x14" + k + listpack, "\x17" + k + listpack, "\x12" + k + "\x01\x02" + listpack,
			"\xf2\x07\x01" + str("f") + "\x1e" + k + listpack, "\x0f" + k + "\x01" + str("0123456789abcdef") + listpack + "\x01\x01\x01\x00",
			"\x0d" + k + ziplist, "\x0c" + k + ziplist, "\x0e" + k + "\x01" + ziplist,
			"\x09" + k + str(le(1, int64(count))+string(entries)+"\xff"), "\x0b" + k + str(le(4, 2)+le(4, int64(count))+string(entries)),
		}
		checkAgreement(t, dumpOf("REDIS0015", records[int(kind)%len(records)]))
	})
}

// expandByteByByte follows the definition of LZF literally.
func expandByteByByte(in []byte) (out []byte, valid bool) {
	for len(in) >= 2 {
		control, rest := int(in[0]), in[1:]
		if control < 32 {
			if len(rest) <= control {
				return out, false
			}
			out, in = append(out, rest[:control+1]...), rest[control+1:]
			continue
		}
		size := control >> 5
		if size == 7 {
			size, rest = size+int(rest[0]), rest[1:]
		}
		if len(rest) == 0 || (control&31)<<8+int(rest[0]) >= len(out) {
			return out, false
		}
		for range size + 2 {
			out = append(out, out[len(out)-(control&31)<<8-int(rest[0])-1])
		}
		in = rest[1:]
	}
	return out, len(in) == 0 && len(out) > 0
}

func FuzzLZF(f *testing.F) {
	f.Add([]byte("\x01ab\xe0\x13\x01"), uint8(0))
	f.Add([]byte("\x1f0123456789abcdefghijklmnopqrstuv\xe0\xff\x1e\xe1\xff\x07\x20\x00"), uint8(255))
	f.Add([]byte("\x00a\x20\x01"), uint8(0))
	f.Fuzz(func(t *testing.T, packed []byte, repeats uint8) {
		packed = bytes.Repeat(packed[:min(len(packed), 300)], int(repeats)+1) // long enough to slide the window
		want, valid := expandByteByByte(packed)
		dump := dumpOf("REDIS0011", "\x00"+str("k")+"\xc3"+number(uint64(len(packed)))+number(uint64(len(want)))+string(packed))
		for _, src := range []io.Reader{bytes.NewReader(dump), iotest.OneByteReader(bytes.NewReader(dump))} {
			keys, err := readAll(NewReader(src), true)
			require.Equal(t, valid, err == nil, err)
			require.True(t, !valid || keys[0].value == string(want))
		}
	})
}
