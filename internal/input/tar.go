package input

import (
	"archive/tar"
	"errors"
	"io"
)

// Types of member that GNU tar adds.
const (
	typeVolumeLabel       = 'V'
	typeIncrementalFolder = 'D'
)

// readTar reads the archive from in, or from file if that is not nil.
func (a *archive) readTar(in io.Reader, file *io.SectionReader) error {
	var second *tarCursor
	open := func(index int) (io.ReadCloser, error) {
		if second == nil || second.index >= index {
			second = newTarCursor(io.NewSectionReader(a.walker.counting(file), 0, file.Size()))
		}
		return second.open(index)
	}
	if file != nil {
		in = io.NewSectionReader(file, 0, file.Size())
	}
	for first := newTarCursor(in); a.walker.stopped == nil; {
		header, err := first.next()
		if errors.Is(err, io.EOF) {
			// More than padding means a second archive, or a zeroed header, hiding members.
			if err = expectZeros(in); err == nil {
				break
			}
		}
		if err != nil {
			return a.finish(layerFailure("tar", err))
		}
		if header.Typeflag == tar.TypeXGlobalHeader || header.Typeflag == typeVolumeLabel {
			continue
		}
		m, body, index := a.add(header.Name), first.body(), first.index
		switch m.modified = header.ModTime; {
		case header.Typeflag == tar.TypeDir, header.Typeflag == typeIncrementalFolder:
			m.isFolder = true
		case header.Typeflag == tar.TypeLink, header.Typeflag == tar.TypeSymlink:
			m.link = "./" + header.Linkname
		case m.skip != "":
		case !header.FileInfo().Mode().IsRegular():
			m.skip = "not a regular file"
		case file == nil && a.walker.forLog:
			a.keepForLog(m, body)
		case file == nil:
			a.readOnce(m, body)
		default:
			m.probe(a.itemOf(m), func() (io.ReadCloser, error) { return io.NopCloser(body), nil })
			m.open = func() (io.ReadCloser, error) { return open(index) }
		}
		if body.err != nil && !errors.Is(body.err, io.EOF) {
			return a.finish(body.err)
		}
	}
	return a.finish(nil)
}

// A tarCursor is a tar.Reader that counts members.
type tarCursor struct {
	reader *tar.Reader
	index  int
}

func newTarCursor(in io.Reader) *tarCursor { return &tarCursor{reader: tar.NewReader(eofIsError{in})} }

func (c *tarCursor) next() (*tar.Header, error) {
	c.index++
	header, err := c.reader.Next()
	if errors.Is(err, tar.ErrInsecurePath) { // names are never used as paths
		err = nil
	}
	return header, err
}

func (c *tarCursor) body() *layerReader { return &layerReader{format: "tar", decoder: c.reader} }

// open moves forward to a member.
func (c *tarCursor) open(index int) (io.ReadCloser, error) {
	for c.index < index {
		if _, err := c.next(); err != nil {
			return nil, layerFailure("tar", err)
		}
	}
	return io.NopCloser(c.body()), nil
}

// eofIsError turns the end of the data into an error. A whole tar is closed by two
// blocks of zeros, but archive/tar accepts one that just stops between members.
type eofIsError struct{ io.Reader }

func (r eofIsError) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	if n > 0 {
		return n, nil
	}
	return 0, layerFailure("tar", err)
}

// Seek lets archive/tar pass over a member without reading it.
func (r eofIsError) Seek(offset int64, whence int) (int64, error) {
	if seeker, ok := r.Reader.(io.Seeker); ok {
		return seeker.Seek(offset, whence)
	}
	return 0, errors.ErrUnsupported
}
