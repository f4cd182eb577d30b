package scan

import (
	"slices"

	"github.com/rdblens/rdblens/analyze/memory"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/records"
	"github.com/rdblens/rdblens/parser"
)

// hugeName is the length from which a name is not kept beyond its batch.
const hugeName = 1 << 20

// A runReader is what [records.NewRunReader] returns. Package parser documents it.
type runReader interface {
	Cut() int
	Decode() (*records.Run, error)
	Open(key int) (*parser.Reader, *parser.Entry)
}

// A worker turns records into batches, on one core.
type worker struct {
	keyReader
	scanner *Scanner
	runs    runReader
	parts   []Part
	strings *[1 << stringBits]sizedString

	// Of the batch at hand.
	batch     Batch
	extras    []summary.Extra
	passed    []uint16 // with a filter, the position in the run of each key
	previewer previewer
	hasRun    bool
	keysRead  int64 // before the filter
	err       error // that comes after its keys
	info      parser.Info
}

func newWorker(s *Scanner) *worker {
	return &worker{scanner: s, runs: records.NewRunReader(s.reader).(runReader)}
}

func (w *worker) start(wholes []Collector) {
	w.keyReader = w.scanner.newKeyReader()
	w.batch.worker = w
	w.batch.Sizer = w.sizer
	w.batch.Reset()
	for _, whole := range wholes {
		part := whole.Part()
		w.parts = append(w.parts, part)
		if watcher, ok := part.(Watcher); ok {
			w.watchers = append(w.watchers, watcher)
		}
	}
}

// readAlone makes a batch of the key that the dump's own Reader has just opened.
func (w *worker) readAlone(r *parser.Reader, e *parser.Entry) {
	var key summary.Key
	var passes bool
	r.Watch(w.previewer.begin(r)) // there is no reading it again
	if passes, w.err = w.read(r, e, &key); passes {
		w.batch.Append(&key)
	}
	w.keysRead = 1
}

// readRun makes a batch of the run that has been cut.
func (w *worker) readRun() {
	run, err := w.runs.Decode()
	if w.strings == nil {
		w.strings = new([1 << stringBits]sizedString)
	}
	b := &w.batch
	w.extras, w.passed, b.Keys = w.extras[:0], w.passed[:0], slices.Grow(b.Keys, len(run.Keys))
	keys := b.Keys[:len(run.Keys)]
	var key summary.Key
	for w.keysRead = 0; int(w.keysRead) < len(keys) && w.err == nil; w.keysRead++ {
		i := int(w.keysRead)
		if w.matcher == nil {
			if w.readKey(run, i, &keys[i]) {
				b.Keys = keys[:i+1]
			}
		} else if w.readKey(run, i, &key) {
			b.Append(&key)
			w.passed = append(w.passed, uint16(i))
		}
	}
	if w.matcher == nil {
		b.Names, b.Bounds = run.Names[:run.Bounds[len(b.Keys)]], run.Bounds[:len(b.Keys)+1]
	}
	if w.err == nil {
		w.err = err
	}
}

// A sizedString is the size of the strings that have one form: the same lengths,
// and alike in all else that the model asks of a key. Looking it up is quicker
// than the model's branches, which cannot be predicted.
type sizedString struct {
	form uint64
	size memory.Size
}

const stringBits = 12

func formOf(k *records.Key, nameLen int) uint64 {
	hasUse := k.Idle&int32(k.Freq) != parser.Absent
	return uint64(nameLen)<<36 | uint64(k.Length)<<4 | uint64(k.Value)<<2 | uint64(arith.OneIf(hasUse)<<1|arith.OneIf(k.HasExpiry))
}

// readKey fills in key i of a run, and reports whether it is sound and passes the filter.
func (w *worker) readKey(run *records.Run, i int, k *summary.Key) (passes bool) {
	record, name := &run.Keys[i], run.Names[run.Bounds[i]:run.Bounds[i+1]]
	form := formOf(record, len(name))
	known := &w.strings[form*0x9e3779b97f4a7c15>>(64-stringBits)]
	if record.Value != records.Unread && w.matcher != nil && !w.matcher.passesHead(run.DB, name, parser.TypeString, record.HasExpiry) {
		return false
	}
	if record.Value == records.Unread || known.form != form || w.watchers != nil {
		r, e := w.runs.Open(i)
		if passes, w.err = w.read(r, e, k); record.Value != records.Unread && w.err == nil {
			known.form, known.size = form, w.size
		}
		if passes && k.Extra != nil {
			w.extras = append(w.extras, *k.Extra)
			k.Extra = &w.extras[len(w.extras)-1]
		}
		return passes
	}
	k.Name, k.DB, k.Type, k.Extra = name, int32(run.DB), parser.TypeString, nil
	k.Disk, k.Elements, k.Largest = int64(record.End-record.Start), int64(record.Length), summary.Absent
	k.HasExpiry, k.ExpiresMs = record.HasExpiry, record.ExpiresMs
	k.Idle, k.Freq, k.Hits = record.Idle, record.Freq, w.hits[uint8(max(record.Freq, 0))]
	setSize(k, &known.size)
	return w.matcher == nil || w.matcher.passesKey(k, w.now)
}
