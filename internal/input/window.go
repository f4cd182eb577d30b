package input

import (
	"encoding/binary"
	"fmt"
	"os"
	"runtime/debug"
	"sync/atomic"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz/lzma"
)

// A window is the past output that a zstd or xz decoder keeps in memory.
const (
	// maxWindow is the largest that is decoded. It is that of `zstd --long` and
	// `--ultra -22`, the zstd program's own default limit, and twice that of `xz -9`.
	maxWindow = 128 << 20
	// largeWindow is the most that any level up to `zstd -19` and `xz -6` takes.
	largeWindow = 8 << 20
)

// windowOf returns the window that the start of a zstd or xz stream asks for, or 0.
func windowOf(head []byte) int64 {
	var frame zstd.Header
	if frame.Decode(head) == nil {
		if frame.SingleSegment {
			frame.WindowSize = frame.FrameContentSize
		}
		return int64(min(frame.WindowSize, 1<<62))
	}
	// stream header (12 bytes) | size of block header | flags | two optional sizes | 0x21 (LZMA2), 1, window
	const blockFlags = 13
	if !startsWith(head, xzMagic) || len(head) <= blockFlags {
		return 0
	}
	filter := head[blockFlags+1:]
	for _, sizeFlag := range []byte{0x40, 0x80} {
		if _, n := binary.Uvarint(filter); head[blockFlags]&sizeFlag != 0 {
			filter = filter[max(n, 0):]
		}
	}
	if len(filter) < 3 || !startsWith(filter, "\x21\x01") {
		return 0
	}
	window, _ := lzma.DecodeDictCap(filter[2]) // the decoder refuses a bad one
	return window
}

// HasLargeWindow reports whether the file's decoder takes so much memory that
// no other file should be read at the same time.
func (f File) HasLargeWindow() bool {
	if f.stdin != nil || f.Size <= 0 {
		return false
	}
	file, err := os.Open(f.Name)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _, _ := peek(file) // a failure is for the real read to tell
	return windowOf(head) > largeWindow
}

// largestReserved is room that the Go runtime has been given, and will reuse.
var largestReserved atomic.Int64

// reserveWindow fails if a window is over the limit, or if the process cannot
// have the memory for it, which the Go runtime would answer with a crash.
func reserveWindow(window int64, command string) error {
	const restOfProgram = 96 << 20
	var problem string
	switch {
	case window <= largeWindow:
		return nil
	case window > maxWindow:
		problem = fmt.Sprintf("over the limit of %d MiB", maxWindow>>20)
	case window > largestReserved.Load() && !canAllocate(window+restOfProgram):
		problem = fmt.Sprintf("of %d MiB, for which this process may not have the memory", window>>20)
	default:
		largestReserved.Store(max(window, largestReserved.Load()))
		debug.FreeOSMemory() // the window of the file before
		return nil
	}
	return &layerError{fmt.Errorf("its compression needs a window %s; use a pipe: %s FILE | rdblens -", problem, command)}
}
