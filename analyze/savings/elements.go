package savings

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"strconv"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/content"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/parser"
)

// The flags under the length of a kept text.
const (
	isInteger = 1 << iota
	isUnread
	flagBits = iota
)

// appendText writes a text's length and flags, and then its integer or the start of its bytes.
func appendText(dst []byte, text *parser.Text, read parser.Detail) []byte {
	switch head := uint64(text.Len) << flagBits; {
	case text.IsInt:
		return binary.AppendVarint(binary.AppendUvarint(dst, head|isInteger), text.Int)
	case text.Len > int64(read):
		return binary.AppendUvarint(dst, head|isUnread)
	default:
		return append(binary.AppendUvarint(dst, head), lists.Head(text.Bytes, keptOfEach)...)
	}
}

func cutText(data []byte, text *parser.Text) (rest []byte) {
	head, n := binary.Uvarint(data)
	*text, data = parser.Text{Len: int64(head >> flagBits), IsInt: head&isInteger != 0}, data[n:]
	switch {
	case text.IsInt:
		text.Int, n = binary.Varint(data)
		return data[n:]
	case head&isUnread == 0:
		text.Bytes = lists.Head(data, int(min(text.Len, keptOfEach)))
	}
	return data[len(text.Bytes):]
}

// elements yields those that were kept of a hash or list. Each may be changed.
func (k *key) elements() iter.Seq[*parser.Element] {
	return func(yield func(*parser.Element) bool) {
		var e parser.Element
		for data := k.data; len(data) > 0 && k.Type != parser.TypeString; {
			if data = cutText(data, &e.Name); k.Type == parser.TypeHash {
				data = cutText(data, &e.Value)
			}
			if !yield(&e) {
				return
			}
		}
	}
}

// payloadOf returns the part of an element that holds data.
func payloadOf(typ parser.Type, e *parser.Element) *parser.Text {
	if typ == parser.TypeHash {
		return &e.Value
	}
	return &e.Name
}

// start returns the start of the key's value, from which package content tells what it is.
func (k *key) start() *content.Value {
	v := &content.Value{Name: k.Name, Type: k.Type, Expires: k.HasExpiry}
	if k.Type == parser.TypeString {
		v.Text, v.Len = lists.Head(k.data, scan.PreviewBytes), k.Elements
	}
	head := func(text *parser.Text) []byte {
		if text.IsInt {
			return strconv.AppendInt(nil, text.Int, 10)
		}
		return lists.Head(text.Bytes, scan.PreviewBytes)
	}
	for e := range k.elements() {
		v.Elements = append(v.Elements, content.Element{Name: head(&e.Name), Value: head(&e.Value), NameLen: e.Name.Len, ValueLen: e.Value.Len})
		if len(v.Elements) == scan.PreviewElements {
			break
		}
	}
	return v
}

func (k *key) stringFormat() content.Format {
	if k.format == "" {
		k.format = k.start().Format()
	}
	return k.format
}

// isNative reports whether the server's own commands may work on the bytes of a string.
func (k *key) isNative() bool {
	if k.Type != parser.TypeString || k.Encoding == summary.EncodingInt {
		return false
	} else if k.stringFormat() != content.Binary {
		return k.format.Native()
	}
	// A small bitmap is labelled as binary, but has far fewer bits set than random bytes.
	start, set := lists.Head(k.data, scan.PreviewBytes), 0
	for _, c := range start {
		set += bits.OnesCount8(c)
	}
	return 3*set < 8*len(start)
}

func (k *key) hasField(name string) bool {
	for e := range k.elements() {
		if k.Type == parser.TypeHash && string(e.Name.Bytes) == name {
			return true
		}
	}
	return false
}
