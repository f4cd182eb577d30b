package traffic

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/internal/shortlist"
	"github.com/rdblens/rdblens/keyname"
)

// Result ranks what has been counted. The caller lists the dumps, if any, so
// as to include those that it could not open.
func (c *Counter) Result(dumps analyze.Scanned) *Result {
	r := &Result{
		Name: keyname.UTF8(c.options.Name), Complete: c.failure == nil && dumps.Complete(), Lines: c.lines, Hits: c.hits, Rate: c.rate(c.lines.Commands, &c.peak),
		Captures: c.clock.captures, Seconds: float64(c.micros) / 1e6,
		From: analyze.Time(c.clock.whole.from / 1e6), To: analyze.Time(c.clock.whole.to / 1e6),
		Commands: c.rankCommands(), Clients: c.rankClients(), Families: c.rankFamilies(),
		Sources: dumps, WholeValues: []WholeValue{},
	}
	r.Bounds = Bounds{
		KeyHits: c.keys.Bound(), FamilyHits: c.families.table.Bound(), ClientCalls: c.hosts.Bound(),
		UnknownCalls: c.unknown.Bound(), ConnectionCalls: c.connections.Bound(),
		WholeValueCalls: min(c.wholeDropped, c.keys.Bound()),
	}
	if c.failure != nil {
		r.Error = keyname.UTF8(c.failure.Error())
	}
	if c.log != nil {
		r.Log, r.Events = c.log.result()
	}
	var hot []Key
	r.Keys, hot, r.HotKeys = c.rankKeys()
	if j := c.join; j != nil {
		r.WholeValues = j.touched.Sorted()
		for _, keys := range [][]Key{r.Keys, hot} {
			for i := range keys {
				keys[i].Size = j.sizes[keys[i].id()]
				keys[i].Absent = keys[i].Size == nil && dumps.Complete()
			}
		}
	}
	r.Findings = hotKeyFindings(hot, c.options.MaxRate)
	r.Notes = r.notes(c.options.DumpFilter)
	return r
}

// perSecond returns 0 for a capture of under a second, which may be a burst in a long silence. It also
// does for a log with more commands before its first timestamp than the second of its rewrite can account for.
func (c *Counter) perSecond(count int64) float64 {
	if c.micros < 1e6 || c.log != nil && c.log.Untimed > int64(c.peak.peak) {
		return 0
	}
	exact := 1e6 * float64(count) / float64(c.micros)
	return cmp.Or(math.Round(100*exact)/100, exact)
}

// rate lets the mean stand for the peak where it is higher, as over the joined captures of several shards.
func (c *Counter) rate(count int64, peak *peakMeter) Rate {
	mean := c.perSecond(count)
	return Rate{PerSecond: mean, Peak: max(mean, float64(peak.peak))}
}

func (c *Counter) usage(hits, missed int64, u *usage) Usage {
	return Usage{hits, missed, c.rate(hits, &u.peak), u.reads, math.Round(1e4*float64(u.reads)/float64(hits)) / 1e4}
}

// rankKeys returns the keys with the most hits, and those with the highest peak among the hot ones.
func (c *Counter) rankKeys() (listed, hot []Key, hotCount int64) {
	byHits := shortlist.New(c.options.Top, func(a, b Key) int {
		return cmp.Or(cmp.Compare(b.Hits, a.Hits), a.compare(b.KeyName))
	})
	byPeak := shortlist.New(max(c.options.Top, 1), func(a, b Key) int {
		return cmp.Or(cmp.Compare(b.Peak, a.Peak), a.compare(b.KeyName))
	})
	for id, row := range c.keys.All() {
		if c.options.DumpFilter != "" && (c.join == nil || c.join.sizes[string(id)] == nil) {
			continue
		}
		key := Key{
			KeyName: newKeyName(int(binary.BigEndian.Uint32(id)), keyname.Text(id[dbBytes:])),
			Usage:   c.usage(row.Weight, row.Missed, &row.Value.usage),
		}
		byHits.Add(key)
		if limit := c.options.MaxRate; limit > 0 && key.Peak > limit {
			byPeak.Add(key)
			hotCount++
		}
	}
	return byHits.Sorted(), byPeak.Sorted(), hotCount
}

func (c *Counter) rankFamilies() []Family {
	families := shortlist.New(c.options.Top, func(a, b Family) int {
		return cmp.Or(cmp.Compare(b.Hits, a.Hits), cmp.Compare(a.Pattern, b.Pattern))
	})
	c.families.finish()
	for name, row := range c.families.table.All() {
		families.Add(Family{keyname.Text(name), c.usage(row.Weight, row.Missed, &row.Value)})
	}
	return families.Sorted()
}

func (c *Counter) rankCommands() []Command {
	commands := []Command{}
	for id, calls := range c.calls {
		if calls > 0 {
			commands = append(commands, Command{keyname.Text(knownCommands().all[id].name), calls, c.perSecond(calls), false})
		}
	}
	for name, row := range c.unknown.All() {
		commands = append(commands, Command{keyname.Text(name), row.Weight, c.perSecond(row.Weight), true})
	}
	slices.SortStableFunc(commands, func(a, b Command) int {
		return cmp.Or(cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.Command, b.Command))
	})
	return commands
}

func (c *Counter) rankClients() []Client {
	connections := map[string]int64{}
	for client := range c.connections.All() {
		if host := hostOf(client); len(host) < len(client) {
			connections[string(host)]++
		}
	}
	clients := shortlist.New(c.options.Top, func(a, b Client) int {
		return cmp.Or(cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.Client, b.Client))
	})
	for host, row := range c.hosts.All() {
		clients.Add(Client{keyname.Text(host), connections[string(host)], row.Weight, c.perSecond(row.Weight)})
	}
	return clients.Sorted()
}
