package content

import "github.com/rdblens/rdblens/parser"

// A Value is a key with the start of what it holds.
type Value struct {
	Name     []byte
	Type     parser.Type
	Expires  bool
	Text     []byte    // the start of a string
	Len      int64     // of the whole string
	Elements []Element // the first of a collection
}

// An Element is the start of a member, or of a field and its value.
type Element struct {
	Name, Value       []byte
	NameLen, ValueLen int64 // of the whole
	Score             float64
}

// payload returns the part of an element that holds data, and its whole length.
func (v *Value) payload(e *Element) ([]byte, int64) {
	if v.Type == parser.TypeHash || v.Type == parser.TypeStream {
		return e.Value, e.ValueLen
	}
	return e.Name, e.NameLen
}

// text returns a string's start, or that of the first element. Given a field, it returns that of its value.
func (v *Value) text(field string) (text []byte, found bool) {
	for i := range v.Elements {
		if e := &v.Elements[i]; field == "" || string(e.Name) == field {
			text, _ = v.payload(e)
			return text, true
		}
	}
	return v.Text, v.Type == parser.TypeString
}
