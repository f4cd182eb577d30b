package aggregate

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/parser"
)

const (
	// mostInReport is far past any real count or size, and leaves room to add up thousands.
	mostInReport = 1 << 50
	// mostNamed bounds the dumps and the flags of a report, which are compared in pairs.
	mostNamed = 4096
)

func (s *Summary) validate() error {
	v := &validator{Summary: s}
	for _, step := range []struct {
		part  string
		check func()
	}{
		{"settings", v.settings}, {"totals", v.totals}, {"sources", v.sources}, {"encodings", v.encodings},
		{"databases", v.databases}, {"restore", v.restore}, {"lists of keys", v.keyLists}, {"distributions", v.distributions},
		{"prefixes and tags", v.prefixes}, {"shapes", v.shapes}, {"deadlines", v.deadlines}, {"slots", v.slots}, {"owners", v.owners}, {"indexes", v.indexes},
	} {
		v.part = step.part
		if step.check(); v.err != nil {
			break
		}
	}
	return v.err
}

func (v *validator) settings() {
	s := &v.Settings
	v.require(len(s.Patterns) <= mostNamed, "there are too many flags")
	v.upTo(math.MaxInt64, s.MaxKeyMemory, s.MaxElements)
	v.plain(s.Sizing.Target, s.Sizing.Allocator)
	if config := s.Sizing.Config; config != nil {
		v.upTo(math.MaxInt64, config.MaxMemory, config.LFULogFactor, config.ReplBacklog, config.ReplicaBuffer)
		v.plain(config.Policy)
	}
	v.require(v.err != nil || CheckSettings(s) == nil, "a flag has a value that it cannot take")
}

func (v *validator) totals() {
	t := &v.Totals
	v.upTo(mostInReport, t.Keys, t.Memory, t.Allocated, t.Disk)
	v.upTo(t.Keys, v.Oversize.Memory, v.Oversize.Elements)
	for _, part := range []summary.Tally{{Keys: t.WithoutTTL + t.Expired, Memory: t.WithoutTTLMemory + t.ExpiredMemory},
		{Keys: t.WithoutTTL, Memory: t.WithoutTTLMemory}, {Keys: t.Expired, Memory: t.ExpiredMemory}, {Keys: t.Rough, Memory: t.RoughMemory}} {
		v.within(part, v.Tally())
	}
}

func (v *validator) sources() {
	v.require(len(v.Sources) > 0 && len(v.Sources) <= mostNamed, fmt.Sprintf("there must be from 1 to %d", mostNamed))
	v.addsUp(rest(v, v.Tally(), v.Sources, func(s *SourceSummary) summary.Tally { return s.Tally }))
	for i := range v.Sources {
		s := &v.Sources[i]
		v.upTo(mostInReport, s.RestoreBytes, s.KeysRead, s.KeysRead-s.Keys, s.SkippedCount-int64(len(s.Skipped)), s.Model.EmptyServer, s.Scripts, s.ScriptBytes)
		v.upTo(int64(LastTime), int64(s.SavedAt))
		v.plain(s.Server, s.Model.Name, s.Model.Note, s.Model.Allocator, s.LoadReason)
		v.require(s.Checksum == parser.ChecksumOK || s.Checksum == parser.ChecksumAbsent || s.Checksum == parser.ChecksumBad && s.Error != "",
			"a checksum is neither sound nor reported as damage")
		v.require(s.Model.Name != "" || s.Error != "" && s.Keys == 0, "a dump that was read has no memory model")
		v.require(len(s.Sample) <= SampleSize, "a sample is too long")
		v.present(s.Sample != nil, s.TopSlots != nil, s.TopTags != nil)
		ascending(v, s.Sample, func(hash *uint64) uint64 { return *hash })
		rest(v, s.Tally, s.TopTags, func(row *summary.NamedRow) summary.Tally { return row.Tally })
		rest(v, s.Tally, s.TopSlots, func(row *summary.SlotRow) summary.Tally {
			v.upTo(keyname.Slots-1, int64(row.Slot))
			return row.Tally
		})
	}
}

func (v *validator) encodings() {
	v.present(v.Encodings != nil)
	ascending(v, v.Encodings, func(row *summary.EncodingRow) string { return row.Type + " " + row.Encoding.String() })
	v.addsUp(rest(v, v.Tally(), v.Encodings, func(row *summary.EncodingRow) summary.Tally {
		_, known := summary.ParseType(row.Type)
		v.require(known && row.Keys > 0, "a type is unknown or has no keys")
		v.require(len(v.Top[row.Type]) > 0, "a type has no list of keys")
		v.upTo(1<<62, row.Elements) // a sketch can count far more than a server holds
		v.upTo(row.Keys, row.Rough)
		return row.Tally
	}))
}

