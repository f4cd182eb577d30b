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
	strings stringSizer

	// Of the batch at hand.
	batch     Batch
	extras    []summary.Extra
	passes    []uint16 // with a filter, 1 for each key of the run that passes it
	passed    []uint16 // and then, in the same room, the positions of those keys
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

func (w *worker) skipsValues() bool {
	return w.scanner.NamesOnly && (w.matcher == nil || !w.matcher.testsValues)
}

// readAlone makes a batch of the key that the dump's own Reader has just opened.
func (w *worker) readAlone(r *parser.Reader, e *parser.Entry) {
	var key summary.Key
	var passes bool
	w.visitors = append(w.visitors, w.previewer.begin()) // there is no reading it again
	wanted := w.wants(e)
	for _, part := range w.parts {
		if rereader, ok := part.(Rereader); ok && wanted {
			w.visitors = rereader.WatchOnce(w.visitors, e)
		}
	}
	if w.skipsValues() {
		key.Name, passes, w.err = e.Key, wanted, r.ReadValue()
	} else {
		passes, w.err = w.read(r, e, wanted, &key)
	}
	if passes && w.err == nil {
		w.batch.Append(&key)
	}
	w.keysRead = 1
}

// readRun makes a batch of the run that has been cut.
func (w *worker) readRun() {
	run, nameErr := w.runs.Decode()
	b := &w.batch
	w.extras, b.Keys = w.extras[:0], slices.Grow(b.Keys, len(run.Keys))
	keys := b.Keys[:len(run.Keys)]
	toOpen, sound := w.strings.fill(keys, run, &w.keyReader), len(keys)
	if w.skipsValues() {
		toOpen = nil
	} else if w.watchers != nil {
		toOpen = everyKey[:len(keys)]
	}
	w.markPassing(run, keys)
	for _, i := range toOpen {
		if w.readKey(run, int(i), &keys[i]); w.err != nil {
			sound, w.keysRead = int(i), 1
			break
		}
	}
	w.keysRead, w.err = w.keysRead+int64(sound), cmp.Or(w.err, nameErr)
	if w.matcher != nil {
		if w.passed = lists.Marked(w.passes[:sound]); len(w.passed) < sound {
			for _, i := range w.passed {
				b.Append(&keys[i])
			}
			return
		}
	}
	b.Keys, b.Names, b.Bounds = keys[:sound], run.Names[:run.Bounds[sound]], run.Bounds[:sound+1]
}

// everyKey lists the positions in a run.
var everyKey = func() (positions [BatchKeys]uint16) {
	for i := range positions {
		positions[i] = uint16(i)
	}
	return positions
}()

// markPassing applies the filter to the strings of a run, which are filled in, and to the names of its other keys.
func (w *worker) markPassing(run *records.Run, keys []summary.Key) {
	m := w.matcher
	if m == nil {
		return
	}
	w.passes = m.markNames(run)
	for i := 0; m.testsValues && i < len(keys); i++ {
		if k := &keys[i]; w.passes[i] == 1 && run.Keys[i].Value != records.Unread {
			w.passes[i] = uint16(arith.OneIf(m.passesTypeAndTTL(k.Type, k.HasExpiry) && m.passesKey(k, w.now)))
		}
	}
}

// readKey has the parser walk key i of a run: to size it, unless it is filled in, and for the watchers.
func (w *worker) readKey(run *records.Run, i int, k *summary.Key) {
	m := w.matcher
	passes := m == nil || w.passes[i] == 1
	if run.Keys[i].Value != records.Unread {
		if passes {
			w.err = w.show(w.runs.Open(i))
		}
		return
	}
	r, e := w.runs.Open(i)
	passes, w.err = w.read(r, e, passes && (m == nil || m.passesTypeAndTTL(e.Type, e.HasExpiry)), k)
	if m != nil {
		w.passes[i] = uint16(arith.OneIf(passes))
	}
	if passes && k.Extra != nil {
		w.extras = append(w.extras, *k.Extra)
		k.Extra = &w.extras[len(w.extras)-1]
	}
}
