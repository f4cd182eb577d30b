package inspect

import (
	"github.com/rdblens/rdblens/internal/records"
	"github.com/rdblens/rdblens/parser"
)

// Batch counts by their lengths alone the elements that have nothing to show or
// to sample, which is nearly all. It has the others visited as usual.
func (c *collector) Batch(b records.Elements[parser.Visitor, parser.Text]) {
	lengths, fields := b.Lengths(), b.Fields()
	for i, count := 0, b.Len(); i < count; i++ {
		switch c.typ {
		case parser.TypeStream:
			if i > 0 { // the IDs of the first and the last are needed
				i += c.skipEntries(lengths[i*len(fields):(count-1)*len(fields)], fields)
			}
		case parser.TypeHash:
			i += c.skipPairs(lengths[2*i:])
		default:
			i += c.skipMembers(lengths[i:])
		}
		if i < count {
			b.Visit(i, c)
		}
	}
	if c.typ == parser.TypeZSet {
		c.noteScores(b.ScoreRange())
	}
}

// batchedClasses holds classOf, since looking it up saves a huge set 7% of its time.
var batchedClasses = func() (classes [records.ElementLength]uint8) {
	for size := range classes {
		classes[size] = uint8(classOf(int64(size)))
	}
	return classes
}()

func (c *collector) classOfValue(size int64) *valueClass {
	return &c.values[batchedClasses[uint64(size)%records.ElementLength]%64]
}

// skipMembers counts elements up to the first that has to be seen, and returns how many. So do the next two.
func (c *collector) skipMembers(lengths []int64) (done int) {
	threshold, longest := c.threshold, c.longest
	for _, size := range lengths {
		if size > threshold || !c.classOfValue(size).skip(size) {
			break
		}
		c.sizes.add(size)
		longest, done = max(longest, size), done+1
	}
	c.longest, c.elements = longest, c.elements+int64(done)
	return done
}

func (c *collector) skipPairs(lengths []int64) (done int) {
	threshold, longest := c.threshold, c.longest
	for lengths = lengths[:min(int64(len(lengths)), 2*(c.fieldNames.next-c.fields))]; 2*done+1 < len(lengths); done++ {
		value := lengths[2*done+1]
		size := lengths[2*done] + value
		if size > threshold || !c.classOfValue(value).skip(value) {
			break
		}
		c.sizes.add(size)
		longest = max(longest, size)
	}
	c.longest, c.elements, c.fields = longest, c.elements+int64(done), c.fields+int64(done)
	return done
}

func (c *collector) skipEntries(lengths []int64, fields []parser.Text) (done int) {
	c.closeEntry()
	lengths = lengths[:min(int64(len(lengths)), c.fieldNames.next-c.fields)]
	for ; len(lengths) >= len(fields); lengths = lengths[len(fields):] {
		var size, valueBytes, longest int64
		values := lengths[:len(fields)]
		for i, value := range values {
			size, valueBytes, longest = size+fields[i].Len+value, valueBytes+value, max(longest, fields[i].Len+value)
		}
		if size > c.threshold {
			break
		}
		if valueBytes < ShortestCompressed { // so none is ever sampled, and their classes do not matter
			c.values[0].bytes += valueBytes
		} else if !c.skipValues(values) {
			break
		}
		c.sizes.add(size)
		c.longest, done = max(c.longest, longest), done+1
	}
	c.elements, c.fields = c.elements+int64(done), c.fields+int64(done*len(fields))
	return done
}

// skipValues counts all the values or, if one may have to be sampled, none.
func (c *collector) skipValues(sizes []int64) bool {
	for _, size := range sizes {
		if c.classOfValue(size).skipped < int64(len(sizes)) {
			return false
		}
	}
	for _, size := range sizes {
		c.classOfValue(size).skip(size)
	}
	return true
}
