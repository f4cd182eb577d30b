package summary

import (
	"encoding/json"

	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/keyname"
)

// Globs and separators may hold any bytes, which a JSON string cannot. In the
// saved forms, fields that can hold them hide the plain ones of the same name.
type (
	plainFilter Filter
	savedFilter struct {
		Match    []keyname.Bytes `json:"match,omitempty"`
		Families []keyname.Bytes `json:"families,omitempty"`
		Owners   []keyname.Bytes `json:"owners,omitempty"`
		Exclude  []keyname.Bytes `json:"exclude,omitempty"`
		*plainFilter
	}

	plainSettings Settings
	savedSettings struct {
		*plainSettings
		Separator      keyname.Bytes   `json:"separator"`
		MoreSeparators []keyname.Bytes `json:"more_separators,omitempty"`
		Patterns       []keyname.Bytes `json:"patterns,omitempty"`
	}

	savedOwnerRule struct {
		Glob  keyname.Bytes `json:"glob"`
		Owner string        `json:"owner"`
	}
)

// MarshalJSON implements [json.Marshaler].
func (f Filter) MarshalJSON() ([]byte, error) {
	return json.Marshal(savedFilter{
		lists.Convert[keyname.Bytes](f.Match), lists.Convert[keyname.Bytes](f.Families), lists.Convert[keyname.Bytes](f.Owners), lists.Convert[keyname.Bytes](f.Exclude), (*plainFilter)(&f),
	})
}

// UnmarshalJSON implements [json.Unmarshaler].
func (f *Filter) UnmarshalJSON(data []byte) error {
	saved := savedFilter{plainFilter: (*plainFilter)(f)}
	err := json.Unmarshal(data, &saved)
	f.Match, f.Families = lists.Convert[string](saved.Match), lists.Convert[string](saved.Families)
	f.Owners, f.Exclude = lists.Convert[string](saved.Owners), lists.Convert[string](saved.Exclude)
	return err
}

// MarshalJSON implements [json.Marshaler].
func (s Settings) MarshalJSON() ([]byte, error) {
	return json.Marshal(savedSettings{(*plainSettings)(&s), keyname.Bytes(s.Separator), lists.Convert[keyname.Bytes](s.MoreSeparators), lists.Convert[keyname.Bytes](s.Patterns)})
}

// UnmarshalJSON implements [json.Unmarshaler].
func (s *Settings) UnmarshalJSON(data []byte) error {
	saved := savedSettings{plainSettings: (*plainSettings)(s)}
	err := json.Unmarshal(data, &saved)
	s.Separator, s.MoreSeparators, s.Patterns = string(saved.Separator), lists.Convert[string](saved.MoreSeparators), lists.Convert[string](saved.Patterns)
	return err
}

// MarshalJSON implements [json.Marshaler].
func (r OwnerRule) MarshalJSON() ([]byte, error) {
	return json.Marshal(savedOwnerRule{keyname.Bytes(r.Glob), r.Owner})
}

// UnmarshalJSON implements [json.Unmarshaler].
func (r *OwnerRule) UnmarshalJSON(data []byte) error {
	var saved savedOwnerRule
	err := json.Unmarshal(data, &saved)
	*r = OwnerRule{string(saved.Glob), saved.Owner}
	return err
}
