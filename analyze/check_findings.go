package analyze

// An unexemptCollector gathers what findings are made from, over the keys that are not allowed.
type unexemptCollector struct {
	checker  *Checker
	scanner  *Scanner
	families *familyCollector
	slots    *slotCollector
	kept     batch
}

func newUnexemptCollector(c *Checker, scanner *Scanner) *unexemptCollector {
	return &unexemptCollector{
		checker: c, scanner: scanner,
		families: newFamilyCollector(&c.settings, scanner.Now()), slots: newSlotCollector(scanner.Model(), scanner.Now()),
	}
}

func (u *unexemptCollector) add(all *batch) {
	b := &u.kept
	b.reset(u.scanner)
	for i := range uint16(all.count) {
		if k := all.key(i); !u.checker.allows(k.Name) {
			*b.nextKey() = *k
			b.addNext()
		}
	}
	b.survey(u.families.now)
	u.families.add(b)
	u.slots.add(b)
}

func (u *unexemptCollector) finish(s *Summary) {
	u.families.finish(s)
	own := Summary{Sources: make([]SourceSummary, 1)} // what the slots say of the source must cover all its keys
	u.slots.finish(&own)
	s.Slots, s.Tags = own.Slots, own.Tags
}

func (c *Checker) judgeFindings(check *Check, s *Summary) error {
	if len(c.limits.FailOn) == 0 {
		return nil
	}
	report := &Report{Summary: s, Families: s.Families(), Spikes: s.expirySpikes(), Distributions: s.Distributions}
	var breaches []Breach
	for _, f := range report.allFindings() {
		if !c.limits.failsOn(f.Rule, f.Severity) {
			continue
		}
		if c.saved != "" && len(c.allow) > 0 {
			exempt, err := c.exemptsRedacted(f)
			if err != nil && check.Complete {
				return err
			} else if exempt {
				continue
			}
		}
		breach := newBreach(string(f.Subject), f.Keys, 0, "%s: %s", f.Rule, f.Message)
		breach.Rule = f.Rule
		breaches = append(breaches, breach)
	}
	check.recordAll(LimitFailOn, breaches)
	return nil
}
