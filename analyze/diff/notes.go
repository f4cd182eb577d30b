package diff

import (
	"slices"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
)

// KeyNotes returns those of the Notes that bear on which keys differ.
func (d *Diff) KeyNotes() []string {
	return d.keyNotes(func(s *analyze.Summary) []string { return append(s.ShardWarnings(), s.FolderNotes()...) })
}

func (d *Diff) keyNotes(ofSide func(*analyze.Summary) []string) (notes wording.Notes) {
	c, was, is := d.Compared, len(d.Old.Sources), len(d.New.Sources)
	notes.AddIf(d.Reversed, "OLD was saved %s after NEW. If they are swapped, growth reads as loss.", units.Span(int64(d.Old.SavedAt-d.New.SavedAt)))
	notes.AddIf(!d.Complete, "What a damaged side did not reach may hold anything, so only changes that it cannot explain are listed.")
	someCameOrWent := c == nil || c.Added+c.Removed > 0
	notes.AddIf(was != is && someCameOrWent, "OLD has %s and NEW has %d. The keys of a missing shard would read as new or gone.", units.Of(int64(was), "dump"), is)
	notes.AddIf(d.Filter != "" && someCameOrWent, "A key that began or ceased to pass the filters reads as new or gone.")
	if c != nil {
		notes.AddIf(d.New.SavedAt == 0 && c.Removed > 0, "NEW does not record when it was saved, so keys that expired since OLD count as removed.")
		notes.AddIf(c.NotCompared > 0, "Not compared: %s of modules, saved in two forms that may or may not mean the same.", units.Of(c.NotCompared, "value"))
		notes.AddIf(c.Repeated > 0, "For %s, one side holds the name more than once. Each copy counts, so a spare one reads as added or removed.", units.Of(c.Repeated, "key"))
	}
	for i, s := range []*side{d.before, d.after} {
		for _, doubt := range ofSide(s.Summary) {
			notes = append(notes, [...]string{"OLD: ", "NEW: "}[i]+doubt)
		}
	}
	return notes
}

func (d *Diff) notes() []string {
	notes := append(wording.Notes{}, d.keyNotes((*analyze.Summary).SourceNotes)...)
	notes = append(notes, d.ownerNotes()...)
	switch was, is := d.Old.Sources[0].Model, d.New.Sources[0].Model; {
	case !d.Complete:
	case was.Name == is.Name && was.Revision != is.Revision:
		notes = append(notes, "One side was sized before rdblens corrected its model of "+memory.Title(is.Name)+
			", so a change of some percent may be none. Compare the dumps to be sure.")
	case !slices.Equal(d.before.Models(), d.after.Models()):
		notes = append(notes, "The two sides are sized for different releases or modes, which changes memory by itself. To leave that out, pass "+
			wording.Say("Sizing.Target")+" and "+wording.Say("Sizing.Config")+" with the dumps.")
	}
	notes.AddIf(d.LossUnknown != "" && d.Complete && !d.Reversed && d.Compared == nil, "Keys with a TTL may have been lost unseen, since %s.", d.LossUnknown)
	notes.AddIf(d.Redacted, "Single keys cannot be matched up in redacted reports, and a family that is hidden on one side only reads as new or gone.")
	notes.AddIf(!d.before.families.Exact || !d.after.families.Exact,
		"Names take too many shapes to count each, so small families are folded into %s, which may hold different ones on each side.", summary.OtherRow)
	return notes
}
