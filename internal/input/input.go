// Package input turns command-line arguments into streams of dumps and saved
// reports.
//
// Find expands directories into a list of files. File.Each then opens one of
// them, removes its compression and archive layers, which are recognised by
// content, and hands each dump or report inside to the caller. Different files
// may be read at the same time.
package input

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
)

// Stdin is the argument, and the name, of standard input.
const Stdin = "-"

var (
	// ErrStdinTwice is Find's only error that is a mistake of usage.
	ErrStdinTwice = errors.New("standard input (-) can be named only once")
	// ErrNoDump is wrapped by the error for a directory or archive with nothing to read.
	ErrNoDump = errors.New("no dump found")
	// errCut is wrapped by the error for compressed or archived data that ends too soon.
	errCut = errors.New("cut short")
)

// Error is a failure to read an input.
type Error struct {
	Name string // of a file, or of a member of an archive
	Err  error
}

func (e *Error) Error() string { return e.Name + ": " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Content tells dumps from saved reports.
type Content uint8

// The contents of an input. Unknown is that of a file which holds neither.
const (
	Unknown Content = iota
	Dump
	Report
)

// File is a file, pipe or standard input, not yet opened.
type File struct {
	Name string
	Size int64 // bytes on disk, or -1 if unknown

	inFolder    bool
	choice      Choice
	skipped     []*entry // of its directory, if it is the first file there, with their full names
	stdin       io.Reader
	copy        *io.SectionReader // of a pipe, if it was spooled
	parts       []logFile         // of an append-only file, if FindLog found several files
	laterWrites LaterWrites
	err         error // why it is known to be unreadable
}

// Stream is the plain bytes of one dump or saved report.
type Stream struct {
	io.Reader
	// Name is that of the file, or "ARCHIVE:MEMBER" for a member of an archive.
	Name string
	// Content is Report for anything that starts as a JSON object, and otherwise
	// Dump: it is for the parser to say that the bytes are no dump at all.
	Content Content
	// LaterWrites is what the manifest says, if this is the base of an append-only file.
	LaterWrites LaterWrites
	// InFolder is set if it was found in a directory or archive, and not named.
	InFolder bool
	// Err is set if it is known to be unreadable. Read returns the same.
	Err error

	savedAt int64
}

// Options adjust File.Each. The zero value is ready to use.
type Options struct {
	// BytesRead, if set, grows by the raw bytes read. For a whole file they add up to about its Size.
	BytesRead *atomic.Int64
	// SingleThreaded keeps decoders from starting goroutines.
	SingleThreaded bool
	// OnSkip, if set, is told of each file in a directory or archive that is not read.
	OnSkip func(name, reason string)
	// Retract, if set, is asked to forget the earliest Stream of this name, which
	// a later member of its archive has replaced. Unless it can, that is damage.
	// Only a tar that is compressed or piped needs it.
	Retract func(name string) bool
}

// A Choice says what to read of a directory or archive. The zero value suits most callers.
type Choice struct {
	// Prefer is Report if saved reports stand for a directory that holds dumps too.
	Prefer Content
	// SnapshotOnly skips an append-only file that has writes newer than the dump
	// beside it, which is otherwise damage.
	SnapshotOnly bool
}

// Find expands the arguments into files, in their order and within a directory
// by name. It opens only what is in directories, so a missing file fails later,
// in Each, and does not hide the others. So does a directory without a dump,
// unless there is nothing else to read.
func (c Choice) Find(args []string, stdin io.Reader) (files []File, _ error) {
	for i, arg := range args {
		file := File{Name: arg, Size: -1, choice: c}
		switch info, err := os.Stat(arg); {
		case arg == Stdin && slices.Contains(args[:i], Stdin):
			return nil, ErrStdinTwice
		case arg == Stdin:
			if rest := restOfFile(stdin); rest != nil {
				file.Size = rest.Size()
			}
			file.stdin = stdin
		case err == nil && info.IsDir():
			files = append(files, c.filesIn(arg)...)
			continue
		default:
			if file.Size = sizeOf(info); namedLikeAOF(filepath.Base(arg)) {
				file.laterWrites = laterWritesBeside(arg)
			}
		}
		files = append(files, file)
	}
	if len(files) == 0 {
		return nil, ErrNoDump
	}
	if !slices.ContainsFunc(files, func(f File) bool { return !errors.Is(f.err, ErrNoDump) }) {
		return nil, &Error{Name: files[0].Name, Err: files[0].err}
	}
	return files, nil
}

// Find is that of the zero Choice.
func Find(args []string, stdin io.Reader) ([]File, error) { return Choice{}.Find(args, stdin) }

// Each opens the file and calls visit for each dump or saved report in it:
// once, or for an archive any number of times. A Stream must not be read after visit
// has returned. If visit returns an error, Each stops and returns it unchanged.
//
// Otherwise Each reads every compressed or archived layer to its end, so that
// damage shows even after a whole dump. Its error is then an *Error, or several
// joined, and may repeat one that visit met while reading. A member of an archive
// that cannot be unwrapped is visited as a Stream whose Read fails.
func (f File) Each(opts Options, visit func(Stream) error) error {
	w := &walker{opts: opts, snapshotOnly: f.choice.SnapshotOnly, visit: visit}
	for _, e := range f.skipped {
		w.skip(e.path, e.skip)
	}
	if w.damaged(f.Name, f.walk(w)); w.stopped != nil {
		return w.stopped
	}
	return errors.Join(w.damage...)
}

func (f File) walk(w *walker) error {
	if f.err != nil {
		return f.err
	}
	source, done, err := f.open()
	if err != nil {
		return withoutPath(err)
	}
	defer done()
	if file, ok := source.(*os.File); ok && f.Size < 0 {
		enlargePipe(file)
	}
	return w.unwrap(item{name: f.Name, inFolder: f.inFolder, laterWrites: f.laterWrites, wanted: true}, source, w.emit)
}

func (f File) open() (_ io.Reader, done func(), _ error) {
	switch {
	case f.copy != nil:
		return io.NewSectionReader(f.copy, 0, f.copy.Size()), func() {}, nil
	case f.stdin != nil:
		return f.stdin, func() {}, nil
	}
	file, err := os.Open(f.Name)
	return file, func() { _ = file.Close() }, err
}

// withoutPath drops the "open NAME:" of a system error, since an Error has the name already.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
