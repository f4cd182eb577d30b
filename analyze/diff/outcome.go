package diff

import (
	"cmp"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/keyjoin"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/keyname"
)

// An Outcome is what became of a key.
type Outcome uint8

// The outcomes, the gravest first.
const (
	Removed     Outcome = iota // gone before it was due
	Changed                    // in its type, value, field TTLs or stream groups
	TTLChanged                 // in its deadline alone
	Added                      // only on the newer side
	NotCompared                // a module's value, saved in two forms that may or may not mean the same
	Expired                    // gone, and due by then
	Unknown                    // on one side, while the other is damaged
	Same

	outcomeCount
)

func (o Outcome) String() string {
	return [...]string{"removed", "changed", "ttl_changed", "added", "not_compared", "expired", "unknown", "same"}[o]
}

// MarshalText gives the outcome's name.
func (o Outcome) MarshalText() ([]byte, error) { return []byte(o.String()), nil }

// What has changed of a key that is [Changed]. The first that applies is given.
const (
	ReasonType      = "type"
	ReasonValue     = "value"
	ReasonFieldTTLs = "field_ttls"
	ReasonGroups    = "groups"
	// ReasonDeliveryCounts stands apart from ReasonGroups because a server neither
	// logs nor replicates the count that rises when a consumer rereads its pending entries.
	ReasonDeliveryCounts = "delivery_counts"
)

// Counts are keys by their [Outcome], with some that differ.
type Counts struct {
	Same        int64 `json:"same"`
	Added       int64 `json:"added"`
	Removed     int64 `json:"removed"`
	Expired     int64 `json:"expired"`
	Changed     int64 `json:"changed"`
	TTLChanged  int64 `json:"ttl_changed"`
	NotCompared int64 `json:"not_compared"`
	Unknown     int64 `json:"unknown,omitempty"`

	Examples []Difference `json:"examples,omitempty"` // by outcome
}

// Of returns the count of an outcome.
func (c *Counts) Of(o Outcome) *int64 {
	return [...]*int64{&c.Removed, &c.Changed, &c.TTLChanged, &c.Added, &c.NotCompared, &c.Expired, &c.Unknown, &c.Same}[o]
}

// Differing returns how many keys differ, or as modules' values may. Keys that expired do not.
func (c *Counts) Differing() int64 {
	return c.Removed + c.Changed + c.TTLChanged + c.Added + c.NotCompared
}

// Compared is the result of comparing all keys.
type Compared struct {
	// Identical says that both sides are whole, and that every key is the same or has expired.
	// A filter that passes no key proves nothing, so it gives false.
	Identical      bool  `json:"identical"`
	TTLToleranceMs int64 `json:"ttl_tolerance_ms"`
	// Repeated counts the keys of names that one side holds more than once.
	Repeated int64 `json:"repeated,omitempty"`
	Counts
}

// A Difference is a key that is not the same on both sides. Figures that a side lacks are nil.
type Difference struct {
	Change     Outcome      `json:"change"`
	DB         int          `json:"db"`
	Key        keyname.Text `json:"key"`
	KeyHex     string       `json:"key_hex,omitempty"` // if the name is not UTF-8
	KeyCut     bool         `json:"key_cut,omitempty"` // an example has only the start of a long name
	Pattern    keyname.Text `json:"pattern"`
	Type       string       `json:"type"`                  // on the newer side, if the key is there
	TypeBefore string       `json:"type_before,omitempty"` // if that was another
	Reason     string       `json:"reason,omitempty"`

	ElementsBefore  *int64 `json:"elements_before,omitempty"`
	ElementsAfter   *int64 `json:"elements_after,omitempty"`
	ExpiresMsBefore *int64 `json:"expires_ms_before,omitempty"`
	ExpiresMsAfter  *int64 `json:"expires_ms_after,omitempty"`
}

func (d *Difference) setKey(name string) {
	d.Key, d.KeyHex = keyname.Text(name), keyname.Text(name).Hex()
}

func (p *pair) difference(family keyname.Text, longest int) Difference {
	d := Difference{Change: p.outcome, DB: p.db, Pattern: family, Reason: p.reason, Type: cmp.Or(p.after, p.before).TypeName(), KeyCut: len(p.name) > longest}
	if d.setKey(string(lists.Head(p.name, longest))); p.reason == ReasonType {
		d.TypeBefore = p.before.TypeName()
	}
	figures := func(k *keyjoin.Key) (elements, expiresMs *int64) {
		if k != nil && k.Elements != summary.Absent {
			elements = new(k.Elements)
		}
		if k != nil && k.HasExpiry {
			expiresMs = new(k.ExpiresMs)
		}
		return elements, expiresMs
	}
	d.ElementsBefore, d.ExpiresMsBefore = figures(p.before)
	d.ElementsAfter, d.ExpiresMsAfter = figures(p.after)
	return d
}
