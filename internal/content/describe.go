package content

import (
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/parser"
)

// A Role is what keys are for. The empty one is unknown.
type Role string

// The roles.
const (
	Queue       Role = "queue"    // work that waits for a worker
	Schedule    Role = "schedule" // work that waits for its time
	Job         Role = "job"      // the data of a piece of work, waiting or done
	Result      Role = "result"   // the outcome of work, or the list of it
	Session     Role = "session"
	Cache       Role = "cache"
	Lock        Role = "lock"
	RateLimit   Role = "rate-limit"
	Bookkeeping Role = "bookkeeping"
)

// A Description says what a family holds. What is unknown is empty.
type Description struct {
	Format    Format
	Framework string
	Role      Role

	entry                     *framework
	sampled, leftovers        int
	compressible, holdsNative bool
	onlyCaches                bool // it holds only sessions and cache entries
}

// A Describer describes the families of one snapshot. Some keys, such as a list
// of ids, are known only by the keys beside them, so it must first learn all the samples.
type Describer struct {
	confirmed map[installation]bool
}

type installation struct {
	*framework
	prefix uint32
}

// Learn notes the frameworks that a sample shows beyond doubt.
func (d *Describer) Learn(s Sample) {
	for _, o := range s.list {
		for m := range o.matches {
			if !m.weak {
				if d.confirmed == nil {
					d.confirmed = map[installation]bool{}
				}
				d.confirmed[installation{m.framework, m.prefix}] = true
			}
		}
	}
}

// matcher returns the sort of key that was observed, or nil if there is none or two frameworks claim it.
func (d *Describer) matcher(o Observation) (found *matcher) {
	for m := range o.matches {
		switch {
		case m.prefix != confirmedPrefix && !d.confirmed[installation{m.framework, m.prefix}]:
		case found == nil:
			found = m.matcher
		case m.framework != found.framework && m.framework.name != "":
			return nil
		}
	}
	return found
}

// Redact returns a sample that is described alike, with no hash that a guess at a name could be tried against.
func (d *Describer) Redact(s Sample) (redacted Sample) {
	for i, o := range s.list {
		m := d.matcher(o)
		if o.first = nil; m != nil {
			o.addMatch(m, confirmedPrefix)
		}
		redacted.Add(uint32(i), o)
	}
	return redacted
}

// Describe says what a sample agrees on, given how many keys of each type the whole family has.
func (d *Describer) Describe(s Sample, types [parser.TypeCount]int64) Description {
	about := Description{sampled: len(s.list), compressible: len(s.list) > 0}
	formats := make([]Format, 0, sampleSize)
	var entries []*framework
	var roles []Role
	var covered [parser.TypeCount]bool
	for _, o := range s.list {
		if o.Format() != "" && o.Format() != Empty {
			formats = append(formats, o.Format())
			about.compressible = about.compressible && (slices.Contains(compressible, o.Format()) || o.Format() == Integer)
			about.holdsNative = about.holdsNative || o.Format().Native()
		}
		if m := d.matcher(o); m != nil {
			entries, roles, covered[m.typ] = append(entries, m.framework), append(roles, m.role), true
			if m.finished && !o.expires {
				about.leftovers++
			}
		}
	}
	about.Format = agreedFormat(s, formats)

	var all, ofItsTypes int64
	for typ, keys := range types {
		if all += keys; covered[typ] {
			ofItsTypes += keys
		}
	}
	entry, votes := commonest(entries)
	if votes == 0 || !nearlyAll(int64(votes), int64(len(s.list))) || !nearlyAll(ofItsTypes, all) {
		about.leftovers = 0
		return about
	}
	about.entry, about.Framework = entry, entry.name
	about.onlyCaches = !slices.ContainsFunc(roles, func(role Role) bool { return role != Cache && role != Session })
	if role, votes := commonest(roles); nearlyAll(int64(votes), int64(len(s.list))) {
		about.Role = role
	}
	return about
}

func agreedFormat(s Sample, formats []Format) Format {
	switch format, votes := commonest(formats); {
	case votes == 0 && len(s.list) > 0:
		return s.list[0].Format()
	case 4*votes >= 3*len(formats):
		return format
	}
	return Mixed
}

func nearlyAll(part, whole int64) bool { return whole-part <= whole/8 }

func commonest[T comparable](list []T) (best T, votes int) {
	counts := map[T]int{}
	for _, item := range list {
		if counts[item]++; counts[item] > votes {
			best, votes = item, counts[item]
		}
	}
	return best, votes
}

// Owner returns the framework's name as people write it, or "".
func (d Description) Owner() string { return d.framework().title }

func (d Description) framework() *framework {
	if d.entry == nil {
		return &framework{}
	}
	return d.entry
}

// HoldsWork reports whether deleting a key may lose work that has yet to be done.
func (d Description) HoldsWork() bool { return d.Role == Queue || d.Role == Schedule || d.Role == Job }

// Leftovers returns the share of the sample, from 0 to 1, that records finished work and never expires.
func (d Description) Leftovers() float64 { return float64(d.leftovers) / float64(max(d.sampled, 1)) }

// A Step is a change that saves memory, and that a framework may have a setting for.
type Step int

// The steps.
const (
	Compress Step = iota // values are stored compressed
	Expire               // keys get a TTL, or are deleted for being idle
	Cleanup              // a framework's records of finished work are deleted
)

// Allows reports whether the data and its framework could live with a step.
// If the framework has its own way to take it, how says so, as a clause.
func (d Description) Allows(step Step) (ok bool, how string) {
	f := d.framework()
	switch {
	case d.entry == nil && step == Compress:
		return d.compressible && d.Format != Integer, ""
	case d.entry == nil:
		return step == Expire && !d.holdsNative, ""
	case step == Compress && d.onlyCaches && d.compressible:
		how = f.compress
	case step == Expire && d.onlyCaches:
		return true, f.expiry
	case step == Cleanup && (d.Role == Job || d.Role == Result):
		how = f.cleanup
	}
	return how != "", how
}

// Workers returns the command that starts the framework's workers, or "".
func (d Description) Workers() string { return d.framework().workers }

// Contents returns the part of the description that results show.
func (d Description) Contents() summary.Contents {
	return summary.Contents{Format: string(d.Format), Framework: d.Framework, FrameworkTitle: d.Owner(), Role: string(d.Role)}
}
