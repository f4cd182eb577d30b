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
func (t *Tally) Result(dumps analyze.Scanned) *Result {
	r := &Result{
		Name: keyname.UTF8(t.options.Name), Complete: t.failure == nil && dumps.Complete(), Lines: t.lines, Hits: t.hits, Rate: t.rate(t.lines.Commands, &t.peak),
		Captures: t.clock.captures, Seconds: float64(t.micros) / 1e6,
		From: analyze.Time(t.clock.whole.from / 1e6), To: analyze.Time(t.clock.whole.to / 1e6),
		Commands: t.rankCommands(), Clients: t.rankClients(), Families: t.rankFamilies(),
		Sources: dumps, WholeValues: []WholeValue{},
	}
	r.Bounds = Bounds{
		KeyHits: t.keys.Bound(), FamilyHits: t.families.table.Bound(), ClientCalls: t.hosts.Bound(),
		UnknownCalls: t.unknown.Bound(), ConnectionCalls: t.connections.Bound(),
		WholeValueCalls: min(t.wholeDropped, t.keys.Bound()),
	}
	if t.failure != nil {
		r.Error = keyname.UTF8(t.failure.Error())
	}
	var hot []Key
	r.Keys, hot, r.HotKeys = t.rankKeys()
	if j := t.join; j != nil {
		r.WholeValues = j.touched.Sorted()
		for _, keys := range [][]Key{r.Keys, hot} {
			for i := range keys {
				keys[i].Size = j.sizes[keys[i].id()]
				keys[i].Absent = keys[i].Size == nil && dumps.Complete()
			}
		}
	}
	r.Findings = hotKeyFindings(hot, t.options.MaxRate)
	r.Notes = r.notes(t.options.DumpFilter)
	return r
}

// perSecond takes a capture of a single instant to last a second.
func (t *Tally) perSecond(count int64) float64 {
	return math.Round(1e8*float64(count)/float64(cmp.Or(t.micros, 1e6))) / 100
}

// rate lets the mean stand for the peak in a capture of under a second.
func (t *Tally) rate(count int64, peak *peakMeter) Rate {
	mean := t.perSecond(count)
	return Rate{PerSecond: mean, Peak: max(mean, float64(peak.peak))}
}

func (t *Tally) usage(hits, missed int64, u *usage) Usage {
	return Usage{hits, missed, t.rate(hits, &u.peak), u.reads, math.Round(1e4*float64(u.reads)/float64(hits)) / 1e4}
}

// fewestHotHits keeps a handful of hits in a very short capture from passing for a rate.
const fewestHotHits = 100

// rankKeys returns the keys with the most hits, and those with the highest peak among the hot ones.
func (t *Tally) rankKeys() (listed, hot []Key, hotCount int64) {
	byHits := shortlist.New(t.options.Top, func(a, b Key) int {
		return cmp.Or(cmp.Compare(b.Hits, a.Hits), a.compare(b.KeyName))
	})
	byPeak := shortlist.New(max(t.options.Top, 1), func(a, b Key) int {
		return cmp.Or(cmp.Compare(b.Peak, a.Peak), a.compare(b.KeyName))
	})
	for id, row := range t.keys.All() {
		if t.options.DumpFilter != "" && (t.join == nil || t.join.sizes[string(id)] == nil) {
			continue
		}
		key := Key{
			KeyName: newKeyName(int(binary.BigEndian.Uint32(id)), keyname.Text(id[dbBytes:])),
			Usage:   t.usage(row.Weight, row.Missed, &row.Value.usage),
		}
		byHits.Add(key)
		if limit := t.options.MaxRate; limit > 0 && key.Peak > limit && float64(key.Hits) > min(limit, fewestHotHits) {
			byPeak.Add(key)
			hotCount++
		}
	}
	return byHits.Sorted(), byPeak.Sorted(), hotCount
}

func (t *Tally) rankFamilies() []Family {
	families := shortlist.New(t.options.Top, func(a, b Family) int {
		return cmp.Or(cmp.Compare(b.Hits, a.Hits), cmp.Compare(a.Pattern, b.Pattern))
	})
	t.families.settle()
	for name, row := range t.families.table.All() {
		families.Add(Family{keyname.Text(name), t.usage(row.Weight, row.Missed, &row.Value)})
	}
	return families.Sorted()
}

func (t *Tally) rankCommands() []Command {
	commands := []Command{}
	for id, calls := range t.calls {
		if calls > 0 {
			commands = append(commands, Command{keyname.Text(knownCommands().all[id].name), calls, t.perSecond(calls), false})
		}
	}
	for name, row := range t.unknown.All() {
		commands = append(commands, Command{keyname.Text(name), row.Weight, t.perSecond(row.Weight), true})
	}
	slices.SortStableFunc(commands, func(a, b Command) int {
		return cmp.Or(cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.Command, b.Command))
	})
	return commands
}

func (t *Tally) rankClients() []Client {
	connections := map[string]int64{}
	for client := range t.connections.All() {
		if host := hostOf(client); len(host) < len(client) {
			connections[string(host)]++
		}
	}
	clients := shortlist.New(t.options.Top, func(a, b Client) int {
		return cmp.Or(cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.Client, b.Client))
	})
	for host, row := range t.hosts.All() {
		clients.Add(Client{keyname.Text(host), connections[string(host)], row.Weight, t.perSecond(row.Weight)})
	}
	return clients.Sorted()
}
