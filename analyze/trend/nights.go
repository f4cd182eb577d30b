package trend

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"path/filepath"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
)

const (
	// burstSpan is how far apart the shards of one night can be saved if only their times tell.
	burstSpan = 6 * units.Hour
	// nightSpan is the same for dumps that are known to be of different servers.
	nightSpan = 12 * units.Hour
	// repeatSpan is how close two dumps of one server in one burst must be to count as the same backup.
	repeatSpan = 55 * 60
)

// LeftOut is an input that a [Trend] does not use.
type LeftOut struct {
	Name    string       `json:"name"`
	SavedAt summary.Time `json:"saved_at,omitempty"`
	Reason  string       `json:"reason"`
}

// A night is the inputs that make up one snapshot, oldest first.
type night []*input

func (n night) savedAt() summary.Time { return n[0].savedAt }

func (n night) dumps() (dumps []*dump) {
	for _, in := range n {
		dumps = append(dumps, in.dumps...)
	}
	return dumps
}

// nights groups the inputs by what they hold and when they were saved, since
// neither names nor folders tell the shards of a night from the nights of a server.
func (h *History) nights() (nights []night, copies []LeftOut) {
	slices.SortFunc(h.inputs, compareInputs)
	recognize(night(h.inputs).dumps())
	for _, burst := range h.bursts() {
		parts := []night{nil}
		for _, in := range burst {
			current := &parts[len(parts)-1]
			switch at := slices.IndexFunc(*current, in.sameServer); {
			case at < 0:
				*current = append(*current, in)
			case in.savedAt-(*current)[at].savedAt < repeatSpan:
				original := (*current)[at]
				reason := fmt.Sprintf("it holds the same keys as %s, which was saved within the hour", original.name)
				copies = append(copies, LeftOut{in.name, in.savedAt, cmp.Or(in.damage, reason)})
			default:
				parts = append(parts, night{in})
			}
		}
		if last := len(nights) - 1; last >= 0 && h.Window == 0 && nights[last].continuesIn(parts[0]) {
			nights[last], parts = append(nights[last], parts[0]...), parts[1:]
		}
		nights = append(nights, parts...)
	}
	return nights, copies
}

// bursts cuts the inputs into runs that were saved close together, with much longer pauses around them.
// So evenly spaced snapshots stay apart, even those of a cache that have no key in common.
func (h *History) bursts() (bursts [][]*input) {
	const pauseRatio = 4
	var cut func(run []*input, pause summary.Time)
	cut = func(run []*input, pause summary.Time) {
		widest, gap := 0, summary.Time(0)
		for i := 1; i < len(run); i++ {
			if next := run[i].savedAt - run[i-1].savedAt; next > gap {
				widest, gap = i, next
			}
		}
		span := run[len(run)-1].savedAt - run[0].savedAt
		if h.Window > 0 && float64(span) <= h.Window.Seconds() || h.Window == 0 && span <= burstSpan && gap <= pause/pauseRatio {
			bursts = append(bursts, run)
			return
		}
		cut(run[:widest], gap)
		cut(run[widest:], gap)
	}
	if len(h.inputs) > 0 {
		cut(h.inputs, math.MaxInt64)
	}
	return bursts
}

// continuesIn reports whether the next inputs are known to be further shards of the night.
func (n night) continuesIn(next night) bool {
	for _, later := range next {
		if later.savedAt-n.savedAt() > nightSpan || slices.ContainsFunc(n, func(in *input) bool { return !in.otherServer(later) }) {
			return false
		}
	}
	return true
}

