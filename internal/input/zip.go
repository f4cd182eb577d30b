package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/klauspost/compress/zip"
)

// readZip reads the archive from file or, if that is nil, from a copy of in,
// since a zip lists its members at its end.
func (a *archive) readZip(in io.Reader, file *io.SectionReader) error {
	count := a.walker.opts.BytesRead
	if file == nil {
		if _, err := io.Copy(&a.spool, in); err != nil {
			return err
		}
		file, count = io.NewSectionReader(&a.spool, 0, a.spool.Size()), nil
	}
	source := &rawReaderAt{source: file}
	reader, err := zip.NewReader(source, file.Size())
	if errors.Is(err, zip.ErrFormat) {
		return &layerError{fmt.Errorf("zip data is %w or corrupt", errCut)}
	} else if reader == nil { // an insecure path comes with a reader, and names are never used as paths
		return layerFailure("zip", err)
	}
	for _, f := range reader.File {
		m := a.add(f.Name)
		m.modified, m.isFolder = f.Modified, f.Mode().IsDir()
		m.open = func() (io.ReadCloser, error) { return openZipMember(f) }
		if f.Mode()&fs.ModeSymlink != 0 {
			m.link = zipLinkTarget(f)
		} else if m.skip == "" && !m.isFolder {
			m.probe(a.itemOf(m), m.open)
		}
	}
	source.count = count
	return a.finish(nil)
}

func openZipMember(f *zip.File) (io.ReadCloser, error) {
	const encrypted = 1
	if f.Flags&encrypted != 0 || f.Method != zip.Store && f.Method != zip.Deflate {
		return nil, errors.New("zip encryption, and methods other than deflate, are not supported; unpack the archive first")
	}
	body, err := f.Open()
	if err != nil {
		return nil, layerFailure("zip", err)
	}
	return &zipMember{layerReader{format: "zip", decoder: body}, body}, nil
}

type zipMember struct {
	layerReader
	io.Closer
}

func zipLinkTarget(f *zip.File) string {
	var target []byte
	if body, err := openZipMember(f); err == nil {
		defer body.Close()
		target, _ = io.ReadAll(io.LimitReader(body, 4096)) // a link that cannot be read leads nowhere
	}
	return "./" + string(target)
}
