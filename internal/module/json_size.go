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

func (z *documentSizer) begin(d *Decoder, doc *Document) {
	z.Decoder, z.doc, z.layout = d, doc, jsonLayoutOf(&d.server, d.in.Version)
	z.stack, z.string.length = append(z.stack[:0], container{isObject: true}), 0
	z.top = &z.stack[0]
	doc.Values, doc.Depth, doc.Paths = 1, 0, nil
	root := int64(pointerSize)
	if z.layout == valkeyJSON {
		root = 24
	}
	d.allocate(root)
	d.size.Reported, d.size.Elements = root, 1
}

// push adds a value to the open container. It is nil unless it is a number.
func (z *documentSizer) push(n *number) {
	c := z.top
	if !c.isObject && (c.count == 0 || c.items.class != anyValue) && z.layout == redisJSON84 {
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

func (z *documentSizer) open(isObject bool, count int64) {
	const largestHint = 1024
	if z.push(nil); !isObject {
		count = min(count, largestHint)
	}
	depth := len(z.stack)
	z.stack = append(z.stack, container{})
	z.top, z.doc.Depth = &z.stack[depth], max(z.doc.Depth, depth)
	z.top.isObject, z.top.capacity, z.top.items = isObject, count, unpacked
}

func (z *documentSizer) packed(typ numberType, count int64) bool {
	z.open(false, 0)
	*z.top = container{count: count, capacity: count, items: typ}
	z.close()
	return false
}

func (z *documentSizer) close() {
	c := z.top
	z.doc.Values += c.count
	z.size.Elements = c.count // the root closes last
	switch {
	case c.count == 0:
	case z.layout == valkeyJSON:
		z.size.Reported += z.allocate(valkeyContainerSize(c))
	case c.isObject:
		const header, memberSize = 16, 16
		z.allocate(header + (memberSize+pointerSize)*c.capacity + pointerSize*(c.capacity/4))
		z.size.Reported += header + (memberSize+pointerSize)*c.capacity
		if z.layout >= redisJSON82 {
			z.size.Reported += pointerSize * (c.capacity / 4)
		}
	default:
		size := 16 + pointerSize*c.capacity
		if z.layout == redisJSON84 {
			size = align(8 + int64(c.items.width)*c.capacity)
		}
		z.allocate(size)
		z.size.Reported += size
	}
	if z.layout == redisJSON26 {
		z.size.Reported += pointerSize * c.count
	}
	if c.items == unpacked {
		z.size.Reported += 8 * c.boxed
		z.size.Allocated.Bytes += 8 * c.boxed
	}
	z.stack = z.stack[:len(z.stack)-1]
	z.top = &z.stack[len(z.stack)-1]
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

func (z *documentSizer) text(part []byte, isName, isLast bool) {
	if !isLast {
		z.string.add(part)
		return
	}
	if !isName {
		z.push(nil)
	}
	header, inline := int64(16), int64(0)
	switch {
	case z.layout == redisJSON84:
		header, inline = 8, 7
	case z.layout != valkeyJSON:
	case isName:
		header, inline = 14, -1
	default:
		length, _ := z.string.finish(part, largestTotal)
		z.valkeyString(length)
		return
	}
	length, hash := z.string.finish(part, inline)
	if length <= inline {
		return
	}
	size := align(header + length)
	block := z.server.block(size)
	if z.shared.addString(hash, block.Bytes); !isName { // a name is likely in every document
		z.size.Allocated.add(block)
		z.shared.counted.add(block)
	}
	if z.layout < redisJSON82 {
		z.size.Reported += length
	} else if z.layout != valkeyJSON {
		z.size.Reported += size
	}
}

func (z *documentSizer) valkeyString(length int64) {
	const longestInline = 13
	if length > longestInline {
		z.size.Reported += z.allocate(length + 1)
	}
}

func (z *documentSizer) number(n *number) {
	z.push(n)
	switch {
	case z.layout == valkeyJSON:
		if n.isFloat || !n.within(64) {
			z.valkeyString(int64(len(n.text)))
		}
	case z.layout >= redisJSON82:
		if !n.isFloat && n.within(61) {
			return
		}
		if z.top.isObject {
			z.size.Reported += z.allocate(8)
		} else {
			z.top.boxed++
		}
	case n.isFloat || !n.within(24):
		z.size.Reported += z.allocate(16)
	case n.magnitude > 383 || n.negative && n.magnitude > 128: // the others are in a table
		z.allocate(4)
		if z.size.Reported += 4; n.magnitude == 1<<23 { // the module takes the lowest for a long one
			z.size.Reported += 12
		}
	}
}

func (z *documentSizer) literal(string) { z.push(nil) }
