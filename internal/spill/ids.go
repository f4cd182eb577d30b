package spill

import (
	"bufio"
	"cmp"
	"container/heap"
	"encoding/binary"
	"io"

	"github.com/rdblens/rdblens/parser"
)

// idBytesInMemory bounds the end of the list that is not yet in the file, and also the buffers of a merge.
const idBytesInMemory = 1 << 20

// manyRuns is the fewest that are worth joining.
const manyRuns = 1024

// IDs is a list of stream IDs in ascending runs, which it can merge. Each ID is
// stored as its difference from the one before. The zero value is empty.
type IDs struct {
	file   File
	tail   []byte
	last   parser.StreamID
	runs   []Run // that have not been taken
	joined int   // how many of those, from the first, were each made of many
}

// A Run is the bytes of some ascending IDs.
type Run struct{ start, end int64 }

func (s *IDs) size() int64 { return s.file.Size() + int64(len(s.tail)) }

// Add appends an ID. One that is lower than the last starts a run.
func (s *IDs) Add(id parser.StreamID) {
	if len(s.runs) == 0 || id.Less(s.last) {
		if len(s.runs) >= 2*s.joined+manyRuns {
			s.joinNewRuns()
		}
		s.startRun()
	}
	s.extendRun(id)
}

// joinNewRuns keeps the runs few, since each takes memory, even if the IDs come in no order.
func (s *IDs) joinNewRuns() {
	ids := s.Merge(s.runs[s.joined:])
	s.runs, s.joined = s.runs[:s.joined], s.joined+1
	for s.startRun(); !ids.Empty(); {
		s.extendRun(ids.Take())
	}
}

func (s *IDs) startRun() { s.runs, s.last = append(s.runs, Run{s.size(), s.size()}), parser.StreamID{} }

func (s *IDs) extendRun(id parser.StreamID) {
	s.tail = binary.AppendVarint(binary.AppendUvarint(s.tail, id.Ms-s.last.Ms), int64(id.Seq-s.last.Seq))
	s.last, s.runs[len(s.runs)-1].end = id, s.size()
	if len(s.tail) >= idBytesInMemory {
		s.file.Append(s.tail)
		s.tail = s.tail[:0]
	}
}

// TakeRuns returns the runs that were added since its last call.
func (s *IDs) TakeRuns() []Run {
	runs := s.runs
	s.runs, s.joined = nil, 0
	return runs
}

// Merge returns a queue of the IDs of some runs. Several may be read at once, but not during an Add.
func (s *IDs) Merge(runs []Run) *IDQueue {
	q := &IDQueue{runs: make(runHeap, 0, len(runs))}
	for _, run := range runs {
		size := run.end - run.start
		src := bufio.NewReaderSize(io.NewSectionReader(s, run.start, size), min(int(size), idBytesInMemory/len(runs)))
		if r := (runReader{src: src}); r.advance() {
			q.runs = append(q.runs, r)
		}
	}
	heap.Init(&q.runs)
	return q
}

// ReadAt implements io.ReaderAt for the bytes of runs.
func (s *IDs) ReadAt(p []byte, offset int64) (n int, err error) {
	if inFile := s.file.Size() - offset; inFile > 0 {
		if n, err = s.file.ReadAt(p[:min(int64(len(p)), inFile)], offset); err != nil || n == len(p) {
			return n, err
		}
	}
	return n + copy(p[n:], s.tail[offset+int64(n)-s.file.Size():]), nil
}

// Err returns the first failure to write or read.
func (s *IDs) Err() error { return s.file.Err() }

// Close removes the file, and leaves the list empty.
func (s *IDs) Close() {
	s.file.Close()
	*s = IDs{tail: s.tail[:0]}
}

// An IDQueue gives IDs in ascending order, each once.
type IDQueue struct{ runs runHeap }

// Empty reports whether all IDs have been taken.
func (q *IDQueue) Empty() bool { return len(q.runs) == 0 }

// First returns the lowest ID, of a queue that is not empty.
func (q *IDQueue) First() parser.StreamID { return q.runs[0].id }

// Take is First, and removes the ID from every run that has it.
func (q *IDQueue) Take() parser.StreamID {
	id := q.First()
	for !q.Empty() && q.First() == id {
		if q.runs[0].advance() {
			heap.Fix(&q.runs, 0)
		} else {
			heap.Pop(&q.runs)
		}
	}
	return id
}

type runReader struct {
	id  parser.StreamID
	src *bufio.Reader
}

func (r *runReader) advance() bool {
	ms, errMs := binary.ReadUvarint(r.src)
	seq, errSeq := binary.ReadVarint(r.src)
	r.id.Ms, r.id.Seq = r.id.Ms+ms, r.id.Seq+uint64(seq)
	return cmp.Or(errMs, errSeq) == nil
}

type runHeap []runReader

func (h runHeap) Len() int           { return len(h) }
func (h runHeap) Less(i, j int) bool { return h[i].id.Less(h[j].id) }
func (h runHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *runHeap) Push(run any)      { *h = append(*h, run.(runReader)) }
func (h *runHeap) Pop() any          { *h = (*h)[:len(*h)-1]; return nil }
