package scan

import (
	"cmp"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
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
	w.visitors = append(w.visitors, w.previewer.begin()) // there is no reading it again
	for _, part := range w.parts {
		if rereader, ok := part.(Rereader); ok && w.wants(e) {
			w.visitors = rereader.WatchOnce(w.visitors, e)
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
	unread, sound := w.strings.fill(keys, run, &w.keyReader), len(keys)
	if w.matcher != nil {
		w.matcher.startRun(run)
		defer w.matcher.endRun()
	}
	for i := 0; i < len(keys); i++ {
		if w.matcher != nil {
			w.matcher.key = i
		} else if w.watchers == nil { // the keys that are filled in need nothing more
			if len(unread) == 0 {
				break
			}
			i = int(unread[0])
		}
		k, passes := &keys[i], false
		if len(unread) > 0 && int(unread[0]) == i {
			unread, passes = unread[1:], w.readKey(i, k)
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
func (w *worker) readKey(i int, k *summary.Key) (passes bool) {
	r, e := w.runs.Open(i)
	passes, w.err = w.read(r, e, k)
	if passes && k.Extra != nil {
		w.extras = append(w.extras, *k.Extra)
		k.Extra = &w.extras[len(w.extras)-1]
	}
	return passes
}
