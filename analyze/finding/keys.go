package finding

import (
	"fmt"
	"math"
	"slices"

	"github.com/rdblens/rdblens/analyze/memory"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

// What it takes for a single key to count towards a finding.
const (
	BigStringBytes  = 10 << 10
	HotHits         = 10_000
	CostlyHits      = 100     // a big key with this many hits is hot if its size times its hits
	CostlyTraffic   = 1 << 30 // reaches this
	ColdSeconds     = 30 * units.Day
	FarSeconds      = 10 * units.Year
	BacklogEntries  = 1000
	BigElementBytes = 100 << 10
)

// A group is the keys of one family that share a fault.
type group struct {
	*summary.Flagged
	pattern string
	family  *summary.FamilyStats
}

func (j *judge) judgeFamily(findings []Finding, pattern string, family *summary.FamilyStats) []Finding {
	for i := range family.Flags {
		g := group{&family.Flags[i], pattern, family}
		finding := Finding{Rule: g.Flag, Severity: Notice, Subject: keyname.Text(pattern), Tally: g.Tally, Stake: g.Memory}
		if g.Keys == 1 && !g.Worst.Details().NameCut {
			finding.Subject = keyname.Text(g.Worst.Name)
		}
		if j.word(&finding, g); finding.Message != "" {
			findings = append(findings, finding)
		}
	}
	if finding := j.noTTL(pattern, family); finding != nil {
		findings = append(findings, *finding)
	}
	return findings
}

// word fills in a finding, or leaves it without a message if the fault is too slight.
func (j *judge) word(f *Finding, g group) {
	switch g.Flag {
	case RuleBigKey:
		j.bigKey(f, g)
	case RuleBigString:
		j.bigString(f, g)
	case RuleBigElement:
		j.bigElement(f, g)
	case RuleBigAndHot:
		j.bigAndHot(f, g)
	case RuleHotKey:
		j.hotKey(f, g)
	case RuleCold:
		j.cold(f, g)
	case RuleStreamBacklog:
		j.streamBacklog(f, g)
	case RuleExpired:
		j.expired(f, g)
	case RuleFarExpiry:
		j.farExpiry(f, g)
	default:
		j.encoding(f, g)
	}
}

// say words a group: as its one key, or as a count followed by its worst key.
func (g group) say(one, many, worst string) string {
	name := summary.Mention(g.Worst.Name)
	if g.Worst.DB != 0 {
		name += fmt.Sprintf(" (db %d)", g.Worst.DB)
	}
	if g.Keys == 1 {
		return name + " " + one
	}
	return fmt.Sprintf("%s of %s %s (%s in all); %s %s %s",
		units.Of(g.Keys, "key"), summary.Mention(g.pattern), many, units.Size(g.Memory), worst, name+",", one)
}

// coveredBy returns the first of the rules that flags the very same keys.
func (g group) coveredBy(rules ...string) string {
	at := slices.IndexFunc(rules, func(rule string) bool {
		other := g.family.Flagged(rule)
		return other != nil && other.Tally == g.Tally && summary.CompareNames(&other.Worst, &g.Worst) == 0
	})
	if at < 0 {
		return ""
	}
	return rules[at]
}

func sizeOf(k *summary.Key) string {
	size := units.Size(k.Memory)
	if k.Rough {
		size = "roughly " + size
	}
	if k.Type == parser.TypeString || k.Elements == summary.Absent {
		return size
	}
	return size + ", " + units.Of(k.Elements, summary.ElementNoun(k.Type))
}

// hitsOf rounds to two digits, which is as much as an LFU counter can tell.
func hitsOf(k *summary.Key) string {
	step := math.Pow(10, max(math.Floor(math.Log10(float64(max(k.Hits, 1))))-1, 0))
	about := "about "
	if k.Freq == math.MaxUint8 {
		about = "over "
	}
	return about + units.Count(int64(math.Round(float64(k.Hits)/step)*step)) + " recent hits"
}

func (j *judge) bigKey(f *Finding, g group) {
	k := &g.Worst
	f.Severity, f.CoveredBy = Warning, g.coveredBy(RuleBigAndHot, RuleBigElement)
	f.Message = g.say(fmt.Sprintf("is a big %s (%s)", k.TypeName(), sizeOf(k)), "are big", "the largest,")
	f.Advice, f.Command = shrinkAdvice(k)+" "+j.removalAdvice(g), j.nextStep(k)
}

func (j *judge) bigString(f *Finding, g group) {
	f.Message = g.say("is a string of "+units.Size(g.Worst.Elements), "are strings over "+units.Size(BigStringBytes), "the largest,")
	f.Advice = "Every GET moves all of it. Compress such values, or keep their parts in a hash and read only what is needed."
	f.Command = j.command("inspect", &g.Worst)
}

func (j *judge) bigElement(f *Finding, g group) {
	k, noun := &g.Worst, summary.ElementNoun(g.Worst.Type)
	f.Severity = Warning
	f.Message = g.say(fmt.Sprintf("is big (%s), and one %s alone is %s", sizeOf(k), noun, units.Size(k.Largest)),
		"are mostly one element", "the worst,")
	f.Advice = fmt.Sprintf("Move that %s to a key of its own, or compress it: splitting by count would not help.", noun)
	f.Command = j.command("inspect", k)
}

func (j *judge) bigAndHot(f *Finding, g group) {
	k := &g.Worst
	f.Severity, f.Stake = Warning, g.Stake
	f.Message = g.say(fmt.Sprintf("is big (%s) and hot (%s)", sizeOf(k), hitsOf(k)), "are big and hot", "the costliest,")
	f.Advice, f.Command = "Cache it in the application, and never read it whole. "+shrinkAdvice(k), j.nextStep(k)
}

func (j *judge) hotKey(f *Finding, g group) {
	const timesTypical, soon = 10, units.Hour
	k := &g.Worst
	if int64(k.Hits) < timesTypical*j.typicalHits {
		return // the load is high but even
	}
	f.Severity = warningIf(arith.AtLeast(int64(k.Hits), j.allHits, 1))
	f.Stake, f.CoveredBy = arith.Product(g.Stake, arith.Average(g.Memory, g.Keys)), g.coveredBy(RuleBigAndHot)
	f.Message = g.say(fmt.Sprintf("is hot (%s, %s of all)", hitsOf(k), units.Percent(int64(k.Hits), j.allHits)), "are hot", "the hottest,")
	f.Advice = HotKeyAdvice
	if now := j.sourceOf(k).SavedAt; k.HasExpiry && now != 0 && k.ExpiresMs/1000-int64(now) < soon {
		f.Severity, f.Stake, f.CoveredBy = Warning, arith.Product(f.Stake, 10), ""
		f.Message += " and expires in " + units.Span(max(k.ExpiresMs/1000-int64(now), 0))
		f.Advice = "Refresh it before it expires, or all its readers will miss at once. " + f.Advice
	}
}

func (j *judge) cold(f *Finding, g group) {
	if !arith.AtLeast(g.Memory, j.Totals.Memory, 1) {
		return
	}
	f.Severity = warningIf(arith.AtLeast(g.Memory, j.Totals.Memory, 25))
	f.Message = g.say(fmt.Sprintf("has been idle for %s (%s)", units.Span(int64(g.Worst.Idle)), sizeOf(&g.Worst)),
		"have been idle for over "+units.Span(ColdSeconds), "the largest,")
	f.Advice = "Move such keys to cheaper storage, or give them a TTL that each access renews. " + j.removalAdvice(g)
}

func (j *judge) streamBacklog(f *Finding, g group) {
	backlog := g.Worst.Details().Backlog
	waiting := units.Of(backlog.Pending, "entry") + " pending"
	if backlog.Pending == 0 {
		waiting = "up to " + units.Of(backlog.Lag, "entry") + " unread"
	} else if backlog.Lag > 0 {
		waiting += " and up to " + units.Count(backlog.Lag) + " unread"
	}
	f.Severity = Warning
	f.Message = g.say(fmt.Sprintf("has %s in %s", waiting, units.Of(backlog.Groups, "consumer group")), "have a backlog", "the worst,")
	claim := "XCLAIM"
	if atLeast(j.sourceOf(&g.Worst), 6, 2) {
		claim = "XAUTOCLAIM"
	}
	f.Advice = "Check that its consumers run and XACK. Hand stuck entries on with " + claim + ", and destroy groups that nobody reads."
	f.Command = j.command("inspect", &g.Worst)
}

func (g group) worthPacking() bool {
	const fewestKeys, worthwhile = 10, 1 << 20
	return g.Keys >= fewestKeys && (g.Stake >= worthwhile || arith.AtLeast(g.Stake, g.family.Memory, 10))
}

func (j *judge) encoding(f *Finding, g group) {
	var setting memory.Setting
	if setting.UnmarshalText([]byte(g.Flag)) != nil || !g.worthPacking() {
		return
	}
	name, needs := setting.NameIn(j.sourceOf(&g.Worst).Model.Name), max(g.Needs, j.needs[g.Flag])
	f.Rule, f.Stake = RuleEncoding, g.Stake
	f.Message = fmt.Sprintf("%s of %s are just past %s (%d); packed, they would take %s less (%s)", units.Of(g.Keys, "key"),
		summary.Mention(g.pattern), name, j.Settings.Sizing.Config.Value(setting), units.Size(g.Stake), units.Percent(g.Stake, g.Memory))
	f.Advice = fmt.Sprintf("Raise %s to %d, in the config file too. Keys are packed again at the next restart, "+
		"and commands on them get a little slower.", name, needs)
	f.Command = fmt.Sprintf("%s CONFIG SET %s %d", client(j.sourceOf(&g.Worst)), name, needs)
}
