package parser

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
	"unicode/utf8"

	"github.com/rdblens/rdblens/internal/crc64"
)

// A dump is framed by
//
//	"REDIS" and 4 digits, or "VALKEY" and 3 | records | 255 | CRC-64, from version 5

// The newest RDB versions that are known. A later one is read as long as all
// its records are known.
const (
	NewestRedisVersion = 15
	ValkeyVersion      = 80
)

const (
	headerSize   = 9
	syncMarkSize = 40
)

// readHeader reads the input unbuffered, since the checksum starts at the
// header and a replication preamble may come before that.
func (r *Reader) readHeader() {
	var header []byte
	var readErr error
	next := func() bool {
		var b [1]byte
		if _, readErr = io.ReadFull(r.feed.src, b[:]); readErr == nil {
			header = append(header, b[0])
			r.base++
		}
		return readErr == nil
	}
	const longestLine, longestPreamble = 128, 1 << 16
	for next() && r.base < longestPreamble {
		inPreamble := header[0] == '+' || header[0] == '$' || header[0] == '\n'
		if inPreamble && header[len(header)-1] == '\n' {
			header = header[:0]
		} else if len(header) == longestLine || !inPreamble && len(header) == headerSize {
			break
		}
	}
	switch {
	case readErr != nil && readErr != io.EOF:
		r.fail(readErr)
	case r.base == 0:
		r.fail(fmt.Errorf("%w: the input is empty", ErrNotDump))
	case len(header) > 0 && len(header) < headerSize && opensLikeDump(header):
		r.fail(errCutShort)
	default:
		r.parseHeader(header)
	}
	r.feed.crc = crc64.Update(0, header)
}

func opensLikeDump(start []byte) bool {
	word := bytes.TrimRight(start, "0123456789")
	return len(word) > 0 && (bytes.HasPrefix([]byte(MagicRedis), word) || bytes.HasPrefix([]byte(MagicValkey), word))
}

func (r *Reader) parseHeader(header []byte) {
	info, start := &r.info, r.base-int64(len(header))
	magic, server, oldest, newest := MagicRedis, ServerRedis, 1, NewestRedisVersion
	if bytes.HasPrefix(header, []byte(MagicValkey)) {
		magic, server, oldest, newest = MagicValkey, ServerValkey, ValkeyVersion, ValkeyVersion
	}
	digits, found := bytes.CutPrefix(header, []byte(magic))
	version, err := strconv.ParseUint(string(digits), 10, 16)
	if !found || err != nil {
		r.failAt(start, fmt.Errorf("%w: %s", ErrNotDump, describeStart(header)))
		return
	}
	info.Magic, info.Server, info.RDBVersion = magic, server, int(version)
	if info.Newer = info.RDBVersion > newest; info.RDBVersion < oldest {
		r.failAt(start, fmt.Errorf("%w: no server writes the header %s", ErrCorrupt, header))
	}
	r.chooseMeanings()
}

// describeStart quotes none of the input, which may be a piece of a dump and hold names.
func describeStart(start []byte) string {
	isControl := func(c rune) bool { return c < ' ' && c != '\t' && c != '\r' && c != '\n' }
	lastRune := max(0, len(start)-utf8.UTFMax+1) // which may be cut
	for lastRune > 0 && !utf8.RuneStart(start[lastRune]) {
		lastRune--
	}
	switch {
	case len(start) > 1 && start[0] == '*' && isDigit(start[1]), bytes.HasPrefix(start, []byte("#TS:")):
		return "it holds commands, like an append-only file with no RDB preamble"
	case bytes.HasPrefix(start, []byte("VCS")):
		return "Valkey compressed it as a whole, and it must be decompressed first"
	case bytes.HasPrefix(start, []byte("\xff\xfeR\x00E\x00")), bytes.HasPrefix(start, []byte("\xff\xfeV\x00A\x00")):
		return "it was converted to UTF-16 text, as PowerShell's > does, and cannot be recovered"
	case len(start) > 0 && len(bytes.Trim(start, "\x00")) == 0:
		return "it starts with zeros, like a file that was never written"
	case bytes.HasPrefix(start, []byte("<?xml")), bytes.HasPrefix(bytes.ToLower(start), []byte("<!doctype")):
		return "it is XML or HTML, like the error page of a failed download"
	case utf8.Valid(start[:lastRune]) && !bytes.ContainsFunc(start, isControl):
		return "it is text"
	}
	return "it does not start with REDIS or VALKEY"
}

func (r *Reader) readTrailer() {
	info := &r.info
	info.CRC = r.crcSoFar()
	var stored uint64
	if info.RDBVersion >= 5 {
		stored = r.file.u64()
	}
	switch {
	case r.err != nil:
		return
	case stored == 0:
		info.Checksum = ChecksumAbsent
	case stored == info.CRC:
		info.Checksum = ChecksumOK
	default:
		info.Checksum = ChecksumBad
		r.failAt(r.offset()-8, fmt.Errorf("%w: the file says %016x but its content gives %016x", ErrChecksum, stored, info.CRC))
		return
	}
	if !r.isPreamble {
		r.checkRest()
	}
	if r.err == nil {
		r.err = io.EOF
	}
}

// checkRest allows only three things after a dump: the commands of an
// append-only file, the mark that ends a diskless sync, and the zeros with which
// a block device or page blob pads a file.
func (r *Reader) checkRest() {
	for len(r.file.buf)-r.file.pos < syncMarkSize {
		if !r.nextChunk() {
			break
		}
	}
	rest := r.file.buf[r.file.pos:]
	switch {
	case r.info.AOF && len(rest) > 0 && (rest[0] == '*' || rest[0] == '#'):
		r.info.CommandsFollow = true
		return
	case bytes.HasPrefix(rest, []byte(MagicRedis)), bytes.HasPrefix(rest, []byte(MagicValkey)):
		r.fail(fmt.Errorf("%w: a second dump starts here; pass each as a file of its own", ErrTrailingData))
		return
	case len(rest) >= syncMarkSize && len(bytes.Trim(rest[:syncMarkSize], "0123456789abcdef")) == 0:
		r.file.pos += syncMarkSize
	}
	for more := true; more; more = r.nextChunk() {
		rest = r.file.buf[r.file.pos:]
		// Without a checksum, zeros may as well be the place of records that were lost.
		if len(rest) > 0 && (r.info.Checksum != ChecksumOK || bytes.Count(rest, zeros[:1]) < len(rest)) {
			r.fail(ErrTrailingData)
			return
		}
		r.file.pos += len(rest)
	}
	if r.chunk.err != io.EOF { //nolint:errorlint // Readers return io.EOF itself.
		r.fail(r.chunk.err)
	}
}
