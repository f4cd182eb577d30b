package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/collect"
	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/internal/pattern"
	"github.com/rdblens/rdblens/internal/spill"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
)

// A key's family depends on all the other names, so --family and Parquet's
// pattern need a first pass over the dumps, and a copy of those that are pipes.
// So does choosing keys by their use, since only a whole dump shows whether small integers share that figure.
type firstPass struct {
	done       bool
	sortsByUse bool
	inFull     bool                                     // the command needs all the figures of families and warnings, and not just the names
	families   *pattern.Families[aggregate.FamilyStats] // of the first snapshot
	warnings   []string                                 // of shards that the last snapshot has twice, or lacks
	spool      spill.File
	spooled    map[string]input.File
}

// learnFamilies makes the first pass, if a flag needs one and none was made. Each list of
// arguments is the shards of one snapshot, and all snapshots get the same family names.
func (c *call) learnFamilies(snapshots ...[]string) error {
	filter := &c.settings.Filter
	byUse := filter.MinIdle > 0 || c.firstPass.sortsByUse
	if len(filter.Families) == 0 && !byUse || c.firstPass.done {
		return nil
	}
	families, whole, err := c.readFamilies(summary.Filter{}, snapshots, collect.Survey{Shapes: len(filter.Families) > 0, SharedIntegers: byUse, NamesOnly: !byUse})
	if byUse && c.settings.SharedIntegers {
		c.remark("keys that hold an integer under 10,000 are left out: this server lets them share one idle time or LFU counter, so their own is unknown")
	}
	if len(filter.Families) == 0 {
		return err
	}
	names, missing := findFamilies(filter.Families, families)
	// The name may be from a report with the same filters, which learned from fewer keys.
	others := *filter
	if others.Families = nil; err == nil && missing != nil && !others.IsZero() {
		filtered, _, err := c.readFamilies(others, snapshots, collect.Survey{Shapes: true})
		if err != nil {
			return err
		}
		if found, stillMissing := findFamilies(filter.Families, filtered); stillMissing == nil {
			families, names, missing = filtered, found, nil
		}
	}
	if err != nil {
		return err
	}
	if missing != nil && whole {
		return usagef("no family is named %s%s", keyname.Display(missing[0]), c.nearestFamilies(missing[0], families))
	}
	filter.Families, c.settings.Naming, c.firstPass.families = names, families[0].Naming, families[0]
	return nil
}

// learnNaming makes the first pass over the keys that the command will list, unless --family has made one.
func (c *call) learnNaming(args []string) error {
	if err := c.learnFamilies(args); err != nil || len(c.settings.Filter.Families) > 0 {
		return err
	}
	families, _, err := c.readFamilies(c.settings.Filter, [][]string{args}, collect.Survey{Shapes: true, NamesOnly: true})
	if err == nil {
		c.settings.Naming = families[0].Naming
	}
	return err
}

type learnedFamilies = []*pattern.Families[aggregate.FamilyStats]

// extraPass returns a call for reading inputs ahead of the command's own pass. It keeps any damage to itself.
func (c *call) extraPass(filter summary.Filter) *call {
	pass := &call{
		process: c.process, command: c.command, flags: c.flags, settings: c.settings, progress: c.progress,
		threads: c.threads, quiet: true, snapshotOnly: c.snapshotOnly, redact: c.redact,
	}
	pass.settings.Filter, pass.settings.Depth = filter, 0
	return pass
}