// recognize marks the dumps, given oldest first, whose server can be told by what they hold, and counts their copies.
func recognize(dumps []*dump) {
	type file struct {
		savedAt summary.Time
		crc     string
	}
	files, lastWith := map[file]int{}, map[mark]*dump{}
	for _, d := range dumps {
		d.recognized = false
		files[file{d.SavedAt, d.CRC}]++
	}
	for _, d := range dumps {
		d.copies = files[file{d.SavedAt, d.CRC}] - 1
		for _, m := range d.contentMarks() {
			if earlier := lastWith[m]; earlier != nil && (!d.recognized || !earlier.recognized) && d.SavedAt-earlier.SavedAt >= repeatSpan && d.likeness(earlier) >= 0.5 {
				d.recognized, earlier.recognized = true, true
			}
			lastWith[m] = d
		}
	}
}

// likeness is the share of names that two dumps have in common, or 1 if they are certainly of one server.
func (d *dump) likeness(other *dump) float64 {
	if d.SameDataAs(&other.SourceSummary) != "" {
		return 1
	}
	return d.Sample.Shared(other.Sample)
}

// anyPair reports whether a test holds for some dump of each input.
func (in *input) anyPair(other *input, test func(a, b *dump) bool) bool {
	return slices.ContainsFunc(in.dumps, func(a *dump) bool {
		return slices.ContainsFunc(other.dumps, func(b *dump) bool { return test(a, b) })
	})
}

func (in *input) sameServer(other *input) bool {
	return in.anyPair(other, func(a, b *dump) bool { return a.likeness(b) >= 0.5 })
}

// otherServer reports whether two inputs are known to hold different servers. Having
// no name in common shows that only where names last from one snapshot to the next.
func (in *input) otherServer(other *input) bool {
	return in.slots.apartFrom(other.slots) || len(in.dumps) > 0 && len(other.dumps) > 0 &&
		!in.anyPair(other, func(a, b *dump) bool { return !a.recognized || !b.recognized || a.likeness(b) >= 0.1 })
}

// A slotSet has a bit for each range of 64 cluster slots that holds keys. It is empty if the keys are too few to tell.
type slotSet [keyname.Slots / 64 / 64]uint64

func newSlotSet(slots aggregate.Slots) (set slotSet) {
	if len(slots) >= 200 {
		for _, row := range slots {
			set[row.Slot/64/64] |= 1 << (row.Slot / 64 % 64)
		}
	}
	return set
}

// apartFrom reports whether two sets hardly overlap, as those of a cluster's shards do.
func (s slotSet) apartFrom(other slotSet) bool {
	var own, others, common int
	for i := range s {
		own, others, common = own+bits.OnesCount64(s[i]), others+bits.OnesCount64(other[i]), common+bits.OnesCount64(s[i]&other[i])
	}
	return 4*common < min(own, others)
}

// wholeNights returns the nights that have no damaged dump, and what is left out for damage or want of a time.
func (h *History) wholeNights(nights []night) (whole []night, leftOut []LeftOut) {
	byFolder := map[string][]int{}
	for i, n := range nights {
		for _, in := range n {
			byFolder[filepath.Dir(in.name)] = slices.Compact(append(byFolder[filepath.Dir(in.name)], i))
		}
	}
	lacks := map[int]string{}
	slices.SortFunc(h.undated, compareInputs)
	for _, in := range h.undated {
		leftOut = append(leftOut, LeftOut{Name: in.name, Reason: cmp.Or(in.damage, "it does not record when it was saved")})
		// A dump too damaged to tell its time belongs to the night of its folder, if that holds only one.
		if at := byFolder[filepath.Dir(in.name)]; in.damaged() && len(at) == 1 && len(byFolder) > 1 {
			lacks[at[0]] = in.name
		}
	}
	for i, n := range nights {
		switch at := slices.IndexFunc(n, (*input).damaged); {
		case at >= 0:
			leftOut = append(leftOut, LeftOut{n[at].name, n.savedAt(), n[at].damage})
		case lacks[i] != "":
			leftOut = append(leftOut, LeftOut{n[0].name, n.savedAt(), "incomplete: its night lacks " + lacks[i]})
		default:
			whole = append(whole, n)
		}
	}
	return whole, leftOut
}
