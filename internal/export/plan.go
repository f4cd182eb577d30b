package export

import (
	"bufio"
	"cmp"
	"errors"
	"io"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/internal/spill"
	"github.com/rdblens/rdblens/parser"
)

// Format is a kind of output.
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
	ErrIncompatible = errors.New("cannot go into one file")
)

// Options say what to export and how.
type Options struct {
	Format   Format
	Settings analyze.Settings // its filter chooses the keys; expired ones are skipped unless it asks for them
	Replace  bool             // RESP overwrites keys that exist
	Salvage  bool             // damage is no error: the whole keys before it are exported
	Input    input.Options
	// SnapshotOnly accepts the start of an append-only file without its later writes.
	SnapshotOnly bool
}

// A Plan is an export that has been checked and can be written.
type Plan struct {
	Keys    int64 // to be written
	Expired int64 // wanted, but past their deadline when the dump was saved
	// Damage holds what Salvage went past. If there is any, the output is partial.
	Damage []error
	// AOFBases names the dumps that lack the writes logged after them.
	AOFBases []string
	Features Features

	options Options
	inputs  []*source
	chosen  spill.Table // byte ranges of keys: start, end, database
	names   spill.Repeats
	spool   spill.File
	ghosts  spill.Table
	subset  subset

	chosenBytes int64
	scripted    bool  // some key takes more than a SET
	largest     int64 // element, which each pass has to hold
}

// Features are the things in the chosen keys that not every server can load.
type Features struct{ FieldTTLs, Arrays, Consumers, Nacks, Idempotency, Databases bool }

// A source is a file or pipe, and the dumps in it.
type source struct {
	file  input.File
	dumps []*dump
}

type dump struct {
	recording
	name   string
	info   parser.Info
	chosen spill.Span
	cut    int64 // offset of a damaged key, from which none is exported
	broken bool

	// By the offset of their key:
	binary map[int64]bool         // long strings that are not UTF-8
	ghosts map[int64][]spill.Span // see streamCheck

	kept []byteRange // records that go into a smaller dump
}

// Prepare verifies the inputs and the keys chosen. The caller must close the Plan.
func Prepare(files []input.File, options Options) (*Plan, error) {
	p := &Plan{options: options}
	err := p.choose(files, nil, p.want)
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
	p.ghosts.Close()
}

func (p *Plan) spillErr() error {
	return cmp.Or(p.chosen.Err(), p.names.Err(), p.spool.Err(), p.ghosts.Err())
}

// LeavesOutFunctions reports whether a dump has function libraries that the format does not carry.
func (p *Plan) LeavesOutFunctions() bool {
	for _, in := range p.inputs {
		for _, d := range in.dumps {
			if d.info.Seen[parser.OpFunction] || d.info.Seen[parser.OpFunctionRC] {
				return p.options.Format != RDB
			}
		}
	}
	return false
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
