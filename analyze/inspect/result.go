package inspect

import (
	"encoding/json"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/keyname"
)

// A Result is the outcome of a [Search].
type Result struct {
	Wanted   keyname.Text
	Complete bool // every dump was read to a verified end
	Sources  analyze.Scanned

	// Key is the first key of that name, or nil. Its Largest is exact.
	Key *analyze.Key
	Contents

	Others     []Place // some of the other keys that the name could mean
	OtherCount int64
	Near       []Place // if Key is nil: the name in other databases, then names like it
}

// A Place is where a key is.
type Place struct {
	Key    keyname.Text `json:"key"`
	DB     int          `json:"db"`
	Type   string       `json:"type"`
	Source string       `json:"source"`
}

// MarshalJSON writes one object with the key's own fields, then its contents, then the rest.
func (r *Result) MarshalJSON() ([]byte, error) {
	type search struct {
		Found    bool            `json:"found"`
		Complete bool            `json:"complete"`
		Sources  analyze.Scanned `json:"sources"`
	}
	if r.Key == nil {
		return json.Marshal(struct {
			Key  keyname.Text `json:"key"`
			Near []Place      `json:"near"`
			search
		}{r.Wanted, r.Near, search{false, r.Complete, r.Sources}})
	}
	rest, err := json.Marshal(struct {
		Contents
		Others     []Place `json:"others"`
		OtherCount int64   `json:"other_count"`
		search
	}{r.Contents, r.Others, r.OtherCount, search{true, r.Complete, r.Sources}})
	if err != nil {
		return nil, err
	}
	object := r.Key.AppendJSON(nil)
	object[len(object)-1] = ','
	return append(object, rest[1:]...), nil
}
