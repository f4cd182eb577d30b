package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/inspect"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/filters"
	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/output"
)

func inspectCommand() *command {
	return &command{
		name: "inspect", args: "DUMP [KEY]", minArgs: 1, maxArgs: 2, formats: output.FormatsOf[*inspect.Result](),
		summary: "inside one key, or one family",
		details: "Shows one key's largest elements, their sizes, field names and TTLs, scores, stream groups,\n" +
			"and what compression would save. KEY is a name, or a name in the escaped form that rdblens prints.\n" +
			"With --family and no KEY, describes that family: formats, sizes, TTLs, idle times, hash fields and largest keys.",
		examples: []string{
			"rdblens inspect dump.rdb leaderboard:global",
			"rdblens inspect dump.rdb config:flags --db 2 --values",
			"rdblens inspect dump.rdb --family 'session:*'",
			`rdblens inspect dump.rdb '"odd\x00name"' -f json`,
		},
		setup: func(c *call) func() error {
			values := c.flags.Bool("values", false, "show the start of values and members")
			c.addTopFlag()
			c.addFilterFlags()
			c.addSizingFlags()
			return func() error {
				if len(c.args) == 1 {
					return c.inspectFamily(*values)
				}
				return c.inspect(*values)
			}
		},
	}
}

func (c *call) inspect(values bool) error {
	files, err := c.findInputs(input.Dump, c.args[:1])
	if err != nil {
		return err
	}
	filter := filters.Describe(&c.settings.Filter)
	search := inspect.NewSearch(keyname.Candidates(c.args[1]), inspect.Options{DBs: c.settings.Filter.DBs, Top: c.top, Values: values})
	c.settings.Filter.DBs = nil // the search looks in the others too, to say if the key is there
	sources, err := c.eachDump(files, func(d dump) error { return search.Scan((*analyze.Scanner)(d.Handle()), d.name) })
	if err != nil {
		return err
	}
	result := search.Result(sources)
	if result.Key == nil {
		if c.format != "text" {
			err = write(c, result, c.style())
		}
		return cmp.Or(err, missingKey(result, filter))
	}
	if result.OtherCount > 0 && !c.showsNotes() {
		c.say("this is the key in db %d of %s; %s by that name not shown", result.Key.DB,
			keyname.Display(result.Key.Details().Source), units.Of(result.OtherCount, "other"))
	}
	return write(c, result, c.style())
}

func (c *call) inspectFamily(values bool) error {
	if len(c.settings.Filter.Families) == 0 {
		return usagef("usage: rdblens inspect DUMP KEY, or rdblens inspect DUMP --family NAME%s", c.dashHint(c.args))
	} else if values {
		return usagef("--values is for one key, not for a family")
	}
	c.firstPass.inFull = true
	if _, err := c.findInputs(input.Dump, c.args); err != nil { // learns the families
		return err
	}
	search := inspect.NewFamilySearch(c.settings)
	sum, err := c.summarize(c.args, reading{streaming: true, dump: func(stream input.Stream, options summary.Options) (*aggregate.Summary, error) {
		return search.Summarize(stream, options)
	}})
	if err != nil {
		return err
	}
	family := search.Result(sum, c.firstPass.families, c.top)
	if family.Totals.Keys > 0 || c.format != "text" {
		err = write(c, family, c.style())
	}
	if family.Totals.Keys == 0 && family.Complete {
		return cmp.Or(err, negativef("no key passes %s", family.Filter))
	}
	return err
}

func missingKey(result *inspect.Result, filter string) error {
	var message strings.Builder
	if fmt.Fprintf(&message, "no key %s", wording.Mention(result.Wanted)); filter != "" {
		message.WriteString(" passing " + filter)
	}
	if !result.Complete {
		message.WriteString(" in what could be read")
	}
	for _, near := range result.Near {
		fmt.Fprintf(&message, "\n  there is %s (%s, db %d)", wording.Mention(near.Key), near.Type, near.DB)
	}
	if strings.Contains(string(result.Wanted), "*") {
		message.WriteString("\nKEY is one name; --family describes a family, and rdblens keys --match lists what a glob matches")
	}
	return negativef("%s", &message)
}
