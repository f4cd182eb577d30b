package rules

import (
	"slices"

	"github.com/rdblens/rdblens/analyze/finding"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
)

// The names of the rules.
const (
	BigKey        = "big-key"
	BigString     = "big-string"
	BigElement    = "big-element"
	HotKey        = "hot-key"
	BigAndHot     = "big-and-hot"
	NoTTL         = "no-ttl"
	ExpirySpike   = "expiry-spike"
	Expired       = "expired"
	FarExpiry     = "far-expiry"
	Cold          = "cold"
	StreamBacklog = "stream-backlog"
	Encoding      = "encoding"
	Scripts       = "scripts"
	SlotSkew      = "slot-skew"
	ShardSkew     = "shard-skew"
	DoubleCount   = "double-count"
	MissingSlots  = "missing-slots"
)

// table is the one list that reports, checks, metrics and completion go by.
var table = []*rule{
	&bigKey, &bigString, &bigElement, &hotKey, &bigAndHot, &noTTL, &expirySpike, &expired, &farExpiry, &cold,
	&streamBacklog, &encoding, &scripts, &slotSkew, &shardSkew, &doubleCount, &missingSlots,
}

// Names lists the name of every rule.
var Names = func() (names []string) {
	for _, r := range table {
		names = append(names, r.name)
	}
	return names
}()

// A rule is one thing that can be wrong. A rule about single keys has word, and either
// test, or due and stake. Any other has find.
type rule struct {
	name string
	// usesLimits marks a rule that goes by what the settings call a big key.
	usesLimits bool
	// aboutDumps marks a rule whose subjects are dumps, and not keys or families.
	aboutDumps bool

	// reach, if set, limits the test to the keys that reach a threshold. Without it every key is tested, which slows a report.
	reach func(*Tester) thresholds
	// test flags a key that has the fault.
	test func(*Tester, *summary.Key)
	// due says which deadlines are a fault: those after one time, and by another.
	due func(*Tester) (afterMs, byMs int64)
	// stake returns what a key with such a deadline counts for, which is never negative.
	stake func(*Tester, *summary.Key) int64
	// word fills in the finding on the flagged keys of one family, or leaves it without a message.
	word func(*judge, *finding.Finding, group)

	// find makes the findings from the summary.
	find func(*judge) []finding.Finding

	// grade, if set, gives the severity of the findings that were left without
	// one, or "" for too slight. It is applied to their sum as well as to each.
	grade func(*judge, *finding.Finding) string
	// lacks, if set, says what a summary lacks for the rule to run, or returns "".
	lacks func(*aggregate.Summary) string
}

func (r *rule) testsKeys() bool { return r.test != nil || r.due != nil }

// format1Rules are the rules on single keys that ran for a summary which lists none.
var format1Rules = []string{
	BigKey, BigString, BigElement, HotKey, BigAndHot, Expired, FarExpiry, Cold, StreamBacklog, Encoding,
}

func named(name string) *rule { return table[slices.Index(Names, name)] }

// UsesLimits reports whether a rule goes by what the settings call a big key.
func UsesLimits(name string) bool { return named(name).usesLimits }

// IsAboutDumps reports whether a rule's findings are about whole dumps, and so about no key in particular.
func IsAboutDumps(name string) bool { return named(name).aboutDumps }

// CannotRun says why a rule could not be applied to all of a summary, or
// returns "". Such a rule has not passed, though it has no findings.
func CannotRun(name string, s *aggregate.Summary) string {
	r := named(name)
	if r.testsKeys() && !slices.Contains(s.Tested, name) && !slices.Contains(format1Rules, name) {
		return "a report was saved by a release without this rule"
	}
	if r.lacks == nil || s.Totals.Keys == 0 {
		return ""
	}
	return r.lacks(s)
}

// ruleOf returns the rule behind a flag. Encoding alone flags keys under other names, those of settings.
func ruleOf(flag string) string {
	if slices.Contains(Names, flag) {
		return flag
	}
	return Encoding
}
