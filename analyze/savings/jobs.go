package savings

import (
	"bytes"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/content"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/parser"
)

// listingJobs are the frameworks that keep each job in a key of its own, and its id in a queue. Bull's queues are BullMQ's.
var listingJobs = []string{"bullmq", "rq"}

func listsJobs(framework string) bool {
	return framework == "bull" || slices.Contains(listingJobs, framework)
}

// mayBeJob reports whether a hash has the default name of a job of theirs, and stays until it is deleted.
func mayBeJob(k *summary.Key) bool {
	start := lists.Head(k.Name, longestName)
	return !k.HasExpiry && (bytes.Contains(start, []byte("bull")) || bytes.Contains(start, []byte("rq:job:")))
}

// A jobIndex is a Bloom filter of the names of the jobs that any queue refers to.
// It errs only by taking an orphan for a job in a queue: 1 in 100 at five million jobs.
type jobIndex struct {
	once  sync.Once
	words []atomic.Uint64
}

const jobIndexWords = 3 << 18

// bitsOf returns the word of a name, and its bits in that.
func (x *jobIndex) bitsOf(name []byte) (word *atomic.Uint64, mask uint64) {
	x.once.Do(func() { x.words = make([]atomic.Uint64, jobIndexWords) })
	hash := xxh3.Hash(name)
	for shift := 0; shift < 30; shift += 6 {
		mask |= 1 << (hash >> shift % 64)
	}
	return &x.words[hash>>32%jobIndexWords], mask
}

func (x *jobIndex) lists(name []byte) bool {
	word, mask := x.bitsOf(name)
	return word.Load()&mask == mask
}

// A jobReader is the visitor that adds the members of a queue to the index.
type jobReader struct {
	parser.NopVisitor
	index    *jobIndex
	prefixes []string // one name can be a queue of two frameworks
	name     []byte
}

// begin reports whether a key may list jobs.
func (j *jobReader) begin(name []byte, typ parser.Type) bool {
	if typ != parser.TypeList && typ != parser.TypeSet && typ != parser.TypeZSet {
		return false
	}
	j.prefixes = j.prefixes[:0]
	for _, framework := range listingJobs {
		if prefix, ok := content.JobPrefix(framework, name, typ); ok {
			j.prefixes = append(j.prefixes, prefix)
		}
	}
	return len(j.prefixes) > 0
}

func (j *jobReader) Table(int64) parser.Detail         { return longestName }
func (j *jobReader) Block(*parser.Block) parser.Detail { return longestName }

func (j *jobReader) Element(e *parser.Element) {
	j.add(e.Name.Bytes)
	if at := bytes.LastIndexByte(e.Name.Bytes, ':'); at > 0 { // RQ 2 lists a running job as ID:EXECUTION
		j.add(e.Name.Bytes[:at])
	}
}

func (j *jobReader) add(id []byte) {
	for _, prefix := range j.prefixes {
		j.name = append(append(j.name[:0], prefix...), id...)
		word, mask := j.index.bitsOf(j.name)
		word.Or(mask)
	}
}
