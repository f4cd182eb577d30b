package memory

import (
	"bufio"
	"bytes"
	"cmp"
	"container/heap"
	"encoding/binary"
	"io"

	"github.com/rdblens/rdblens/internal/spill"
	"github.com/rdblens/rdblens/parser"
)

// idRuns merges ascending runs of stream IDs. Each ID is stored as its
// difference from the one before, and past idsInMemory bytes on disk.
type idRuns struct {
	count  int64
	last   parser.StreamID
	ends   []int64 // of each run, in bytes
	buffer []byte
	file   spill.File
}

const idsInMemory = 1 << 20

func (r *idRuns) add(id parser.StreamID) {
	r.buffer = binary.AppendVarint(binary.AppendUvarint(r.buffer, id.Ms-r.last.Ms), int64(id.Seq-r.last.Seq))
	if r.count, r.last = r.count+1, id; len(r.buffer) >= idsInMemory {
		r.file.Append(r.buffer)
		r.buffer = r.buffer[:0]
	}
}

func (r *idRuns) endRun() {
	if r.count > 0 {
		r.ends, r.last = append(r.ends, r.file.Size()+int64(len(r.buffer))), parser.StreamID{}
	}
}

// drain gives the IDs of all runs in ascending order, and forgets them.
func (r *idRuns) drain(each func(parser.StreamID)) error {
	var stored io.ReaderAt = bytes.NewReader(r.buffer)
	if r.file.Size() > 0 {
		r.file.Append(r.buffer)
		stored = &r.file
	}
	var runs runHeap
	var start int64
	for _, end := range r.ends {
		bufferSize := min(int(end-start), idsInMemory/len(r.ends))
		if run := (idRun{reader: bufio.NewReaderSize(io.NewSectionReader(stored, start, end-start), bufferSize)}); run.next() {
			runs = append(runs, run)
		}
		start = end
	}
	for heap.Init(&runs); len(runs) > 0; {
		if each(runs[0].id); runs[0].next() {
			heap.Fix(&runs, 0)
		} else {
			heap.Pop(&runs)
		}
	}
	err := r.file.Err()
	r.file.Close()
	*r = idRuns{ends: r.ends[:0], buffer: r.buffer[:0]}
	return err
}

type idRun struct {
	id     parser.StreamID
	reader *bufio.Reader
}

func (r *idRun) next() bool {
	ms, errMs := binary.ReadUvarint(r.reader)
	seq, errSeq := binary.ReadVarint(r.reader)
	r.id.Ms, r.id.Seq = r.id.Ms+ms, r.id.Seq+uint64(seq)
	return cmp.Or(errMs, errSeq) == nil
}

type runHeap []idRun

func (h runHeap) Len() int           { return len(h) }
func (h runHeap) Less(i, j int) bool { return h[i].id.Less(h[j].id) }
func (h runHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *runHeap) Push(run any)      { *h = append(*h, run.(idRun)) }
func (h *runHeap) Pop() any          { *h = (*h)[:len(*h)-1]; return nil }
