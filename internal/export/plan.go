package export

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"time"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/internal/resp"
	"github.com/rdblens/rdblens/internal/spill"
	"github.com/rdblens/rdblens/parser"
)

// Format is the form of the output.
type Format string

// The formats.
const (
	JSONL Format = "jsonl"
	RESP  Format = "resp"
	RDB   Format = "rdb"
)

// Errors in the choice of inputs, as opposed to damage.
var (
	ErrReport       = errors.New("a saved report holds no values; give the dump")
	ErrTarget       = errors.New("the target would not load it")
	ErrIncompatible = errors.New("cannot go into one file")
)

// Options say what to export and how.
type Options struct {
	Format   Format
	Settings analyze.Settings // its filter chooses the keys; expired ones are skipped unless it asks for them
	Salvage  bool             // damage is no error: the whole keys before it are exported
	Input    input.Options
	// SnapshotOnly accepts the start of an append-only file without its later writes.
	SnapshotOnly bool
	// Select, if set, can turn down a key by its database and name, which it must not keep.
	Select func(db int, name []byte) bool

	Load      resp.Options
	ToDB      *int // the database of every key, if not its own
	Deadlines Deadlines
	Now       time.Time
}

// db returns the database that a key goes to.
func (o *Options) db(e *parser.Entry) int {
	if o.ToDB != nil {
		return *o.ToDB
	}
	return e.DB
}

// A Plan is an export that has been checked and can be written.
type Plan struct {
	Keys    int64 // to be written
	Expired int64 // wanted, but past their deadline when the dump was saved
	// Overdue and OverdueFields count what will be written with a deadline that has passed since.
	Overdue, OverdueFields int64
	// Damage holds what Salvage went past. If there is any, the output is partial.
	Damage []error
	// AOFBases names the dumps that lack the writes logged after them.
	AOFBases []string
	Features Features
	// NoChecksum and Functions say that some dump has no checksum, or has function libraries.
	NoChecksum, Functions bool
	Repeated              bool // JSONL will have some name more than once in one database

	options Options
	inputs  []*source
	chosen  spill.Table // byte ranges of keys: start, end, database, and the deadline to change
	names   spill.Repeats
	spool   spill.File
	deleted spill.IDs
	subset  subset

	chosenBytes int64
	largest     int64 // the bytes of the largest element, which each pass has to hold
}

// A source is a file or pipe, and the dumps in it.
type source struct {
	file  input.File
	dumps []*dump
}

type dump struct {
	recording
	name     string
	fileSize int64
	info     parser.Info
	chosen   spill.Span
	cut      int64 // offset of a damaged key, from which none is exported
	broken   bool
	brokenAt int64

	// By the offset of their key:
	notText     map[int64]bool        // long strings that are not UTF-8
	moduleSizes map[int64]int64       // the lengths of long module values, in a payload
	deleted     map[int64][]spill.Run // see streamCheck

	kept []byteRange // records that go into a smaller dump
}

// Prepare verifies the inputs and the keys chosen. The caller must close the Plan.
func Prepare(files []input.File, options Options) (*Plan, error) {
	p := &Plan{options: options}
	var selects func(*parser.Entry) bool
	if options.Select != nil {
		selects = func(e *parser.Entry) bool { return options.Select(e.DB, e.Key) }
	}
	err := p.choose(files, selects, p.addUnlessExpired)
	if err == nil {
		err = p.check()
	}
	if err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// Close removes the plan's temporary files.
func (p *Plan) Close() {
	p.chosen.Close()
	p.names.Close()
	p.spool.Close()
	p.deleted.Close()
}

func (p *Plan) spillErr() error {
	return cmp.Or(p.chosen.Err(), p.names.Err(), p.spool.Err(), p.deleted.Err())
}

func (p *Plan) dumps(yield func(*dump) bool) {
	for _, in := range p.inputs {
		for _, d := range in.dumps {
			if !yield(d) {
				return
			}
		}
	}
}

// Write writes the export. It can fail only if w does, or if an input has changed.
func (p *Plan) Write(w io.Writer) error {
	return p.write(w, map[Format]func(*bufio.Writer) error{
		JSONL: p.writeJSONL, RESP: p.writeRESP, RDB: p.writeRDB,
	}[p.options.Format])
}

func (p *Plan) write(w io.Writer, write func(*bufio.Writer) error) error {
	out := bufio.NewWriterSize(w, blockBytes)
	err := write(out)
	return cmp.Or(out.Flush(), p.spillErr(), err)
}

// writeErr returns the error that has stuck in out.
func writeErr(out *bufio.Writer) error {
	_, err := out.Write(nil)
	return err
}
