package traffic

import (
	"cmp"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/keyname"
)

// A Result is what a capture shows. Each list has its busiest row first.
type Result struct {
	Name     string `json:"capture"`
	Complete bool   `json:"complete"`        // the capture and every dump were read to their ends
	Error    string `json:"error,omitempty"` // why the capture was not
	Lines    Lines  `json:"lines"`

	Captures int64        `json:"captures"` // more than 1 if several were joined end to end
	From     analyze.Time `json:"from,omitempty"`
	To       analyze.Time `json:"to,omitempty"`
	Seconds  float64      `json:"seconds"` // that the captures cover
	Rate                  // of commands
	Hits     int64        `json:"hits"` // uses of a key, of which a command may have several or none

	Findings []finding.Finding `json:"findings"`
	HotKeys  int64             `json:"hot_keys"` // of which Findings has the first few
	Commands []Command         `json:"commands"` // all of them
	Clients  []Client          `json:"clients"`
	Keys     []Key             `json:"keys"`
	Families []Family          `json:"patterns"`
	Bounds   Bounds            `json:"error_bounds"`
	Notes    []string          `json:"notes"`

	// Of an append-only file:
	Log    *Log    `json:"append_only_file,omitempty"`
	Events []Event `json:"events,omitzero"` // in the order of the file

	// With dumps:
	Sources     analyze.Scanned `json:"sources"`
	WholeValues []WholeValue    `json:"whole_value"` // most bytes first
}

// Lines counts the lines of a capture by what became of them.
type Lines struct {
	Commands        int64   `json:"commands"`
	Unknown         int64   `json:"unknown_commands"` // those of Commands whose keys are not known
	Cut             int64   `json:"cut_short"`
	Unreadable      int64   `json:"unreadable"`
	FirstUnreadable []int64 `json:"first_unreadable"` // line numbers
}

// Bounds say how far the lists may fall short. All are 0 if they are exact.
// A row's count is never too high, and is too low by at most its list's bound,
// which is also the most that a name without a row can have.
type Bounds struct {
	KeyHits      int64 `json:"key_hits"`
	FamilyHits   int64 `json:"pattern_hits"`
	ClientCalls  int64 `json:"client_calls"`
	UnknownCalls int64 `json:"unknown_command_calls"`
	// ConnectionCalls is the most calls of a connection that was not counted as one.
	ConnectionCalls int64 `json:"connection_calls"`
	// WholeValueCalls bounds the calls in WholeValues, once too many keys were taken whole to count each.
	WholeValueCalls int64 `json:"whole_value_calls"`
}

// A Rate is a mean over the whole capture, and the most in any one second.
// Here and in other rows, the mean is 0 if the capture is under a second long.
// Both are 0 for an append-only file without timestamps.
type Rate struct {
	PerSecond float64 `json:"per_second,omitempty"`
	Peak      float64 `json:"peak_per_second,omitempty"`
}

// A Command is a command or subcommand, in upper case.
type Command struct {
	Command   keyname.Text `json:"command"`
	Calls     int64        `json:"calls"`
	PerSecond float64      `json:"per_second,omitempty"`
	Unknown   bool         `json:"unknown,omitempty"`
}

// A Client is a host, a unix socket, or "lua" for the commands of scripts.
type Client struct {
	Client      keyname.Text `json:"client"`
	Connections int64        `json:"connections,omitempty"` // known only for hosts
	Calls       int64        `json:"calls"`
	PerSecond   float64      `json:"per_second,omitempty"`
}

// KeyName names a key as reports do.
type KeyName struct {
	DB  int          `json:"db"`
	Key keyname.Text `json:"key"`
	Hex string       `json:"key_hex,omitempty"`
}

func newKeyName(db int, key keyname.Text) KeyName { return KeyName{db, key, key.Hex()} }

func (n KeyName) id() string { return string(appendKeyID(nil, n.DB, []byte(n.Key))) }

func (n KeyName) compare(other KeyName) int {
	return cmp.Or(cmp.Compare(n.Key, other.Key), n.DB-other.DB)
}

// Usage is the traffic of a key or family.
type Usage struct {
	Hits   int64 `json:"hits"`
	Missed int64 `json:"missed,omitempty"` // the most hits that may have gone uncounted
	Rate
	Reads     int64   `json:"reads"`
	ReadShare float64 `json:"read_share"` // from 0 to 1
}

// A Key is a key with its traffic, and its Size if a dump holds it.
type Key struct {
	KeyName
	Usage
	*Size
	Absent bool `json:"absent,omitempty"` // the dumps were read to their ends, and none holds it
}

// Size is what a dump says of a key.
type Size struct {
	Type      string `json:"type"`
	Elements  int64  `json:"elements,omitempty"`
	Memory    int64  `json:"memory"`
	Allocated int64  `json:"allocated"`
}

// A Family is a pattern of key names with its traffic, over all databases.
type Family struct {
	Pattern keyname.Text `json:"pattern"`
	Usage
}

// A WholeValue is a key that commands read or freed whole.
type WholeValue struct {
	KeyName
	Commands []string `json:"commands"`
	Calls    int64    `json:"calls"`
	Bytes    int64    `json:"bytes"` // Calls times Memory
	Size
}
