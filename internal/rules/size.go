package rules

import (
	"fmt"

	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/content"
	"github.com/rdblens/rdblens/internal/module"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/parser"
)

const (
	bigStringBytes  = 10 << 10
	bigElementBytes = 100 << 10
)

// bigKeys reaches every key that may be over the limits of the settings.
func bigKeys(t *Tester) thresholds {
	return thresholds{memory: t.settings.MaxKeyMemory, elements: t.settings.MaxElements}
}

var bigKey = rule{
	name: BigKey, usesLimits: true, reach: bigKeys,
	test: func(t *Tester, k *summary.Key) {
		if aggregate.IsBig(t.settings, k) {
			t.flag(k, k.Memory)
		}
	},
	word: func(j *judge, f *finding.Finding, g group) {
		k := &g.Worst
		f.Severity, f.CoveredBy = g.sizeSeverity(), g.coveredBy(BigAndHot, BigElement)
		f.Message = g.say(fmt.Sprintf("is a big %s (%s)", k.TypeName(), sizeOf(k)), "are big", "the largest,")
		if g.isBacklog() {
			f.Message = g.say(fmt.Sprintf("is a long %s queue (%s), so its workers are behind", g.about.Owner(), sizeOf(k)), "are long", "the largest,")
		}
		f.Advice, f.Command = j.shrinkAdvice(g), j.nextStep(g)
		if k.Type != parser.TypeStream && g.ownShrinkAdvice() == "" {
			f.Advice += " " + j.removalAdvice(k)
		}
	},
}

var bigString = rule{
	name: BigString, usesLimits: true,
	reach: func(*Tester) thresholds { return thresholds{elements: bigStringBytes + 1} },
	test: func(t *Tester, k *summary.Key) {
		if k.Type == parser.TypeString && !aggregate.IsBig(t.settings, k) {
			t.flag(k, k.Memory)
		}
	},
	word: func(j *judge, f *finding.Finding, g group) {
		if g.about.Format == content.HyperLogLog { // it is meant to be this size
			return
		}
		f.Message = g.say("is a string of "+units.Size(g.Worst.Elements), "are strings over "+units.Size(bigStringBytes), "the largest,")
		f.Severity, f.Advice, f.Command = finding.Notice, j.shrinkAdvice(g), j.command(&g.Worst, 0)
	},
}

var bigElement = rule{
	name: BigElement, usesLimits: true, reach: bigKeys,
	test: func(t *Tester, k *summary.Key) {
		if aggregate.IsBig(t.settings, k) && k.Largest >= bigElementBytes && 2*k.Largest > k.Memory {
			t.flag(k, k.Largest)
		}
	},
	word: func(j *judge, f *finding.Finding, g group) {
		k, noun := &g.Worst, wording.ElementNoun(&g.Worst)
		f.Message = g.say(fmt.Sprintf("is big (%s), and one %s alone is %s", sizeOf(k), noun, units.Size(k.Largest)),
			"are mostly one element", "the worst,")
		f.Advice = fmt.Sprintf("Have the application keep that %s in a key of its own: splitting by count would not help.", noun)
		if g.about.Owner() != "" {
			f.Advice = g.about.Owner() + " stores what it is given. Have the application give it an id, and keep the data elsewhere."
		}
		f.Severity, f.Command = finding.Warning, j.command(k, 0)
	},
}

// shrinkAdvice falls back on the type alone, with words that hold whatever the
// keys are for: a sorted set may be a schedule, and a string a dense bitmap.
func (j *judge) shrinkAdvice(g group) string {
	compressible, _ := g.about.Allows(content.Compress)
	switch own := g.ownShrinkAdvice(); {
	case own != "":
		return own
	case g.Worst.Type == parser.TypeStream:
		return j.trimAdvice(g)
	case g.Worst.Type == parser.TypeString && compressible:
		return "Every GET moves all of it. Unless it is appended to or read in ranges, have the application compress it, or keep its parts in a hash."
	}
	if advice := moduleAdvice[g.Worst.TypeName()]; advice != "" {
		return advice
	}
	return [parser.TypeCount]string{
		parser.TypeString: "Every GET moves all of it. If readers need only a part, use GETRANGE, or have the application keep the parts in a hash.",
		parser.TypeList:   "If it is a queue, its consumers are behind. Otherwise read it a range at a time, or split it into chunks.",
		parser.TypeSet:    "Read it with SSCAN, or split it by a hash of the member; commands on the whole set must then visit every part.",
		parser.TypeZSet:   "Read it a range at a time. If it is only used by member, split it; ranks, ranges and GEO searches need it whole.",
		parser.TypeHash:   "Read it with HSCAN or HMGET, or split it by a hash of the field, and have the application do the same.",
		parser.TypeArray:  "Read it a range at a time, or split it into ranges of indexes.",
		parser.TypeModule: "Read only the parts that are needed, or have the application spread it over several keys.",
	}[g.Worst.Type]
}

const filterAdvice = "Its size was set when it was made. If it is far from full, build a smaller one from the source of its items: it cannot list them."

var moduleAdvice = map[string]string{
	module.JSONType: "Read and write it by path, or have the application keep its heaviest paths in keys of their own.",
	"vectorset":     "A search needs it whole. To shrink it, add its vectors to a new set with quantization, fewer dimensions or a lower M, at some cost in recall.",
	"TSDB-TYPE":     "Read it a range at a time, or aggregated. A shorter RETENTION deletes older samples, so add a compaction rule first if their summary is needed.",
	"MBbloom--":     filterAdvice,
	"MBbloomCF":     filterAdvice,
}

func (j *judge) removalAdvice(k *summary.Key) string {
	const opening = "Only if its data is no longer needed, "
	switch {
	case hasRedis(j.sourceOf(k), 4, 0):
		return opening + "use UNLINK, which deletes it without blocking."
	case k.Type == parser.TypeString:
		return opening + "delete it."
	}
	return opening + "delete its elements in batches; this release has no UNLINK."
}
