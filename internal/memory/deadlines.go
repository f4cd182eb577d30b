package memory

import (
	"maps"
	"math"
	"slices"

	"github.com/rdblens/rdblens/internal/arith"
)

// Valkey indexes the fields of a hash by deadline. Up to 127 are one vector of
// pointers. More go into a radix tree of windows, keyed by the time at which each
// ends. A window starts as a whole epoch of 8,192 ms; when its vector is full it
// narrows or splits at a tick of 16 ms, and if it cannot it becomes a hash table.
const (
	vectorEntries = 127
	tickBits      = 4
	epochBits     = 13
	epochTicks    = 1 << (epochBits - tickBits)

	// Fields past these bounds are not replayed, but cost the average of the others.
	maxEpochs      = 1 << 14
	maxStoredTicks = 1 << 19
)

// Redis does not report its index, which was measured through used_memory.
const (
	ebucketsPerHash  = 5
	ebucketsMetadata = 32 // in the dict
	ebucketsList     = 16 // fields that need no tree
	ebucketsTickMs   = 1024
	// Tenths of a byte for each field, when all expire together and when none do.
	ebucketsTogether, ebucketsScattered = 16, 58
)

// A deadlineIndex sizes the index of one hash's field TTLs.
type deadlineIndex struct {
	count, earliest, latest int64

	first            []int64 // the deadlines, while they fit one vector
	epochs           map[int64][]window
	stored, unplaced int64
}

// A window holds the deadlines before its end that no earlier window of the epoch holds.
type window struct {
	end   uint16   // in ticks from the start of the epoch
	ticks []uint16 // of each field, until the window is a table
	count int64
}

func (d *deadlineIndex) reset() {
	*d = deadlineIndex{earliest: math.MaxInt64, first: d.first[:0]}
}

func (d *deadlineIndex) add(deadline int64, layout fieldTTLLayout) {
	d.count, d.earliest, d.latest = d.count+1, min(d.earliest, deadline), max(d.latest, deadline)
	switch {
	case layout != volatileSet:
		return
	case d.count <= vectorEntries:
		d.first = append(d.first, deadline)
		return
	case d.epochs == nil:
		d.epochs = map[int64][]window{}
		for _, earlier := range d.first {
			d.place(earlier)
		}
	}
	d.place(deadline)
}

func (d *deadlineIndex) place(deadline int64) {
	epoch, tick := deadline>>epochBits, uint16(deadline>>tickBits)%epochTicks
	windows := d.epochs[epoch]
	for {
		i, _ := slices.BinarySearchFunc(windows, tick+1, func(w window, end uint16) int { return int(w.end) - int(end) })
		isTable := i < len(windows) && windows[i].count > vectorEntries
		if !isTable && d.stored >= maxStoredTicks || windows == nil && len(d.epochs) >= maxEpochs {
			d.unplaced++
			return
		}
		if i == len(windows) {
			windows = append(windows, window{end: epochTicks})
			d.epochs[epoch] = windows
		}
		w := &windows[i]
		if w.count == vectorEntries {
			if earlier, changed := w.split(); changed {
				if earlier.count > 0 {
					windows = slices.Insert(windows, i, earlier)
					d.epochs[epoch] = windows
				}
				continue
			}
			w.ticks, d.stored = nil, d.stored-vectorEntries
		}
		if w.count++; w.count <= vectorEntries {
			w.ticks, d.stored = append(w.ticks, tick), d.stored+1
		}
		return
	}
}

// split narrows a full window to its last tick, or else parts it at the change of
// tick that is nearest its middle.
func (w *window) split() (earlier window, changed bool) {
	slices.Sort(w.ticks)
	if end := w.ticks[len(w.ticks)-1] + 1; end < w.end {
		w.end = end
		return window{}, true
	}
	middle := len(w.ticks) / 2
	for distance := range middle + 1 {
		for _, at := range [2]int{middle - distance, middle + distance} {
			if at > 0 && w.ticks[at-1] < w.ticks[at] {
				earlier = window{end: w.ticks[at-1] + 1, ticks: slices.Clone(w.ticks[:at]), count: int64(at)}
				w.ticks, w.count = slices.Delete(w.ticks, 0, at), w.count-earlier.count
				return earlier, true
			}
		}
	}
	return window{}, false
}

func (d *deadlineIndex) cost(r *release) cost {
	switch {
	case r.fieldTTLs == ebuckets:
		return hidden(d.ebucketsSize())
	case d.epochs == nil:
		return r.vector(d.count)
	}
	tree := radixTree{release: r}
	var tables, vectors cost
	for _, epoch := range slices.Sorted(maps.Keys(d.epochs)) {
		for _, w := range d.epochs[epoch] {
			tree.addNumber(uint64(epoch<<epochBits) + uint64(w.end)<<tickBits)
			if w.count <= vectorEntries {
				vectors.add(r.vector(w.count))
				continue
			}
			g := growth{release: r}
			g.insert(w.count)
			tables.add(r.sizeOf(r.tableSize).plus(g.cost(false)))
		}
	}
	vectors.add(tree.finish())
	unplaced := float64(float64(vectors.real)*float64(d.unplaced)) / float64(max(d.stored, vectorEntries))
	return tables.plus(vectors).plus(exact(arith.Round(unplaced)))
}

func (r *release) vector(n int64) cost {
	if n <= 1 {
		return cost{}
	}
	return r.block(8 + pointerSize*n)
}

func (d *deadlineIndex) ebucketsSize() int64 {
	size := int64(ebucketsPerHash + ebucketsMetadata)
	switch {
	case d.count <= ebucketsList:
		return size
	case (d.latest-d.earliest)/ebucketsTickMs*ebucketsList < d.count:
		return size + d.count*ebucketsTogether/10
	}
	return size + d.count*ebucketsScattered/10
}
