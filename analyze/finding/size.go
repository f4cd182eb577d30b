package finding

import (
	"fmt"

	"github.com/rdblens/rdblens/analyze/module"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/units"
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
	name: RuleBigKey, reach: bigKeys,
	test: func(t *Tester, k *summary.Key) {
		if t.settings.IsBig(k) {
			t.flag(k, k.Memory)
		}
	},
	word: func(j *judge, f *Finding, g group) {
		k := &g.Worst
		f.Severity, f.CoveredBy = Warning, g.coveredBy(RuleBigAndHot, RuleBigElement)
		f.Message = g.say(fmt.Sprintf("is a big %s (%s)", k.TypeName(), sizeOf(k)), "are big", "the largest,")
		f.Advice, f.Command = j.shrinkAdvice(g), j.nextStep(k)
		if k.Type != parser.TypeStream {
			f.Advice += " " + j.removalAdvice(k)
		}
	},
}

var bigString = rule{
	name:  RuleBigString,
	reach: func(*Tester) thresholds { return thresholds{elements: bigStringBytes + 1} },
	test: func(t *Tester, k *summary.Key) {
		if k.Type == parser.TypeString && !t.settings.IsBig(k) {
			t.flag(k, k.Memory)
		}
	},
	word: func(j *judge, f *Finding, g group) {
		f.Message = g.say("is a string of "+units.Size(g.Worst.Elements), "are strings over "+units.Size(bigStringBytes), "the largest,")
		f.Severity, f.Advice, f.Command = Notice, j.shrinkAdvice(g), j.command("inspect", &g.Worst)
	},
}

var bigElement = rule{
	name: RuleBigElement, reach: bigKeys,
	test: func(t *Tester, k *summary.Key) {
		if t.settings.IsBig(k) && k.Largest >= bigElementBytes && 2*k.Largest > k.Memory {
			t.flag(k, k.Largest)
		}
	},
	word: func(j *judge, f *Finding, g group) {
		k, noun := &g.Worst, g.Worst.ElementNoun()
		f.Message = g.say(fmt.Sprintf("is big (%s), and one %s alone is %s", sizeOf(k), noun, units.Size(k.Largest)),
			"are mostly one element", "the worst,")
		f.Advice = fmt.Sprintf("Have the application keep that %s in a key of its own: splitting by count would not help.", noun)
		f.Severity, f.Command = Warning, j.command("inspect", k)
	},
}

// shrinkAdvice goes by the type alone, so it holds whatever the keys are for:
// a sorted set may be a schedule or a GEO index, and a string a bitmap.
func (j *judge) shrinkAdvice(g group) string {
	if g.Worst.Type == parser.TypeStream {
		return j.trimAdvice(g)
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
