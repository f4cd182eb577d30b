package savings

import (
	"github.com/rdblens/rdblens/internal/arith"
)

// A measure is one way to save memory.
type measure struct {
	name        string
	effort      Effort
	deletesData bool
	// outsideTotal is set if its steps do not count towards the total. It must give their Bytes and Keys.
	outsideTotal bool
	// leastOfSubject is the share of its subject's memory that a step must free to be worth the trouble.
	leastOfSubject float64

	// One of these proposes its steps: for the whole server, or for each subject.
	forServer  func(*pricer) []*proposal
	forSubject func(*pricer, *subject) []*proposal
}

// measures lists them all, in the order that breaks ties.
var measures = []*measure{
	&config, &compress, &dedupe, &bucket, &shorten, &restart, &upgrade, &leftovers, &cold, &trim,
	&quantize, &resizeFilter, &compressSeries,
}

// A proposal is a step that is yet to be priced.
type proposal struct {
	Step
	keys  []*key
	apply func(*key, *change) // to each of the keys
	// easier, if set, is a step that this one must beat by enough. That one is listed too, though it then adds nothing.
	easier *proposal
	kept   bool
}

// proposals returns the steps that are worth taking alone, with their prices.
func (p *pricer) proposals() (all []*proposal) {
	for _, m := range measures {
		add := func(proposals []*proposal, least float64) {
			for _, s := range proposals {
				s.Measure, s.Effort, s.DeletesData, s.InTotal = m.name, m.effort, m.deletesData, !m.outsideTotal && !m.deletesData
				if s.apply != nil {
					price := p.price(s)
					s.Bytes, s.Keys = arith.Round(price.bytes), max(s.Keys, arith.Round(price.keys))
				}
				if s.easier != nil && float64(s.Bytes-s.easier.Bytes) < p.least || float64(s.Bytes) < least {
					continue
				}
				all = append(all, s)
			}
		}
		if m.forServer != nil {
			add(m.forServer(p), p.least)
			continue
		}
		for _, s := range p.subjects {
			proposals := m.forSubject(p, s)
			for _, proposal := range proposals {
				p.describeSubject(&proposal.Step, s)
			}
			add(proposals, max(p.least, m.leastOfSubject*s.bytes))
		}
	}
	return all
}

func (p *pricer) describeSubject(step *Step, s *subject) {
	step.Subject, step.Framework = p.name(s.pattern), s.about.Framework
	for _, f := range s.families {
		if len(s.families) > 1 {
			step.Families = append(step.Families, p.name(f.pattern))
		}
	}
}
