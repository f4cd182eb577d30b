package parser

// An intset is
//
//	u32 width: 2, 4 or 8 | u32 count | sorted little-endian integers

func (r *Reader) readIntsetHeader(c *cursor) (size, entries int64) {
	width, count := int64(c.u32()), int64(c.u32())
	if width != 2 && width != 4 && width != 8 {
		r.corrupt("an intset cannot hold integers of %d bytes", width)
		return 0, 0
	}
	c.width = int(width)
	return 8 + width*count, count
}
