package cli

import (
	"errors"
	"fmt"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/export"
	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/internal/missing"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
)

// prepareMissing is export.Prepare for the keys that a later snapshot has lost.
func (c *call) prepareMissing(files []input.File, options export.Options) (*export.Plan, error) {
	lost := missing.NewSet()
	defer lost.Close()
	if err := c.findMissing(lost, files); err != nil {
		return nil, err
	}
	options.Select = lost.Has
	plan, err := export.Prepare(files, options)
	if err == nil && lost.Err() != nil {
		plan.Close()
		return nil, lost.Err()
	}
	return plan, err
}

// findMissing fills the set with the keys of the files that the later snapshot has lost. Pipes among the files are replaced by copies.
func (c *call) findMissing(lost *missing.Set, files []input.File) error {
	laterFiles, err := c.findInputs(input.Dump, c.otherSnapshot)
	if err == nil {
		err = c.spoolPipes(files)
	}
	if err != nil {
		return err
	}
	c.startProgress(files)
	// A key that is still there is not lost, whether or not it still passes the filters.
	later, err := c.readNames(lost, true, laterFiles, summary.Filter{})
	if err != nil {
		return err
	}
	for _, source := range later.Sources {
		if source.Error != "" {
			return fmt.Errorf("%s: %s\nno key was written, since what this dump lacks cannot be told", keyname.Display(source.Name), source.Error)
		}
	}
	older, err := c.readNames(lost, false, files, c.settings.Filter)
	if err != nil {
		return err
	}
	for _, doubt := range append(later.ShardWarnings(), later.FolderNotes()...) {
		c.warn("--missing-from: %s", doubt)
	}
	if was, is := len(older.Sources), len(later.Sources); is < was {
		c.warn("--missing-from: %s against %d, so all keys of a shard that is left out count as missing", units.Of(int64(is), "dump"), was)
	}
	if was, is := older.SavedAt(), later.SavedAt(); is == 0 {
		c.warn("--missing-from: the dump does not record when it was saved, so keys that expired since count as missing")
	} else if was > is {
		c.warn("--missing-from: that snapshot is the older, by %s; are the two swapped?", units.Span(int64(was-is)))
	}
	if err = lost.Find(older, later); errors.Is(err, missing.ErrNoKeys) {
		return usage(err)
	}
	return err
}

// readNames shows the dumps of one side to the set. It leaves their damage for the caller to tell.
func (c *call) readNames(lost *missing.Set, newer bool, files []input.File, filter summary.Filter) (*analyze.Summary, error) {
	pass := c.extraPass(filter)
	merger := analyze.Merger{AllowDuplicates: true}
	err := pass.eachSummary(files, reading{
		dump: func(stream input.Stream, options analyze.Options) (*analyze.Summary, error) {
			return lost.Summarize(newer, stream, pass.settings, options)
		},
		admit: func(input.Stream, *analyze.Summary) error {
			return errors.New("a saved report does not list its keys; give the dump")
		},
	}, merger.Add)
	return merger.Summary(), err
}
