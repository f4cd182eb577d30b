package summary

import (
	"encoding/json"
	"time"
)

// Time is a moment in Unix seconds, or 0 if unknown. In JSON it is RFC 3339 text in UTC.
type Time int64

// MarshalJSON implements [json.Marshaler].
func (t Time) MarshalJSON() ([]byte, error) { return json.Marshal(time.Unix(int64(t), 0).UTC()) }

// UnmarshalJSON implements [json.Unmarshaler].
func (t *Time) UnmarshalJSON(data []byte) error {
	moment := time.Unix(0, 0)
	err := json.Unmarshal(data, &moment)
	*t = Time(moment.Unix())
	return err
}