func (v *validator) databases() {
	v.present(v.Databases != nil)
	ascending(v, v.Databases, func(row *summary.DatabaseRow) int { return row.DB })
	lasting := v.Totals.WithoutTTL
	v.addsUp(rest(v, v.Tally(), v.Databases, func(row *summary.DatabaseRow) summary.Tally {
		v.upTo(parser.MaxDB, int64(row.DB))
		v.upTo(row.Keys, row.WithoutTTL)
		lasting -= row.WithoutTTL
		return row.Tally
	}))
	v.addsUp(summary.Tally{Keys: lasting})
}

func (v *validator) restore() {
	r, p := &v.Restore, &v.Restore.Parts
	v.upTo(mostInReport, r.Bytes, p.Values, p.KeyNames, p.MainTables, p.ExpiryTables, p.SlotTables, p.Scripts, p.Shared, p.Indexes, r.OnSystemJemalloc)
	v.addsUp(summary.Tally{Memory: r.Bytes - p.Values - p.KeyNames - p.MainTables - p.ExpiryTables - p.SlotTables - p.Scripts - p.Shared - p.Indexes})
	left := r.Bytes
	for i := range v.Sources {
		left -= v.Sources[i].RestoreBytes
	}
	v.addsUp(summary.Tally{Memory: left})
	v.present(r.Databases != nil)
	for i, db := range r.Databases {
		v.require(i == 0 || r.Databases[i-1].DB < db.DB, "a row is repeated or out of order")
		v.require(db.DB == summary.OtherDatabases || db.DB >= 0 && db.DB <= parser.MaxDB, "a figure is out of range")
		v.upTo(v.Totals.Keys, db.Keys, db.WithTTL, db.Keys-db.WithTTL)
		v.upTo(r.Bytes, db.Bytes)
	}
}

func (v *validator) keyLists() {
	v.require(v.Kept > 0, "the length is missing")
	v.present(v.Top != nil, v.Longest != nil)
	types := map[string]summary.Tally{}
	for _, row := range v.Types() {
		types[row.Type] = row.Tally
	}
	for _, typ := range slices.Sorted(maps.Keys(v.Top)) {
		v.require(int64(len(v.Top[typ])) == min(types[typ].Keys, int64(v.Kept)), "a list has lost or gained keys")
		v.keyList(v.Top[typ], ByMemory, types[typ])
	}
	for _, typ := range slices.Sorted(maps.Keys(v.Longest)) {
		v.keyList(v.Longest[typ], ByElements, types[typ])
	}
	for _, lists := range []map[string][]summary.Key{v.Top, v.Longest} {
		for typ := range lists {
			v.require(types[typ].Keys > 0, "a list is of a type that has no keys")
		}
	}
	v.keyList(v.Hottest, ByFreq, v.Tally())
	v.keyList(v.Costliest, ByTraffic, v.Tally())
	v.keyList(v.Coldest, ByIdle, v.Tally())
}

func (v *validator) keyList(keys []summary.Key, rank Ranking, whole summary.Tally) {
	v.present(keys != nil)
	v.require(slices.IsSortedFunc(keys, func(a, b summary.Key) int { return cmp.Compare(rank(&b), rank(&a)) }), "a list is out of order")
	rest(v, whole, keys, v.key)
}

func (v *validator) key(k *summary.Key) summary.Tally {
	backlog := k.Details().Backlog
	v.upTo(mostInReport, k.Memory, k.Allocated, k.Disk, k.Elements-summary.Absent, k.Largest-summary.Absent, int64(k.Idle)-summary.Absent, int64(k.Hits))
	v.upTo(math.MaxInt64, backlog.Groups, backlog.Pending, max(backlog.Lag, backlog.Lag-summary.Absent))
	v.upTo(parser.MaxDB, int64(k.DB))
	v.upTo(math.MaxUint8-summary.Absent, int64(k.Freq)-summary.Absent)
	return summary.Tally{Keys: 1, Memory: k.Memory}
}

