package parser

// LZF is a run of operations:
//
//	000LLLLL                     L+1 literal bytes follow
//	LLLddddd dddddddd            copy L+2 bytes from d+1 bytes back
//	111ddddd LLLLLLLL dddddddd   copy L+9 bytes from d+1 bytes back

const (
	lzfHistory   = 8192
	lzfLongestOp = 33
	lzfBestRatio = 88       // 264 bytes from 3
	lzfSlack     = 264 + 32 // the longest copy, moved in whole words
)

// expandLZF adds to the content window until it is goal bytes long or the string ends.
func (r *Reader) expandLZF(goal int) {
	c, file := &r.content, &r.file
	for len(c.buf) < goal && c.plain > 0 {
		in := file.buf[file.pos:]
		in = in[:min(int64(len(in)), c.stored)]
		used, end := decodeLZF(c.storage, len(c.buf), goal, in)
		if used == 0 && len(in) < int(min(c.stored, lzfLongestOp)) { // an operation may be cut off
			if !file.refill(len(in) + 1) {
				return
			}
			continue
		}
		file.pos += used
		c.stored -= int64(used)
		c.plain -= int64(end - len(c.buf))
		c.buf = c.storage[:end]
		if used == 0 || c.plain < 0 || (c.plain == 0) != (c.stored == 0) {
			r.corrupt("LZF data does not expand to its stated size")
			return
		}
	}
}

// decodeLZF decodes whole operations of in to out[end:], until goal is reached
// or one is cut off or invalid. out must extend lzfSlack bytes past goal.
func decodeLZF(out []byte, end, goal int, in []byte) (used, newEnd int) {
	_ = out[goal+lzfSlack-1]
	for {
		if hasFastLZF && used+lzfLongestOp <= len(in) {
			var more int
			more, end = decodeLZFFast(out, end, goal, in[used:])
			used += more
		}
		if end >= goal || used+1 >= len(in) {
			break
		}
		control := int(in[used])
		if control < 32 {
			next := used + control + 2
			if used+lzfLongestOp <= len(in) {
				to, from := (*[32]byte)(out[end:]), (*[32]byte)(in[used+1:])
				*(*[16]byte)(to[:]), *(*[16]byte)(to[16:]) = [16]byte(from[:]), [16]byte(from[16:])
			} else if next <= len(in) {
				copy(out[end:], in[used+1:next])
			} else {
				break
			}
			used, end = next, end+control+1
			continue
		}
		size, last := control>>5+2, used+1
		if size == 9 {
			if size, last = size+int(in[last]), last+1; last == len(in) {
				break
			}
		}
		from := end - (control&31)<<8 - int(in[last]) - 1
		if from < 0 {
			break
		}
		used = last + 1
		stop := end + size
		if end-from >= 16 {
			for ; end < stop; from, end = from+16, end+16 {
				*(*[16]byte)(out[end:]) = [16]byte(out[from:])
			}
		} else {
			for end < stop { // the copy overlaps itself, so the source doubles each time
				end += copy(out[end:stop], out[from:end])
			}
		}
		end = stop
	}
	return used, end
}
