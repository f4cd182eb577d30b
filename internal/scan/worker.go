package scan

import (
	"cmp"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/lists"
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
	strings [1 << stringBits]sizedString

	// Of the batch at hand.
	batch     Batch
	extras    []summary.Extra
	passed    []uint16 // with a filter, the position in the run of each key
	previewer previewer
	unread    [BatchKeys]uint16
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
	for _, part := range w.parts {
		if rereader, ok := part.(Rereader); ok && w.wants(e) {
			rereader.WatchOnce(r, e)
		}
	}
	if passes, w.err = w.read(r, e, &key); passes {
		w.batch.Append(&key)
	}
	w.keysRead = 1
}

// readRun makes a batch of the run that has been cut.
func (w *worker) readRun() {
	run, nameErr := w.runs.Decode()
	b := &w.batch
	w.extras, w.passed, b.Keys = w.extras[:0], w.passed[:0], slices.Grow(b.Keys, len(run.Keys))
	keys := b.Keys[:len(run.Keys)]
	unread, sound := w.fillStrings(run, keys), len(keys)
	for i := 0; i < len(keys); i++ {
		if w.matcher == nil && w.watchers == nil { // the keys that are filled in need nothing more
			if len(unread) == 0 {
				break
			}
			i = int(unread[0])
		}
		k, passes := &keys[i], false
		if len(unread) > 0 && int(unread[0]) == i {
			unread, passes = unread[1:], w.readKey(run, i, k)
		} else {
			passes = w.matcher == nil || w.matcher.passesHead(run.DB, k.Name, k.Type, k.HasExpiry) && w.matcher.passesKey(k, w.now)
			if passes && w.watchers != nil {
				w.err = w.show(w.runs.Open(i))
			}
		}
		if w.err != nil {
			sound, w.keysRead = i, 1
			break
		}
		if passes && w.matcher != nil {
			w.passed = append(w.passed, uint16(i))
		}
	}
	if w.keysRead += int64(sound); w.matcher == nil || len(w.passed) == sound {
		b.Keys, b.Names, b.Bounds = keys[:sound], run.Names[:run.Bounds[sound]], run.Bounds[:sound+1]
	} else {
		for _, i := range w.passed {
			b.Append(&keys[i])
		}
	}
	w.err = cmp.Or(w.err, nameErr)
}

// readKey has the parser walk key i of a run, and reports whether it is sound and passes the filter.
func (w *worker) readKey(run *records.Run, i int, k *summary.Key) (passes bool) {
	record := &run.Keys[i]
	isString := record.Value != records.Unread
	if isString && w.matcher != nil && !w.matcher.passesHead(run.DB, k.Name, k.Type, k.HasExpiry) {
		return false
	}
	r, e := w.runs.Open(i)
	if passes, w.err = w.read(r, e, k); isString && w.err == nil {
		form := formOf(record, len(k.Name))
		*w.sizedString(form) = sizedString{form, int32(k.Memory), int32(k.Allocated), k.Padding, k.Encoding}
	}
	if passes && k.Extra != nil {
		w.extras = append(w.extras, *k.Extra)
		k.Extra = &w.extras[len(w.extras)-1]
	}
	return passes
}

// A sizedString is the size of the strings that have one form: the same lengths,
// and alike in all else that the model asks of a key. Looking it up is quicker
// than the model's branches, which cannot be predicted.
type sizedString struct {
	form                       uint64
	memory, allocated, padding int32
	encoding                   summary.Encoding
}

const stringBits = 12

func formOf(k *records.Key, nameLen int) uint64 {
	hasUse := uint64(uint32(k.Idle&int32(k.Freq)) >> 31)
	return 1<<63 | uint64(nameLen)<<36 | uint64(k.Length)<<4 | uint64(k.Value)<<2 | hasUse<<1 | uint64(arith.OneIf(k.HasExpiry))
}

func (w *worker) sizedString(form uint64) *sizedString {
	return &w.strings[form*0x9e3779b97f4a7c15>>(64-stringBits)]
}

// fillStrings fills in the strings whose size is known, and returns the positions of all other keys.
func (w *worker) fillStrings(run *records.Run, keys []summary.Key) (unread []uint16) {
	names, bounds, db, unread := run.Names, run.Bounds[:len(keys)+1], int32(run.DB), w.unread[:len(keys)]
	if len(keys) > ManyKeys {
		lists.Prefetch(w.strings[:])
	}
	for i := range run.Keys[:len(keys)] {
		k, record := &keys[i], &run.Keys[i]
		k.Name = names[bounds[i]:bounds[i+1]]
		k.DB, k.Type, k.Extra = db, parser.TypeString, nil
		k.Disk, k.Elements, k.Largest = int64(record.End-record.Start), int64(record.Length), summary.Absent
		k.HasExpiry, k.ExpiresMs = record.HasExpiry, record.ExpiresMs
		k.Idle, k.Freq, k.Hits = record.Idle, record.Freq, w.hits[uint8(max(record.Freq, 0))]
		form := formOf(record, len(k.Name))
		known := w.sizedString(form)
		k.Memory, k.Allocated, k.Padding = int64(known.memory), int64(known.allocated), known.padding
		k.Encoding, k.Rough, k.FieldTTLs = known.encoding, false, false
		unread[i] = uint16(arith.OneIf(known.form != form))
	}
	return lists.Marked(unread)
}