func (v *validator) distributions() {
	d := &v.Distributions
	for i, histogram := range []summary.Histogram{d.Memory, d.Elements, d.TTL, d.Idle, d.Freq} {
		v.present(histogram != nil)
		ascending(v, histogram, func(b *summary.Bucket) int64 { return b.From })
		left := rest(v, v.Tally(), histogram, func(b *summary.Bucket) summary.Tally {
			v.require(b.From >= 0 && (b.Below == 0 || b.Below > b.From), "a bucket has no width")
			return b.Tally
		})
		if i == 0 { // only sizes are known of every key
			v.addsUp(left)
		}
	}
	for _, bucket := range d.Freq {
		v.upTo(math.MaxUint8, bucket.From)
	}
}

func (v *validator) prefixes() {
	v.require(len(v.Prefixes) == v.Settings.Depth, "the levels do not match the depth")
	v.present(v.Prefixes != nil)
	for _, list := range append(slices.Clone(v.Prefixes), v.Tags) {
		names := map[keyname.Bytes]bool{}
		v.present(list.Rows != nil)
		v.within(list.Total, v.Tally())
		v.upTo(mostInReport, list.Bound)
		folded := rest(v, list.Total, list.Rows, func(row *summary.NamedRow) summary.Tally {
			v.require(!names[row.Name] && row.Name != "" && row.Keys > 0, "a row is repeated or empty")
			v.upTo(mostInReport, row.Missed)
			v.retention(&row.Retention, row.Keys)
			names[row.Name] = true
			return row.Tally
		})
		v.within(folded, list.Total)
		v.retention(list.FoldedRetention(), folded.Keys)
		v.require(len(list.Rows) <= KeptRows, "a list is too long")
		v.require(slices.IsSortedFunc(list.Rows, func(a, b summary.NamedRow) int { return cmp.Compare(b.Memory, a.Memory) }), "a list is out of order")
	}
}

func (v *validator) shapes() {
	left, lasting := v.Tally(), summary.Tally{Keys: v.Totals.WithoutTTL, Memory: v.Totals.WithoutTTLMemory}
	v.present(v.Shapes.Rows != nil)
	v.upTo(mostInReport, v.Shapes.Bound, v.Shapes.TakenBound)
	v.require(max(len(v.Shapes.Globs), len(v.Shapes.Rules)) <= mostNamed, "there are too many globs or rules")
	for i := range v.Shapes.Rows {
		v.upTo(mostInReport, v.Shapes.Rows[i].Missed, v.Shapes.Rows[i].Taken)
		v.require(v.Shapes.Rows[i].Stats.Keys > 0, "a row is empty")
	}
	v.EachFamily(func(f *FamilyStats) {
		v.within(f.Tally, left)
		v.within(f.WithoutTTL, f.Tally)
		v.retention(&summary.Retention{Idle: f.Idle}, f.Keys)
		v.upTo(f.Memory, f.LargestMemory)
		if f.ModuleType != "" {
			v.plain(f.ModuleType)
		}
		v.upTo(timeLeftBuckets, int64(len(f.TimeLeft)))
		rest(v, summary.Tally{Keys: f.Keys - f.WithoutTTL.Keys}, f.TimeLeft, func(keys *int64) summary.Tally { return summary.Tally{Keys: *keys} })
		left, lasting = left.Less(f.Tally), lasting.Less(f.WithoutTTL)
		v.addsUp(rest(v, summary.Tally{Keys: f.Keys}, f.Types[:], func(keys *int64) summary.Tally { return summary.Tally{Keys: *keys} }))
		ascending(v, f.Flags, func(flagged *Flagged) string { return flagged.Flag })
		for i := range f.Flags {
			flagged := &f.Flags[i]
			v.within(flagged.Tally, f.Tally)
			v.within(v.key(&flagged.Worst), flagged.Tally)
			v.upTo(math.MaxInt64, flagged.Stake, flagged.Score, flagged.Needs)
			v.plain(flagged.Flag)
		}
	})
	v.addsUp(left)
	v.addsUp(lasting)
}

func (v *validator) deadlines() {
	v.present(v.Deadlines != nil)
	v.require(len(v.Deadlines) <= KeptRows, "there are too many rows")
	rest(v, v.Tally(), v.Deadlines, func(row *DeadlineRow) summary.Tally {
		v.require(row.Keys > 0, "a row is empty")
		return row.Tally
	})
}

func (v *validator) slots() {
	v.addsUp(rest(v, v.Tally(), v.Slots, func(row *summary.SlotRow) summary.Tally { return row.Tally }))
}
