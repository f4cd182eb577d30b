package summary

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// AppendJSON appends the key's JSON object, without the fields that do not apply.
func (k *Key) AppendJSON(dst []byte) []byte {
	dst = appendNumber(dst, `{"db":`, int64(k.DB))
	dst = keyname.AppendJSON(append(dst, `,"key":`...), k.Name)
	if !utf8.Valid(k.Name) {
		dst = append(hex.AppendEncode(append(dst, `,"key_hex":"`...), k.Name), '"')
	}
	dst = append(append(dst, `,"type":"`...), k.TypeName()...)
	dst = append(append(append(dst, `","encoding":"`...), k.Encoding.String()...), '"')
	if k.Elements != Absent {
		dst = appendNumber(dst, `,"elements":`, k.Elements)
	}
	dst = appendNumber(dst, `,"memory":`, k.Memory)
	dst = appendNumber(dst, `,"allocated":`, k.Allocated)
	dst = appendNumber(dst, `,"disk":`, k.Disk)
	if k.Largest != Absent {
		dst = appendNumber(dst, `,"largest_element":`, k.Largest)
	}
	if k.HasExpiry {
		dst = appendNumber(dst, `,"expires_ms":`, k.ExpiresMs)
	}
	if k.Idle != Absent {
		dst = appendNumber(dst, `,"idle_s":`, int64(k.Idle))
	}
	if k.Freq != Absent {
		dst = appendNumber(dst, `,"freq":`, int64(k.Freq))
		dst = appendNumber(dst, `,"hits":`, int64(k.Hits))
	}
	if k.Extra == nil || !k.Extra.Redacted {
		dst = appendNumber(dst, `,"slot":`, int64(k.Slot()))
	}
	if k.Rough {
		dst = append(dst, `,"rough":true`...)
	}
	if k.Extra != nil {
		dst = k.Extra.appendJSON(dst)
	}
	return append(dst, '}')
}

func (x *Extra) appendJSON(dst []byte) []byte {
	if x.Backlog.Groups > 0 {
		dst = appendNumber(dst, `,"groups":`, x.Backlog.Groups)
		dst = appendNumber(dst, `,"pending":`, x.Backlog.Pending)
		if x.Backlog.Lag != Absent {
			dst = appendNumber(dst, `,"lag":`, x.Backlog.Lag)
		}
	}
	if x.NameCut {
		dst = append(dst, `,"key_cut":true`...)
	}
	if x.Redacted {
		dst = append(dst, `,"redacted":true`...)
	}
	if x.Source != "" {
		dst = keyname.AppendJSON(append(dst, `,"source":`...), []byte(x.Source))
	}
	return dst
}

func appendNumber(dst []byte, label string, n int64) []byte {
	return strconv.AppendInt(append(dst, label...), n, 10)
}

// MarshalJSON implements [json.Marshaler].
func (k Key) MarshalJSON() ([]byte, error) { return k.AppendJSON(nil), nil }

// UnmarshalJSON implements [json.Unmarshaler].
func (k *Key) UnmarshalJSON(data []byte) error {
	saved := struct {
		DB                                int32
		Key, Type, Source                 string
		KeyHex                            string `json:"key_hex"`
		KeyCut                            bool   `json:"key_cut"`
		Encoding                          Encoding
		Elements, Memory, Allocated, Disk int64
		Largest                           int64  `json:"largest_element"`
		ExpiresMs                         *int64 `json:"expires_ms"`
		Idle                              int32  `json:"idle_s"`
		Freq                              int16
		Hits                              int32
		Rough, Redacted                   bool
		Groups, Pending, Lag              int64
	}{Elements: Absent, Largest: Absent, Idle: Absent, Freq: Absent, Lag: Absent}
	err := json.Unmarshal(data, &saved)
	if err != nil {
		return err
	}
	*k = Key{
		Name: []byte(saved.Key), DB: saved.DB, Encoding: saved.Encoding, Elements: saved.Elements,
		Memory: saved.Memory, Allocated: saved.Allocated, Disk: saved.Disk, Largest: saved.Largest,
		Idle: saved.Idle, Freq: saved.Freq, Hits: saved.Hits, Rough: saved.Rough,
	}
	if saved.ExpiresMs != nil {
		k.HasExpiry, k.ExpiresMs = true, *saved.ExpiresMs
	}
	extra := Extra{
		Source: saved.Source, NameCut: saved.KeyCut, Redacted: saved.Redacted,
	}
	if saved.Groups != 0 {
		extra.Backlog = parser.Backlog{Groups: saved.Groups, Pending: saved.Pending, Lag: saved.Lag}
	}
	var known bool
	if k.Type, known = ParseType(saved.Type); !known {
		return fmt.Errorf("%q is not a type of key", saved.Type)
	}
	if k.Type == parser.TypeModule {
		extra.Module = saved.Type
	}
	if extra != (Extra{}) {
		k.Extra = &extra
	}
	if saved.KeyHex != "" {
		k.Name, err = hex.DecodeString(saved.KeyHex)
	}
	return err
}
