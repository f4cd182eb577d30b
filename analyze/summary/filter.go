package summary

import (
	"fmt"
	"reflect"
	"strconv"
)

// A Filter chooses keys. A key must pass every field that is set, and passes a
// list by matching any one item. The zero value passes all keys.
type Filter struct {
	Match         []string    `json:"match,omitempty"`    // globs, as in SCAN MATCH
	Families      []string    `json:"families,omitempty"` // exact names, by Settings.Naming
	Owners        []string    `json:"owners,omitempty"`   // exact names, by Settings.Owners
	Exclude       []string    `json:"exclude,omitempty"`
	Regex         []string    `json:"regex,omitempty"`
	Types         []string    `json:"types,omitempty"` // as TYPE names them, or "module" for any module's
	DBs           []int       `json:"dbs,omitempty"`
	Slots         []SlotRange `json:"slots,omitempty"`
	MinMemory     int64       `json:"min_memory,omitempty"` // bytes
	MinElements   int64       `json:"min_elements,omitempty"`
	MinIdle       int64       `json:"min_idle_s,omitempty"`       // seconds
	TTL           string      `json:"ttl,omitempty"`              // TTLNone, TTLLive or TTLExpired
	ExpiresWithin int64       `json:"expires_within_s,omitempty"` // seconds after the save; a key that has expired does not pass
}

// IsZero reports whether the filter passes every key.
func (f *Filter) IsZero() bool {
	fields := reflect.ValueOf(f).Elem()
	for i := range fields.NumField() {
		if field := fields.Field(i); !field.IsZero() && (field.Kind() != reflect.Slice || field.Len() > 0) {
			return false
		}
	}
	return true
}

// The values of Filter.TTL.
const (
	TTLNone    = "none"
	TTLLive    = "live"
	TTLExpired = "expired"
)

// A SlotRange is the cluster slots from First to Last, both included.
type SlotRange struct {
	First int `json:"first"`
	Last  int `json:"last"`
}

func (r SlotRange) String() string {
	if r.First == r.Last {
		return strconv.Itoa(r.First)
	}
	return fmt.Sprintf("%d-%d", r.First, r.Last)
}
