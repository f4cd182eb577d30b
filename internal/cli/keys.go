package cli

import (
	"cmp"
	"io"
	"maps"
	"slices"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/collect"
	"github.com/rdblens/rdblens/internal/filters"
	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/internal/units"
	"github.com/rdblens/rdblens/keyname"
	"github.com/rdblens/rdblens/output"
)

func keysCommand() *command {
	return &command{
		name: "keys", args: "DUMP...", minArgs: 1, formats: output.KeyFormats(),
		summary: "one row per key",
		details: "Lists each key with its type, encoding, length, memory and deadline, in the order of the file or of --sort.\n" +
			"Rows stream out before the checksum is reached, so check the exit status.",
		examples: []string{
			"rdblens keys dump.rdb --min-memory 100kb",
			"rdblens keys dump.rdb --sort memory --top 20",
			"rdblens keys dump.rdb --match 'session:*' --ttl none -o sessions.csv",
			"rdblens keys -f jsonl dump.rdb | jq -r 'select(.elements > 1000) | .key'",
		},
		setup: func(c *call) func() error {
			var order string
			addChoice(c, "sort", "FIELD", &order, slices.Sorted(maps.Keys(keyOrders)), "list the largest by memory, allocated, disk, elements, idle or freq, or the first by expires or key")
			c.addTopFlag()
			c.flags.Lookup("top").Usage = "list only the first N by --sort, or by memory; with --sort, by default 10 in text and 100 otherwise"
			c.addFilterFlags()
			c.addSizingFlags()
			c.addDuplicatesFlag()
			return func() error { return c.listKeys(order) }
		},
	}
}

func (c *call) listKeys(order string) error {
	c.firstPass.sortsByUse = keyOrders[order].needs != ""
	if c.format == "parquet" {
		if err := c.refuseTerminal(); err != nil {
			return err
		}
		// Names of many megabytes would otherwise leave as much garbage as there are buffers.
		defer limitHeap(192 << 20)()
		if err := c.learnNaming(c.args); err != nil {
			return err
		}
	}
	files, err := c.findInputs(input.Dump, c.args)
	if err != nil {
		return err
	}
	return c.emit(publicFile, func(w io.Writer) error {
		rows, err := output.NewKeyWriter(w, c.format, &c.settings)
		if err != nil {
			return err
		}
		if order != "" || c.flags.Changed("top") {
			sorted := newSortedKeys(rows, keyOrders[cmp.Or(order, "memory")], c.top)
			rows, sorted.skipsIntegers = sorted, c.firstPass.sortsByUse && c.settings.SharedIntegers
			defer func() {
				if sorted.ranked > int64(c.top) && !c.flags.Changed("top") {
					c.say("these are the first %d of %s; --top lists more", c.top, units.Of(sorted.ranked, "key"))
				}
			}()
		}
		// Whoever sums the rows should know of a shard that is there twice, or not at all.
		shards := analyze.Merger{AllowDuplicates: c.allowDuplicates}
		list := keyList{call: c, rows: rows, figure: order}
		if order == "" && c.settings.Filter.MinIdle > 0 {
			list.figure = "idle"
		}
		_, err = c.eachDump(files, func(d dump) error {
			if !d.oneOfMany {
				return list.add(d)
			}
			slots := collect.NewSlotCollector()
			err := list.add(d, slots)
			shard := &analyze.Summary{Settings: c.settings, Sources: []aggregate.SourceSummary{{Source: d.Describe(d.name, err), Identity: d.Identity(err)}}}
			slots.Finish(shard)
			return cmp.Or(usage(shards.Add(shard)), err)
		})
		if err != nil {
			return err
		}
		if all := shards.Summary(); all != nil && len(c.damage) == 0 {
			for _, warning := range all.ShardWarnings() {
				c.say("%s", warning)
			}
		}
		if filter := filters.Describe(&c.settings.Filter); !list.anyKey && filter != "" && len(c.damage) == 0 {
			defer c.remark("no key passes %s", filter)
		}
		return rows.Close(len(c.damage) == 0)
	})
}

// A keyEncoder is a writer of package output, whose Write is two steps. Calls of the first may overlap.
type keyEncoder interface {
	Encode(dst []byte, dump *output.KeySource, keys []analyze.Key) []byte
	WriteEncoded(dump output.KeySource, keys []analyze.Key, encoded []byte) error
}

// A keyList takes the keys of one dump after another.
type keyList struct {
	*call
	rows   output.KeyWriter
	figure string // that they are chosen by
	anyKey bool
}

func (c *keyList) add(d dump, more ...scan.Collector) error {
	encoder, encodes := c.rows.(keyEncoder)
	var writeErr error
	readErr := d.Run(c.threads > 1, func() []scan.Collector {
		source := output.KeySource{Name: keyname.UTF8(d.name), OneOfMany: d.oneOfMany, SavedAt: d.Now(), Figure: c.figure}
		sink := &scan.Sink{Take: func(keys []analyze.Key, encoded []byte) {
			switch c.anyKey = c.anyKey || len(keys) > 0; {
			case writeErr != nil:
			case encodes:
				writeErr = encoder.WriteEncoded(source, keys, encoded)
			default:
				writeErr = c.rows.Write(source, keys)
			}
			if writeErr != nil {
				d.Stop()
			}
		}}
		if encodes {
			sink.Encode = func(dst []byte, keys []analyze.Key) []byte { return encoder.Encode(dst, &source, keys) }
		}
		return append(more, sink)
	})
	if note := d.Describe(d.name, readErr).Model.Note; note != "" {
		c.remark("%s: %s", keyname.Display(d.name), note)
	}
	return cmp.Or(writeErr, readErr)
}
