package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/check"
	"github.com/rdblens/rdblens/analyze/nightly"
	"github.com/rdblens/rdblens/analyze/savings"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/internal/redact"
	"github.com/rdblens/rdblens/internal/rules"
	"github.com/rdblens/rdblens/internal/statedir"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/output"
)

const (
	stateFlag = "state"
	// lockWait lets a run that is all but done finish. Runs behind one that hangs must not pile up in silence.
	lockWait = 10 * time.Second
)

func nightlyCommand() *command {
	return &command{
		name: "nightly", args: "INPUT... --state DIR", minArgs: 1, formats: []string{"text", "json"},
		summary: "the whole cron job: limits, loss, growth, metrics and one page",
		details: "Holds a backup against check's limits and against earlier nights, and is silent while all is well.\n" +
			"It keeps reports in DIR/reports, metrics in DIR/rdblens.prom, and a page to forward in DIR/index.html.\n" +
			"The exit status is 0 if all is well, 1 for an alarm, and 3 for damage.",
		examples: []string{
			"rdblens nightly /backups/redis --state /var/lib/rdblens --maxmemory 8gb",
			"aws s3 cp s3://backups/redis.tar.gz - | rdblens nightly - --state state --owners owners.txt",
		},
		setup: func(c *call) func() error {
			options := nightly.DefaultOptions()
			c.flags.StringVar(&c.statePath, stateFlag, "", "keep the history, reports, metrics and page in `DIR`")
			c.flags.Var(sizeValue(&options.MaxMemory), "maxmemory", "the limit of each shard; by default that of --config")
			fullWithin := ageValue(&options.FullWithin)
			fullWithin.initial = "14d"
			c.flags.Var(fullWithin, nightly.AlarmFull, "raise an alarm if memory runs out so soon; 0 for never")
			c.flags.BoolVar(&options.AcceptLoss, "accept-loss", false, "take the losses that an earlier run reported as meant")
			c.flags.StringArrayVar(&options.IgnoreLoss, "ignore-loss", nil, "raise no alarm if the families, prefixes or owners that match this `GLOB` lose keys; repeatable")
			c.addLimitFlags(&options.Limits)
			c.flags.Lookup(check.LimitMaxGrowth).Usage = "the most that memory may exceed the last week's peak; by default about 25"
			c.flags.Lookup(check.LimitMaxShrink).Usage = "count it as a loss if all memory shrinks by more than this"
			c.addSummaryFlags()
			c.addLabelFlag()
			c.top = aggregate.MinKept
			return func() error { return c.nightly(options) }
		},
	}
}

func (c *call) nightly(options nightly.Options) error {
	if c.statePath == "" {
		return usagef("nightly needs --state DIR, a folder of its own for the history, metrics and page")
	}
	c.stateOpened = true
	dir, err := statedir.Open(c.statePath, lockWait)
	if err != nil {
		return err
	}
	defer dir.Close()
	options.Filter, options.SuddenGrowth, options.Now = c.settings.Filter, !c.flags.Changed(check.LimitMaxGrowth), clock()
	var remark string
	earlier := inBackground(func() (history *nightly.History, err error) {
		history, remark, err = readHistory(dir, options, c.redact)
		return history, err
	})
	if err := c.withdrawResults(dir); err != nil {
		return err
	}
	report, verdict, plan, err := c.readNight(&options)
	if err != nil {
		return err
	}
	saved := render("json", report, output.Style{})
	history, err := earlier()
	if err != nil {
		return err
	}
	night, err := history.Add(report, verdict, options)
	if err == nil {
		night.Savings, err = plan()
	}
	if err != nil {
		return err
	}
	night.Page, night.Hints = dir.Path(statedir.Page), nightHints(night)
	if c.stopProgress(); remark != "" {
		c.say("%s", remark)
	}
	if err := c.saveNight(dir, history, night, saved); err != nil || night.OK || !night.Complete {
		return err
	}
	return c.answerNo("the backup raised an alarm")
}

// inBackground starts a job, and returns the function that waits for its result.
func inBackground[T any](job func() (T, error)) func() (T, error) {
	result := sync.OnceValues(job)
	go result() //nolint:errcheck // The caller gets it.
	return result
}

// render starts to write a result into memory.
func render[Result any](format string, result Result, style output.Style) func() ([]byte, error) {
	return inBackground(func() ([]byte, error) {
		var content bytes.Buffer
		err := output.Write(&content, format, result, style)
		return content.Bytes(), err
	})
}

// withdrawResults replaces the last run's page and metrics with notices of failure. It comes first,
// so that however this run ends, they cannot pass for its own.
func (c *call) withdrawResults(dir *statedir.Dir) error {
	err := errors.Join(
		dir.Withdraw(statedir.Metrics, c.writeFailureMetrics),
		dir.Withdraw(statedir.Page, func(w io.Writer) error { return output.Write(w, "html", &nightly.Night{}, output.Style{}) }))
	if errors.Is(err, statedir.ErrForeign) {
		return usagef("%w; move it, or give --state a folder of its own", err)
	}
	return nil // a disk that is full must not hide tonight's alarms, and saveNight will tell of it
}

// withdrawNight calls withdrawResults for a run that failed before it opened the state folder.
func (c *call) withdrawNight() {
	if c.flags.Lookup(stateFlag) == nil || c.stateOpened {
		return
	}
	c = c.reparsed()
	if c.statePath != "" && statedir.Exists(c.statePath) {
		if dir, err := statedir.Open(c.statePath, time.Millisecond); err == nil {
			_ = c.withdrawResults(dir) // the run has failed already, and says why
			dir.Close()
		}
	}
}