// readFamilies also reports whether all inputs were whole dumps. It leaves damage for the second pass to tell.
func (c *call) readFamilies(filter summary.Filter, snapshots [][]string, survey collect.Survey) (_ learnedFamilies, whole bool, _ error) {
	c.firstPass.done, whole = true, true
	first := c.extraPass(filter)
	var how reading
	if !c.firstPass.inFull {
		how.dump = func(stream input.Stream, options analyze.Options) (*analyze.Summary, error) {
			return survey.Summarize(stream, first.settings, options)
		}
	}
	// Whether a saved report can answer is for the second pass to say.
	c.flags.Visit(func(flag *pflag.Flag) { how.answerable = append(how.answerable, flag.Name) })
	var shapes []pattern.Snapshot[aggregate.FamilyStats]
	// Names alone give the report's families only if all goes well.
	byNames := survey.NamesOnly && how.dump != nil
	withSizes := survey
	withSizes.NamesOnly = false
	for _, args := range snapshots {
		files, err := c.findInputs(input.Dump, args)
		if err == nil {
			err = c.spoolPipes(files)
		}
		if err != nil {
			return nil, false, err
		}
		first.progress = c.progress
		table := pattern.NewTable[aggregate.FamilyStats](aggregate.PatternOptions(&c.settings))
		shards := analyze.Merger{AllowDuplicates: true}
		if err := first.eachSummary(files, how, func(sum *analyze.Summary) error {
			if whole = whole && sum.Complete() && sum.Settings.Filter.Families == nil; sum.Settings.Filter.Families == nil && !sum.Redacted {
				table.Absorb(sum.Shapes)
			}
			c.settings.SharedIntegers = c.settings.SharedIntegers || sum.SharedIntegers
			return shards.Add(&analyze.Summary{Settings: first.settings, Sources: sum.Sources, Slots: sum.Slots})
		}); err != nil {
			return nil, false, err
		}
		if all := shards.Summary(); all != nil {
			c.firstPass.warnings = all.ShardWarnings()
		}
		shapes = append(shapes, table.Finish())
		if byNames && (!whole || shapes[len(shapes)-1].Bound > 0) {
			return c.readFamilies(filter, snapshots, withSizes)
		}
	}
	families := pattern.Align(shapes...)
	if _, missing := findFamilies(c.settings.Filter.Families, families); byNames && missing != nil {
		return c.readFamilies(filter, snapshots, withSizes)
	}
	return families, whole, nil
}

func (c *call) spoolPipes(files []input.File) (err error) {
	pass := &c.firstPass
	if pass.spooled == nil {
		pass.spooled = map[string]input.File{}
	}
	for i, file := range files {
		if _, done := pass.spooled[file.Name]; !done && (file.Size < 0 || file.Name == input.Stdin) {
			if files[i], err = file.Spooled(&pass.spool); err != nil {
				return err
			}
			pass.spooled[file.Name] = files[i]
		}
	}
	return nil
}

// afterFirstPass makes the first pass if it is due, and returns the files with each pipe's copy in its place.
func (c *call) afterFirstPass(files []input.File, args []string) ([]input.File, error) {
	if err := c.learnFamilies(args); err != nil {
		return nil, err
	}
	for i, file := range files {
		if spooled, ok := c.firstPass.spooled[file.Name]; ok {
			files[i] = spooled
		}
	}
	return files, nil
}

// findFamilies returns the families that were typed, as they are or as reports show them, and those that do not exist.
func findFamilies(typed []string, families learnedFamilies) (names, missing []string) {
	exists := map[string]bool{}
	for _, snapshot := range families {
		for i := range snapshot.Rows {
			exists[snapshot.Rows[i].Pattern] = true
		}
	}
	for _, name := range typed {
		candidates := keyname.Candidates(name)
		if at := slices.IndexFunc(candidates, func(candidate string) bool { return exists[candidate] }); at >= 0 {
			name = candidates[at]
		} else {
			missing = append(missing, name)
		}
		names = append(names, name)
	}
	return names, missing
}

// nearestFamilies names the families that start most like a name, the largest first.
func (c *call) nearestFamilies(name string, families learnedFamilies) string {
	shared := func(row pattern.Family[aggregate.FamilyStats]) (n int) {
		for n < min(len(name), len(row.Pattern)) && name[n] == row.Pattern[n] {
			n++
		}
		return n
	}
	rows := slices.Clone(families[len(families)-1].Rows)
	slices.SortStableFunc(rows, func(a, b pattern.Family[aggregate.FamilyStats]) int { return cmp.Compare(shared(b), shared(a)) })
	var nearest []string
	for _, row := range lists.Head(rows, 3) {
		if shared(row) > 0 && shared(row) == shared(rows[0]) {
			nearest = append(nearest, wording.Mention(row.Pattern))
		}
	}
	if nearest == nil || c.redact {
		return "; give a name as the report shows it, with the same --pattern flags, or use --match for a glob"
	}
	return "; did you mean " + strings.Join(nearest, " or ") + "? --match takes a glob"
}
