package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/check"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/internal/rules"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/output"
)

// clock is read for --max-age, and for an export that is about to be loaded.
var clock = time.Now

// hints say how to lift the limits that a sound backup may breach.
var hints = map[string]string{
	rules.MissingSlots:   "To check a part of a cluster on purpose, pass --allow-missing-slots.",
	rules.DoubleCount:    "If the dumps are meant to be alike, pass --allow-duplicates.",
	check.LimitMaxSpread: "If the dumps are saved so far apart on purpose, raise --max-spread.",
}

func checkCommand() *command {
	return &command{
		name: "check", args: "INPUT...", minArgs: 1, formats: output.FormatsOf[*check.Check](),
		summary: "exit 1 if a limit is breached",
		details: "Holds a backup against limits, and prints a few lines fit for an alert. 0 turns a limit off.\n" +
			"The exit status is 0 if all is well, 1 for a breach, and 3 for damage, with or without a breach.",
		examples: []string{
			"rdblens check dump.rdb",
			"rdblens check backups/ --expect-sources 3 --max-key-memory 10mb --allow 'leaderboard:*'",
			"rdblens check tonight.json --baseline yesterday.json --max-growth 20 --max-shrink 10 --fail-on no-ttl",
		},
		setup: func(c *call) func() error {
			limits := check.DefaultLimits()
			limits.MaxSpread = aggregate.LongestBackup
			c.addLimitFlags(&limits)
			c.flags.Var(ageValue(&limits.MaxSpread), check.LimitMaxSpread, "the longest that any dump may have been saved before the newest")
			c.flags.Var(listValue("INPUT", &c.otherSnapshot), "baseline", "an earlier dump or report to compare with; repeatable for its shards")
			c.addTopFlag()
			c.flags.Lookup("top").Usage = "breaches to list of each limit; by default 5 in text and 100 in JSON"
			c.addSummaryFlags()
			c.hideFlags("separator", "depth")
			return func() error { return c.check(limits) }
		},
	}
}

func (c *call) addLimitFlags(l *check.Limits) {
	c.flags.Var(countValue(&l.MinKeys, 0), check.LimitMinKeys, "the fewest keys that a restore may give; unless 0, each dump must give some")
	c.flags.Var(ageValue(&l.MaxAge), check.LimitMaxAge, "the oldest that any dump may be, such as 90m, 36h or 2d")
	c.flags.BoolVar(&l.AllowUnverified, check.LimitUnverified, false, "pass a dump with no checksum")
	c.flags.BoolVar(&l.AllowMissingSlots, "allow-missing-slots", false, "pass dumps that cover only a part of their cluster")
	c.flags.Var(sizeValue(&l.MaxString), check.LimitMaxString, "the longest that a string may be")
	c.flags.Var(sizeValue(&l.MaxTotalMemory), check.LimitMaxTotalMemory, "the most memory that all keys may take")
	c.flags.Var(budgetValue(&l.OwnerBudgets), check.LimitMaxOwnerMemory, "the most memory that an owner may take, or with no OWNER each other one; repeatable")
	c.flags.Var(countValue(&l.ExpectSources, 0), check.LimitExpectSources, "there must be exactly N dumps")
	c.flags.Var(percentValue(&l.MaxGrowth), check.LimitMaxGrowth, "the most that memory may have grown since the baseline")
	c.flags.Var(percentValue(&l.MaxShrink), check.LimitMaxShrink, "the most that memory may have shrunk since the baseline")
	c.flags.Var(commaValue("RULE", func(rule string) error {
		l.FailOn = append(l.FailOn, strings.ToLower(rule))
		return nil
	}), check.LimitFailOn, "a finding of this rule is a breach, as in big-key or no-ttl:warning; repeatable")
	c.flags.Var(listValue("GLOB", &l.Allow), "allow", "exempt these keys from limits on single keys and from --fail-on; repeatable")
}

func (c *call) newChecker(limits check.Limits, top int) (*check.Checker, error) {
	if err := c.learnFamilies(c.args); err != nil { // the checker keeps the settings as they are now
		return nil, err
	}
	limits.AllowDuplicates, limits.SnapshotOnly = c.allowDuplicates, c.snapshotOnly
	checker, err := check.NewChecker(c.settings, limits, top)
	if err != nil {
		return nil, usage(err)
	}
	checker.Redact = c.redact
	return checker, nil
}

