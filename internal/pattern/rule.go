package pattern

import (
	"slices"
	"strings"

	"github.com/rdblens/rdblens/keyname"
)

// A Rule is a position learned to hold ids: the text between Before and After
// becomes a *. That text never spans a separator.
type Rule struct {
	Before keyname.Bytes `json:"before"`
	After  keyname.Bytes `json:"after"`
	// Open says that the shape may go on past After.
	Open bool `json:"open,omitempty"`
	// Stops lists punctuation that the id cannot contain.
	Stops keyname.Bytes `json:"stops,omitempty"`
	// Words lists values that are not ids.
	Words []keyname.Bytes `json:"words,omitempty"`
	// Apart, unless 0, is the number of keys from which a shape with ids of its
	// own is a family too: session:* among a million like alice:*.
	Apart int64 `json:"apart,omitempty"`
}

// find returns the end of the id that the rule sees in shape, which starts at len(r.Before).
func (r *Rule) find(shape string) (end int, ok bool) {
	start := len(r.Before)
	if len(shape) <= start || start > 0 && (shape[start-1] != r.Before[start-1] || shape[:start] != string(r.Before)) {
		return 0, false
	}
	if end = len(shape) - len(r.After); r.Open {
		end = segmentEnd(shape, start) - segmentEnd(string(r.After), 0) // After may begin inside the id's segment, as _items does
	}
	if end <= start || !strings.HasPrefix(shape[end:], string(r.After)) || !r.Open && segmentEnd(shape, start) < end {
		return 0, false
	}
	id := shape[start:end]
	if start > 0 && isAlnum(shape[start-1]) && !isDigit(id[0]) {
		return 0, false // user* takes user7, but not users
	}
	for i := range len(r.Stops) {
		if strings.IndexByte(id, r.Stops[i]) >= 0 {
			return 0, false
		}
	}
	return end, !isID(id) && !slices.Contains(r.Words, keyname.Bytes(id))
}

// apply returns shape with the rule's id replaced, and whether it had one.
func (r *Rule) apply(shape string) (string, bool) {
	end, ok := r.find(shape)
	if !ok {
		return shape, false
	}
	return string(r.Before) + "*" + shape[end:], true
}

// spares reports whether a shape with so many keys is a family of its own.
func (r *Rule) spares(shape string, keys int64) bool {
	return r.Apart > 0 && keys >= r.Apart && hasID(shape)
}

func (r *Rule) samePosition(other *Rule) bool {
	return r.Before == other.Before && r.After == other.After && r.Open == other.Open && r.Stops == other.Stops
}

// withRules adds rules to a list, each position once and at most limit in all.
func withRules(rules, more []Rule, limit int) []Rule {
	rules = slices.Clone(rules)
	for _, rule := range more {
		if i := slices.IndexFunc(rules, func(r Rule) bool { return r.samePosition(&rule) }); i >= 0 {
			rules[i].Apart = max(rules[i].Apart, rule.Apart)
		} else if len(rules) < limit {
			rules = append(rules, rule)
		}
	}
	return rules
}