// readNight makes the one pass over the backup. plan waits for the savings, which are nil if saved reports stand in for dumps.
func (c *call) readNight(options *nightly.Options) (report *analyze.Report, verdict *check.Check, plan func() (*savings.Plan, error), err error) {
	const breachesFollowed = 1000 // of each limit
	checker, err := c.newChecker(options.CheckLimits(), breachesFollowed)
	if err != nil {
		return nil, nil, nil, err
	}
	checker.ForReport = true
	planner := savings.NewPlanner()
	var oneDump sync.Mutex // which keeps every core busy, and leaves the memory to the sample
	sum, err := c.summarize(c.args, reading{
		realNames: true, answerable: []string{check.LimitMaxKeyMemory, check.LimitMaxElements},
		dump: func(stream input.Stream, how analyze.Options) (*analyze.Summary, error) {
			oneDump.Lock()
			defer oneDump.Unlock()
			return checker.Summarize(stream, how, planner.Collector(how.Name))
		},
		admit: func(stream input.Stream, saved *analyze.Summary) error {
			failIfInFolder(stream, saved)
			return checker.Admit(saved)
		},
	})
	if err != nil && c.status(err) == exitFailed { // no input was found, which the page must say too
		name, cause := splitInputError(err, c.args[0])
		c.damaged(name, cause)
		sum, err = analyze.Unreadable(name, cause, c.settings), nil
	}
	if err != nil {
		return nil, nil, nil, err
	}
	plan = inBackground(func() (*savings.Plan, error) {
		if !sum.Complete() || sum.Redacted {
			return nil, nil //nolint:nilnil // There is nothing to price.
		}
		priced, err := planner.Plan(sum, savings.Options{Redact: c.redact})
		if errors.Is(err, savings.ErrNotSampled) {
			err = nil
		}
		return priced, err
	})
	if c.redact { // the checker is about to change the names in sum
		_, _ = plan()
	}
	if verdict, err = checker.Judge(sum, nil, options.Now); err == nil {
		report, err = analyze.NewReport(sum, aggregate.MinKept)
	}
	if err != nil {
		return nil, nil, nil, usage(err)
	}
	return report, verdict, plan, nil
}

// nightHints name the flags that end alarms.
func nightHints(night *nightly.Night) (hints []string) {
	if at := night.LastGood(); at != 0 {
		hints = append(hints, "Keep the backup of "+units.Time(int64(at))+", which is from before the loss.",
			"A loss is reported every night until the data is back. If it was meant, run this once with --accept-loss.")
	}
	counts := night.Counts()
	if counts[nightly.AlarmFull] > 0 && night.IsFull() {
		hints = append(hints, "For a cache that is meant to be full, pass --full-within 0.")
	}
	if counts[nightly.AlarmStaleShard] > 0 && counts[rules.DoubleCount] > 0 {
		return append(hints, "If the folder keeps older nights too, name only the newest.")
	}
	return append(hints, limitHints(night.Check)...)
}

// saveNight tells of the alarms first, since a full disk must not hide them. The metrics come last, and so vouch for the rest.
func (c *call) saveNight(dir *statedir.Dir, history *nightly.History, night *nightly.Night, report func() ([]byte, error)) error {
	page, metrics := render("html", night, c.style()), render(metricsFormat, night, c.style())
	told := write(c, night, c.style())
	var needless []string
	var saved error
	if night.Complete {
		needless, saved = saveReport(dir, night, report)
	}
	if err := errors.Join(saved, dir.Write(statedir.History, history.Write)); err != nil {
		return errors.Join(told, err)
	}
	for _, name := range needless {
		told = errors.Join(told, dir.RemoveReport(name))
	}
	save := func(name string, rendered func() ([]byte, error)) error {
		content, err := rendered()
		if err != nil {
			return err
		}
		return dir.WriteBytes(name, content)
	}
	if err := save(statedir.Page, page); err != nil {
		return errors.Join(told, err)
	}
	return errors.Join(told, save(statedir.Metrics, metrics))
}

// saveReport returns the reports that are no longer needed.
func saveReport(dir *statedir.Dir, night *nightly.Night, report func() ([]byte, error)) (needless []string, _ error) {
	content, err := report()
	if err != nil {
		return nil, err
	}
	name, err := dir.SaveReport(night.Time(), content)
	if err != nil {
		return nil, err
	}
	needless = night.NameReport(name)
	_, old := statedir.Thin(dir.SavedReports(), func(report statedir.Report) time.Time { return report.At })
	for _, report := range old {
		if report.Name != name {
			needless = append(needless, report.Name)
		}
	}
	return needless, nil
}

// readHistory reads the folder's history. If there is none that is whole, it makes one of the last reports there.
func readHistory(dir *statedir.Dir, options nightly.Options, redacted bool) (history *nightly.History, remark string, _ error) {
	const mostReplayed = 45
	saved, err := os.ReadFile(dir.Path(statedir.History))
	if err == nil {
		if history, err = nightly.ReadHistory(saved); err == nil {
			return history, "", nil
		}
		remark = fmt.Sprintf("%s could not be read (%v), so it was made again from the saved reports", keyname.Display(dir.Path(statedir.History)), err)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, "", err
	}
	history = &nightly.History{}
	paths := dir.JSONFiles()
	for _, path := range paths[max(len(paths)-mostReplayed, 0):] {
		if sum := readWholeReport(path); sum != nil {
			if options.Filter = sum.Settings.Filter; redacted {
				redact.Summary(sum)
			}
			if err := history.Replay(sum, options); err != nil {
				return nil, "", err
			}
		}
	}
	return history, remark, nil
}

// readWholeReport returns nil for any other file, since the folder may hold those too.
func readWholeReport(path string) *analyze.Summary {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	if sum, err := analyze.ReadSaved(file); err == nil && sum.Complete() && sum.SavedAt() != 0 {
		return sum
	}
	return nil
}
