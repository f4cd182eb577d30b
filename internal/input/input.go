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
	"sync/atomic"
)

// Stdin is the argument, and the name, of standard input.
const Stdin = "-"

var (
	// ErrStdinTwice is Find's only error that is a mistake of usage.
	ErrStdinTwice = errors.New("standard input (-) can be named only once")
	// ErrNoDump is wrapped by the error for a directory or archive with nothing to read.
	ErrNoDump = errors.New("no dump found")
	// ErrCut is wrapped by the error for compressed or archived data that ends too soon.
	ErrCut = errors.New("cut short")
)

// Error is a failure to read an input.
type Error struct {
	Name string // of a file, or of a member of an archive
	Err  error
}

func (e *Error) Error() string { return e.Name + ": " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Kind tells dumps from saved reports.
type Kind uint8

// The kinds of input. Unknown is that of a file which holds neither.
const (
	Unknown Kind = iota
	Dump
	Report
)

// Set is what a list of arguments stands for.
type Set struct {
	Files   []File // in the order of the arguments; within a directory, by name
	Skipped []Skip
}

// Skip is a file in a directory or archive that is not read.
type Skip struct {
	Name   string
	Reason string
}

// File is a file, pipe or standard input, not yet opened.
type File struct {
	Name string
	Size int64 // bytes on disk, or -1 if unknown

	stdin       io.Reader
	laterWrites LaterWrites
	err         error // why it is known to be unreadable
}

// Stream is the plain bytes of one dump or saved report.
type Stream struct {
	io.Reader
	// Name is that of the file, or "ARCHIVE:MEMBER" for a member of an archive.
	Name string
	// Kind is Report for anything that starts as a JSON object, and otherwise
	// Dump: it is for the parser to say that the bytes are no dump at all.
	Kind Kind
	// LaterWrites is what the manifest says, if this is the base of an append-only file.
	LaterWrites LaterWrites
	AOFBase     bool

	savedAt int64
}

// Options adjust File.Each. The zero value is ready to use.
type Options struct {
	// BytesRead, if set, grows by the raw bytes read. For a whole file they add up to about its Size.
	BytesRead *atomic.Int64
	// SingleThreaded keeps decoders from starting goroutines.
	SingleThreaded bool
	// OnSkip, if set, is told of each member of an archive that is not read.
	OnSkip func(Skip)
	// Retract, if set, is asked to forget the earliest Stream of this name, which
	// a later member of its archive has replaced. Unless it can, that is damage.
	// Only a tar that is compressed or piped needs it.
	Retract func(name string) bool
	// SnapshotOnly skips an append-only file that has writes newer than the dump
	// beside it, which is otherwise damage.
	SnapshotOnly bool
}

// Find expands the arguments. It opens none of them but directories, so a
// missing file fails later, in Each, and does not hide the others. So does a
// directory without a dump, unless there is nothing else to read.
//
// A directory stands for its dumps or, if it has none, for its saved reports.
func Find(args []string, stdin io.Reader) (*Set, error) { return FindPreferring(Dump, args, stdin) }

// FindPreferring is Find, with the choice of what stands for a directory that
// holds both dumps and saved reports.
func FindPreferring(prefer Kind, args []string, stdin io.Reader) (*Set, error) {
	set := &Set{}
	stdinUsed := false
	for _, arg := range args {
		if arg == Stdin {
			if stdinUsed {
				return nil, ErrStdinTwice
			}
			stdinUsed = true
			file := File{Name: Stdin, Size: -1, stdin: stdin}
			if rest := restOfFile(stdin); rest != nil {
				file.Size = rest.Size()
			}
			set.Files = append(set.Files, file)
		} else if info, err := os.Stat(arg); err == nil && info.IsDir() {
			set.addDirectory(arg, prefer)
		} else {
			file := File{Name: arg, Size: sizeOf(info)}
			if namedLikeAOF(filepath.Base(arg)) {
				file.laterWrites = laterWritesBeside(arg)
			}
			set.Files = append(set.Files, file)
		}
	}
	for _, f := range set.Files {
		if !errors.Is(f.err, ErrNoDump) {
			return set, nil
		}
	}
	if len(set.Files) == 0 {
		return nil, ErrNoDump
	}
	return nil, &Error{Name: set.Files[0].Name, Err: set.Files[0].err}
}

// Each opens the file and calls visit for each dump or saved report in it:
// once, or for an archive any number of times. A Stream must not be read after visit
// has returned. If visit returns an error, Each stops and returns it unchanged.
//
// Otherwise Each reads every compressed or archived layer to its end, so that
// damage shows even after a whole dump. Its error is then an *Error, or several
// joined, and may repeat one that visit met while reading. A member of an archive
// that cannot be unwrapped is visited as a Stream whose Read fails.
func (f File) Each(opts Options, visit func(Stream) error) error {
	w := &walker{opts: opts, visit: visit}
	if w.damaged(f.Name, f.walk(w)); w.stopped != nil {
		return w.stopped
	}
	return errors.Join(w.damage...)
}

func (f File) walk(w *walker) error {
	if f.err != nil {
		return f.err
	}
	source := f.stdin
	if source == nil {
		file, err := os.Open(f.Name)
		if err != nil {
			return withoutPath(err)
		}
		defer file.Close()
		source = file
	}
	if file, ok := source.(*os.File); ok && f.Size < 0 {
		enlargePipe(file)
	}
	return w.unwrap(item{name: f.Name, laterWrites: f.laterWrites, wanted: true}, source, w.emit)
}

// withoutPath drops the "open NAME:" of a system error, since an Error has the name already.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