// failIfInFolder keeps a saved report from passing for the backup that it lies beside.
func failIfInFolder(stream input.Stream, saved *analyze.Summary) {
	if stream.InFolder {
		saved.Fail(fmt.Errorf("no dump was found, only its saved report; to check that, name %s", keyname.Display(stream.Name)))
	}
}

// failIfLeftBehind fails a report whose dump is gone from beside it, as a glob such as backups/* may
// find. A report of the last hours passes, since a script may well delete its copy of the dump.
func failIfLeftBehind(stream input.Stream, saved *analyze.Summary) {
	const sameNight = 12 * time.Hour
	folder, report := filepath.Split(stream.Name)
	here, err := os.Stat(folder + ".")
	if err != nil || stream.Name == input.Stdin {
		return
	}
	files, _ := os.ReadDir(folder + ".") // one that cannot be listed shows nothing to be gone
	for _, source := range saved.Sources {
		// A bare name may be from any machine.
		dir, name := filepath.Split(source.Name)
		if there, err := os.Stat(dir); err != nil || !os.SameFile(here, there) || clock().Sub(time.Unix(int64(source.SavedAt), 0)) < sameNight {
			continue
		}
		name, _, _ = strings.Cut(name, ":") // of an archive
		isDump := func(file os.DirEntry) bool { return strings.HasPrefix(file.Name(), name) && file.Name() != report }
		if len(files) > 0 && !slices.ContainsFunc(files, isDump) {
			saved.Fail(fmt.Errorf("%s is gone, and only its saved report is left; to check that, pass --max-age 0, or keep reports in another folder",
				keyname.Display(source.Name)))
			return
		}
	}
}

func limitHints(result *check.Check) (found []string) {
	for _, limit := range result.Limits {
		if hint := hints[limit.Limit]; hint != "" && limit.Breaches > 0 {
			found = append(found, hint)
		}
	}
	return found
}

func (c *call) check(limits check.Limits) error {
	baselineArgs, rule := c.otherSnapshot, limits.NeedsBaseline()
	compares := rule != "" || c.flags.Changed(check.LimitMaxGrowth) || c.flags.Changed(check.LimitMaxShrink)
	switch {
	case len(baselineArgs) == 0 && (limits.MaxGrowth > 0 || limits.MaxShrink > 0):
		return usagef("--max-growth and --max-shrink need a --baseline")
	case len(baselineArgs) == 0 && rule != "":
		return usagef("--fail-on %s needs a --baseline", rule)
	case len(baselineArgs) > 0 && !compares:
		return usagef("--baseline needs --max-growth, --max-shrink, --fail-on lost-keys or --fail-on losing-ttl")
	}
	if err := c.learnFamilies(slices.DeleteFunc([][]string{baselineArgs, c.args}, func(args []string) bool { return len(args) == 0 })...); err != nil {
		return err
	}
	c.settings.Depth = 0 // no limit is about prefixes
	checker, err := c.newChecker(limits, c.top)
	if err != nil {
		return err
	}
	var baseline *analyze.Summary
	if len(baselineArgs) > 0 {
		dump := func(stream input.Stream, options analyze.Options) (*analyze.Summary, error) {
			return checker.SummarizeBaseline(stream, options)
		}
		if baseline, err = c.summarize(baselineArgs, reading{dump: dump, answerable: shapingFlags, realNames: true}); err != nil {
			return err
		}
	}
	sum, err := c.summarize(c.args, reading{
		dump: func(stream input.Stream, options analyze.Options) (*analyze.Summary, error) {
			return checker.Summarize(stream, options)
		},
		answerable: []string{"separator", "depth", check.LimitMaxKeyMemory, check.LimitMaxElements},
		admit: func(stream input.Stream, saved *analyze.Summary) error {
			if failIfInFolder(stream, saved); limits.MaxAge > 0 && saved.Complete() {
				failIfLeftBehind(stream, saved)
			}
			return checker.Admit(saved)
		},
		realNames: true,
	})
	if err != nil {
		return err
	}
	result, err := checker.Judge(sum, baseline, clock())
	if err != nil {
		return usage(err)
	}
	result.Notes = append(result.Notes, limitHints(result)...)
	if err := write(c, result, c.style()); err != nil || result.BreachCount == 0 || !result.Complete {
		return err
	}
	return c.answerNo(units.Of(result.BreachCount, "breach"))
}
