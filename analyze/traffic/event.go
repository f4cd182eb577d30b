package traffic

import (
	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// Log describes an append-only file. Positions are those of [parser.Command].
type Log struct {
	End     int64       `json:"end_position"` // as far as it was read
	Cut     *parser.Cut `json:"cut_short,omitempty"`
	Untimed int64       `json:"untimed_commands"` // before the first timestamp
	Scripts int64       `json:"script_calls"`     // logged as such, and not as their effects
	Expired int64       `json:"expired_keys"`     // deleted just after their deadlines
	Events  int64       `json:"events"`           // listed or not
}

// An Event destroyed data: a FLUSHALL, FLUSHDB or SWAPDB, or a burst of DEL or UNLINK.
type Event struct {
	Command  string       `json:"command"`
	DB       *int         `json:"db"`                 // nil for FLUSHALL
	OtherDB  *int         `json:"other_db,omitempty"` // of SWAPDB
	Keys     *int64       `json:"keys"`               // named by a burst; a log does not say how many a flush took
	Position int64        `json:"position"`           // where its first command starts
	At       analyze.Time `json:"at,omitempty"`
	Cause    Cause        `json:"cause"` // of most of it

	// Of a burst:
	LastPosition   int64        `json:"last_position,omitempty"`
	Until          analyze.Time `json:"until,omitempty"`
	Pattern        keyname.Text `json:"pattern,omitempty"`   // the family that lost most keys
	ByClient       int64        `json:"by_client,omitempty"` // keys in commands that no server writes by itself
	MayHaveExpired int64        `json:"may_have_expired,omitempty"`
}

// A Cause is who deleted a key, as far as a log shows it.
type Cause uint8

// The causes.
const (
	ByClient Cause = iota + 1
	ByEither       // a client, or the server to free memory
	ByExpiry       // perhaps: the key had a deadline, and timestamps do not rule that out
	certainExpiry
)

// MarshalText implements [encoding.TextMarshaler].
func (c Cause) MarshalText() ([]byte, error) {
	return []byte(map[Cause]string{ByClient: "client", ByEither: "client-or-eviction", ByExpiry: "maybe-expiry"}[c]), nil
}
