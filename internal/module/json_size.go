package module

// A jsonLayout is how a module lays out documents in memory.
type jsonLayout uint8

const (
	redisJSON26 jsonLayout = iota // reports a pointer too many for each value
	redisJSON28                   // from 2.6.15 and 2.8.9
	redisJSON82                   // reports its blocks; integers need none
	redisJSON84                   // nor do short strings; arrays of numbers are packed
	valkeyJSON
)

func jsonLayoutOf(s *Server, version int) jsonLayout {
	switch {
	case s.since(redis84) || version == CBORVersion:
		return redisJSON84
	case s.Valkey && s.Release >= 800:
		return valkeyJSON
	case s.since(redis82):
		return redisJSON82
	case s.since(redis74):
		return redisJSON28
	}
	return redisJSON26
}

// A documentSizer builds a document as the module would, and keeps only its size.
type documentSizer struct {
	*Decoder
	doc    *Document
	layout jsonLayout
	stack  []container // from one that stands for the key
	top    *container
	string textHasher
}

// A container is an object or array that is being filled.
type container struct {
	isObject        bool
	count, capacity int64
	items           numberType
	boxed           int64 // numbers that need a block each, unless the array stays packed
}

func (s *documentSizer) begin(d *Decoder, doc *Document) {
	s.Decoder, s.doc, s.layout = d, doc, jsonLayoutOf(&d.server, d.in.Version)
	s.stack, s.string.length = append(s.stack[:0], container{isObject: true}), 0
	s.top = &s.stack[0]
	doc.Values, doc.Depth, doc.Paths = 1, 0, nil
	root := int64(pointerSize)
	if s.layout == valkeyJSON {
		root = 24
	}
	d.allocate(root)
	d.size.Reported, d.size.Elements = root, 1
}

// push adds a value to the open container. It is nil unless it is a number.
func (s *documentSizer) push(n *number) {
	c := s.top
	if !c.isObject && (c.count == 0 || c.items.class != anyValue) && s.layout == redisJSON84 {
		c.fit(n)
	}
	if c.count++; c.count > c.capacity {
		c.capacity = max(2*c.capacity, 4)
	}
}

// fit gives an array the type that its next item needs.
func (c *container) fit(n *number) {
	switch {
	case c.count == 0 && n != nil:
		c.items = narrowestType(n)
		c.capacity = c.capacity * pointerSize / int64(c.items.width)
	case c.count == 0:
	case n == nil:
		c.items, c.capacity = unpacked, c.count
	case !c.items.holds(n):
		c.items, c.capacity = c.items.widened(narrowestType(n)), c.count
	}
}

func (s *documentSizer) open(isObject bool, count int64) {
	const largestHint = 1024
	if s.push(nil); !isObject {
		count = min(count, largestHint)
	}
	depth := len(s.stack)
	s.stack = append(s.stack, container{})
	s.top, s.doc.Depth = &s.stack[depth], max(s.doc.Depth, depth)
	s.top.isObject, s.top.capacity, s.top.items = isObject, count, unpacked
}

func (s *documentSizer) packed(typ numberType, count int64) bool {
	s.open(false, 0)
	*s.top = container{count: count, capacity: count, items: typ}
	s.close()
	return false
}

func (s *documentSizer) close() {
	c := s.top
	s.doc.Values += c.count
	s.size.Elements = c.count // the root closes last
	switch {
	case c.count == 0:
	case s.layout == valkeyJSON:
		s.size.Reported += s.allocate(valkeyContainerSize(c))
	case c.isObject:
		const header, memberSize = 16, 16
		s.allocate(header + (memberSize+pointerSize)*c.capacity + pointerSize*(c.capacity/4))
		s.size.Reported += header + (memberSize+pointerSize)*c.capacity
		if s.layout >= redisJSON82 {
			s.size.Reported += pointerSize * (c.capacity / 4)
		}
	default:
		size := 16 + pointerSize*c.capacity
		if s.layout == redisJSON84 {
			size = align(8 + int64(c.items.width)*c.capacity)
		}
		s.allocate(size)
		s.size.Reported += size
	}
	if s.layout == redisJSON26 {
		s.size.Reported += pointerSize * c.count
	}
	if c.items == unpacked {
		s.size.Reported += 8 * c.boxed
		s.size.Allocated.Bytes += 8 * c.boxed
	}
	s.stack = s.stack[:len(s.stack)-1]
	s.top = &s.stack[len(s.stack)-1]
}

func align(size int64) int64 { return (size + 7) &^ 7 }

func valkeyContainerSize(c *container) int64 {
	const valueSize, memberSize, slotSize, mostUnhashed, load = 16, 24, 32, 64, 0.85
	switch {
	case !c.isObject:
		return valueSize * c.count
	case c.count <= mostUnhashed:
		return memberSize * c.count
	}
	return slotSize * (int64(float32(c.count)/load) + 1)
}

func (s *documentSizer) text(part []byte, isName, isLast bool) {
	if !isLast {
		s.string.add(part)
		return
	}
	if !isName {
		s.push(nil)
	}
	header, inline := int64(16), int64(0)
	switch {
	case s.layout == redisJSON84:
		header, inline = 8, 7
	case s.layout != valkeyJSON:
	case isName:
		header, inline = 14, -1
	default:
		length, _ := s.string.finish(part, largestTotal)
		s.valkeyString(length)
		return
	}
	length, hash := s.string.finish(part, inline)
	if length <= inline {
		return
	}
	size := align(header + length)
	block := s.server.block(size)
	if s.shared.addString(hash, block.Bytes); !isName { // a name is likely in every document
		s.size.Allocated.add(block)
		s.shared.counted.add(block)
	}
	if s.layout < redisJSON82 {
		s.size.Reported += length
	} else if s.layout != valkeyJSON {
		s.size.Reported += size
	}
}

func (s *documentSizer) valkeyString(length int64) {
	const longestInline = 13
	if length > longestInline {
		s.size.Reported += s.allocate(length + 1)
	}
}

func (s *documentSizer) number(n *number) {
	s.push(n)
	switch {
	case s.layout == valkeyJSON:
		if n.isFloat || !n.within(64) {
			s.valkeyString(int64(len(n.text)))
		}
	case s.layout >= redisJSON82:
		if !n.isFloat && n.within(61) {
			return
		}
		if s.top.isObject {
			s.size.Reported += s.allocate(8)
		} else {
			s.top.boxed++
		}
	case n.isFloat || !n.within(24):
		s.size.Reported += s.allocate(16)
	case n.magnitude > 383 || n.negative && n.magnitude > 128: // the others are in a table
		s.allocate(4)
		if s.size.Reported += 4; n.magnitude == 1<<23 { // the module takes the lowest for a long one
			s.size.Reported += 12
		}
	}
}

func (s *documentSizer) literal(string) { s.push(nil) }
