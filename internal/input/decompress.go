package input

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz"
)

const (
	compressedBufferSize = 256 << 10
	gzipMagic            = "\x1f\x8b"
	xzMagic              = "\xfd7zXZ\x00"
	zstdCommand          = "zstd -dc --long=31"
	vcsHeaderSize        = 7
)

// A codec is a wrapper around a single stream. Its decoder is closed if it is an io.Closer.
type codec struct {
	name string
	open func(in *bufio.Reader, opts Options) (io.Reader, error)
}

// codecFor returns the codec that head starts, if any.
func codecFor(head []byte) (codec, bool) {
	switch {
	case startsWith(head, gzipMagic):
		return codec{"gzip", openGzip}, true
	case startsWith(head, "\x28\xb5\x2f\xfd"):
		return codec{"zstd", openZstd}, true
	case startsWith(head, "\x04\x22\x4d\x18", "\x02\x21\x4c\x18"):
		return codec{"lz4", openLZ4}, true
	case startsWith(head, xzMagic):
		return codec{"xz", openXZ}, true
	case len(head) > 3 && startsWith(head, "BZh") && '1' <= head[3] && head[3] <= '9':
		return codec{"bzip2", openBzip2}, true
	case len(head) > 3 && head[0]&0xf0 == 0x50 && startsWith(head[1:], "\x2a\x4d\x18"):
		return codec{"zstd or lz4", skipFrames}, true
	case len(head) > 3 && startsWith(head, "VCS") && head[3] < '\t': // a version, not text
		return codec{"VCS", openVCS}, true
	}
	return codec{}, false
}

// gzipReader reads any number of members, then the zeros with which tape
// blocking and BSD tar pad them.
type gzipReader struct {
	in     *bufio.Reader
	member *gzip.Reader
}

func openGzip(in *bufio.Reader, _ Options) (io.Reader, error) {
	member, err := gzip.NewReader(in)
	return &gzipReader{in, member}, err
}

func (r *gzipReader) Read(p []byte) (int, error) {
	r.member.Multistream(false)
	n, err := r.member.Read(p)
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	next, err := r.in.Peek(1)
	if err != nil {
		return n, err
	}
	if next[0] == gzipMagic[0] {
		if err := r.member.Reset(r.in); err != nil {
			return n, layerFailure("gzip", err)
		}
		return n, nil
	}
	if err := expectZeros(r.in); err != nil {
		return n, err
	}
	return n, io.EOF
}

type zstdReader struct{ io.ReadCloser }

func openZstd(in *bufio.Reader, opts Options) (io.Reader, error) {
	concurrency := 2
	if opts.SingleThreaded {
		concurrency = 1
	}
	head, _ := in.Peek(zstd.HeaderMaxSize)
	window := windowOf(head)
	// The fast mode keeps two windows, which is too much for the largest ones.
	slow := window > maxWindow/2
	if err := reserveWindow(window, zstdCommand); err != nil {
		return nil, err
	}
	decoder, err := zstd.NewReader(in,
		zstd.WithDecoderConcurrency(concurrency),
		zstd.WithDecoderLowmem(slow),
		zstd.WithDecoderMaxWindow(maxWindow),
		zstd.WithDecoderMaxMemory(maxWindow))
	if err != nil {
		return nil, err
	}
	return zstdReader{decoder.IOReadCloser()}, nil
}

func (r zstdReader) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	switch {
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		err = &layerError{fmt.Errorf("zstd data is corrupt or needs a window over the limit of %d MiB; "+
			"use a pipe: %s FILE | rdblens -", maxWindow>>20, zstdCommand)}
	case errors.Is(err, zstd.ErrUnknownDictionary):
		err = &layerError{errors.New("zstd data needs a dictionary; use a pipe: zstd -dc -D DICTIONARY FILE | rdblens -")}
	}
	return n, err
}

func openXZ(in *bufio.Reader, _ Options) (io.Reader, error) {
	head, _ := in.Peek(headSize)
	if err := reserveWindow(windowOf(head), "xz -dc"); err != nil {
		return nil, err
	}
	return xz.NewReader(&xzSource{in: in})
}

// An xzSource ends cleanly only after a stream's footer, since the library takes a cut between blocks for the end.
type xzSource struct {
	in   io.Reader
	last uint16 // the last two bytes other than padding
}

func (s *xzSource) Read(p []byte) (int, error) {
	n, err := s.in.Read(p)
	data := bytes.TrimRight(p[:n], "\x00")
	for _, b := range data[max(len(data)-2, 0):] {
		s.last = s.last<<8 | uint16(b)
	}
	if errors.Is(err, io.EOF) && s.last != 'Y'<<8|'Z' {
		err = layerFailure("xz", err)
	}
	return n, err
}

func openLZ4(in *bufio.Reader, _ Options) (io.Reader, error) { return lz4.NewReader(in), nil }

func openBzip2(in *bufio.Reader, _ Options) (io.Reader, error) { return bzip2.NewReader(in), nil }

// skipFrames drops leading skippable frames, such as pzstd writes. Zstd and lz4
// share them, so only what follows tells which of the two this is.
//
//	magic 0x184D2A5? (4 bytes), length (4 bytes), data
func skipFrames(in *bufio.Reader, _ Options) (io.Reader, error) {
	for {
		header, err := in.Peek(8)
		if err != nil {
			return nil, err
		}
		if binary.LittleEndian.Uint32(header)&^0xf != 0x184d2a50 {
			return in, nil
		}
		if _, err := io.CopyN(io.Discard, in, 8+int64(binary.LittleEndian.Uint32(header[4:]))); err != nil {
			return nil, err
		}
	}
}

// openVCS reads Valkey's wrapper for a dump that is compressed as a whole.
//
//	"VCS", version 1, codec (1 lz4, 2 zstd), 0, kind (1 RDB), one frame
func openVCS(in *bufio.Reader, opts Options) (io.Reader, error) {
	var header [vcsHeaderSize]byte
	if _, err := io.ReadFull(in, header[:]); err != nil {
		return nil, err
	}
	switch string(header[3:]) {
	case "\x01\x01\x00\x01":
		return openLZ4(in, opts)
	case "\x01\x02\x00\x01":
		return openZstd(in, opts)
	}
	return nil, &layerError{fmt.Errorf("unsupported Valkey compression (VCS version %d, codec %d, flags %d, kind %d)",
		header[3], header[4], header[5], header[6])}
}
