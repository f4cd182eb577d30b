package keyname

import (
	"encoding/hex"
	"encoding/json"
	"unicode"
	"unicode/utf8"
)

// Bytes is a string that survives JSON whatever it holds: UTF-8 is written as
// a JSON string, and anything else as {"hex": "..."}.
type Bytes string

type hexForm struct {
	Hex string `json:"hex"`
}

// MarshalJSON implements [json.Marshaler].
func (b Bytes) MarshalJSON() ([]byte, error) {
	if utf8.ValidString(string(b)) {
		return AppendJSON(nil, []byte(b)), nil
	}
	return json.Marshal(hexForm{hex.EncodeToString([]byte(b))})
}

// UnmarshalJSON implements [json.Unmarshaler].
func (b *Bytes) UnmarshalJSON(data []byte) error {
	if len(data) == 0 || data[0] != '{' {
		return json.Unmarshal(data, (*string)(b))
	}
	var form hexForm
	if err := json.Unmarshal(data, &form); err != nil {
		return err
	}
	raw, err := hex.DecodeString(form.Hex)
	*b = Bytes(raw)
	return err
}

// Text is a name, prefix or pattern in a report. It holds the raw bytes, and
// appears in JSON as a plain string, escaped if it is not UTF-8.
type Text string

// MarshalJSON implements [json.Marshaler].
func (t Text) MarshalJSON() ([]byte, error) {
	return AppendJSON(nil, []byte(t)), nil
}

// String returns the form that a terminal may show.
func (t Text) String() string { return Display(string(t)) }

// Hex returns the exact bytes in hexadecimal if JSON has to escape them, and otherwise "".
func (t Text) Hex() string {
	if utf8.ValidString(string(t)) {
		return ""
	}
	return hex.EncodeToString([]byte(t))
}

// UTF8 returns name itself if it is valid UTF-8, and its escaped form if not.
func UTF8(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	return Escape(name)
}

// AppendJSON appends a name as a JSON string, in the form that [UTF8] gives.
func AppendJSON(dst, name []byte) []byte {
	if isSimple(name) {
		return append(append(append(dst, '"'), name...), '"')
	}
	if !utf8.Valid(name) {
		name = []byte(Escape(string(name)))
	}
	dst = append(dst, '"')
	for len(name) > 0 {
		r, size := utf8.DecodeRune(name)
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case r <= 0xffff && !unicode.IsGraphic(r): // JSON is read in terminals too
			dst = append(dst, '\\', 'u', hexDigits[r>>12], hexDigits[r>>8&15], hexDigits[r>>4&15], hexDigits[r&15])
		default:
			dst = append(dst, name[:size]...)
		}
		name = name[size:]
	}
	return append(dst, '"')
}
