package cli

import (
	"errors"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/rdblens/rdblens/analyze/redisconf"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/filters"
	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/internal/outfile"
	"github.com/rdblens/rdblens/keyname"
)

func (c *call) addOutputFlags() {
	defer c.underHeading("Input and output")()
	c.flags.VarP(textValue("FORMAT", &c.format), "format", "f",
		strings.Join(c.command.formats, ", ")+"; by default "+c.command.formats[0]+", or as -o's extension says")
	c.flags.VarP(textValue("FILE", &c.outputPath), "output", "o", "write to FILE, whole or not at all")
	if c.writesMetrics() {
		c.addLabelFlag()
	}
	c.flags.BoolVar(&c.snapshotOnly, "snapshot-only", false, "accept the snapshot of an append-only file without its later writes")
	c.flags.Var(countValue(&c.threads, 1), "threads", "cores to use, by default all; the output is the same for any N")
	c.flags.BoolVarP(&c.quiet, "quiet", "q", false, "show no progress and no remarks")
}

func (c *call) addTopFlag() {
	c.flags.VarP(countValue(&c.top, 1), "top", "n", "length of each list; by default 10 in text and 100 otherwise")
}

func (c *call) addFilterFlags() {
	defer c.underHeading("Choosing and grouping keys")()
	for i, flag := range filterFlags {
		set := func(text string) error { return filters.Fields[i].Set(&c.settings.Filter, text) }
		c.flags.Var(flagValue{placeholder: flag.placeholder, set: set}, flag.name, flag.usage)
	}
	c.flags.Var(listValue("GLOB", &c.settings.Patterns), "pattern", "name a key family of your own; repeatable")
	c.flags.StringVar(&c.ownersPath, ownersFlag, "", "give keys to teams or tenants, by a glob and an owner on each line of `FILE`")
}

func (c *call) addSizingFlags() {
	defer c.underHeading("Sizing for another server")()
	sizing := &c.settings.Sizing
	c.flags.Var(parsedValue("SERVER", &sizing.Target, memory.ParseTarget), "target", "size keys for this release, such as redis-7.2 or valkey-9.1")
	c.flags.Var(textValue("FILE", &c.configPath), "config", "size keys under this redis.conf or valkey.conf")
	c.flags.Var(parsedValue("NAME", &sizing.Allocator, memory.ParseAllocator), "allocator", "bundled-jemalloc (the default), or system-jemalloc as in Debian's packages")
}

// addSummaryFlags adds every flag that shapes a summary.
func (c *call) addSummaryFlags() {
	s := &c.settings
	c.addFilterFlags()
	c.addSizingFlags()
	c.flags.Var(flagValue{"TEXT", s.Separator, func(text string) error {
		if c.flags.Changed("separator") {
			s.MoreSeparators = append(s.MoreSeparators, text)
		} else {
			s.Separator = text
		}
		return nil
	}}, "separator", "what ends a prefix; repeatable")
	c.flags.Var(countValue(&s.Depth, 0), "depth", "levels of prefixes")
	c.flags.Var(sizeValue(&s.MaxKeyMemory), "max-key-memory", "a key over this size is big; 0 for no limit")
	c.flags.Var(countValue(&s.MaxElements, 0), "max-elements", "a collection over N elements is big; 0 for no limit")
	c.addDuplicatesFlag()
	c.flags.BoolVar(&c.redact, "redact", false, "hide the parts of key names that few keys share")
}

func (c *call) addDuplicatesFlag() {
	c.flags.BoolVar(&c.allowDuplicates, "allow-duplicates", false, "accept inputs that seem, or are certain, to be the same data")
}

// hideFlags leaves flags out of the help that a command takes only so that a script can give several commands the same ones.
func (c *call) hideFlags(names ...string) {
	for _, name := range names {
		c.flags.Lookup(name).Hidden = true
	}
}

// settleFlags checks the common flags against each other and fills in their defaults.
func (c *call) settleFlags() error {
	if c.threads == 0 {
		c.threads = runtime.GOMAXPROCS(0)
	}
	if c.outputPath == "-" {
		c.outputPath = ""
	} else if c.outputPath == "" && c.flags.Changed("output") {
		return usagef("--output needs a file name")
	}
	if err := c.settleFormat(); err != nil {
		return err
	}
	if program := compressorByExtension[strings.ToLower(filepath.Ext(c.outputPath))]; program != "" {
		return usagef("%s is named as if compressed, and rdblens does not compress; give --format and pipe into %s",
			keyname.Display(c.outputPath), program)
	}
	if c.top == 0 {
		if c.top = aggregate.MinKept; c.format == "text" {
			c.top = 10
		}
	}
	if err := c.readOwners(); err != nil {
		return err
	}
	if err := aggregate.CheckSettings(&c.settings); err != nil {
		return usage(err)
	}
	if !c.flags.Changed("config") {
		return nil
	}
	if err := c.refuseOverwriting(c.configPath); err != nil {
		return err
	}
	config, err := redisconf.Read(c.configPath)
	if c.settings.Sizing.Config = config; err == nil || errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return usagef("--config: %w", err)
}

var formatByExtension = map[string]string{
	".txt": "text", ".json": "json", ".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv", ".parquet": "parquet",
	".html": "html", ".htm": "html", ".prom": "prometheus", ".resp": "resp", ".rdb": "rdb",
	// No command writes these, and text must not pass for them.
	".xlsx": "xlsx", ".xls": "xls", ".tsv": "tsv", ".pdf": "pdf", ".xml": "xml", ".yaml": "yaml", ".yml": "yaml",
}

var compressorByExtension = map[string]string{".gz": "gzip", ".zst": "zstd", ".lz4": "lz4", ".bz2": "bzip2", ".xz": "xz", ".zip": "zip"}

func (c *call) settleFormat() error {
	formats := c.command.formats
	if len(formats) == 0 {
		return nil
	}
	origin := "--format"
	if c.format = strings.ToLower(c.format); c.format == "" {
		extension := strings.ToLower(filepath.Ext(c.outputPath))
		origin, c.format = "the extension of "+keyname.Display(c.outputPath), formatByExtension[extension]
		if name := strings.TrimPrefix(extension, "."); slices.Contains(formats, name) { // so a new format needs no row there
			c.format = name
		}
	}
	if c.format == "" || c.format == "table" && formats[0] == "text" {
		c.format = formats[0]
	}
	if slices.Contains(formats, c.format) {
		return nil
	}
	if err := c.refuseOverwriting(c.args...); err != nil {
		return err
	}
	return usagef("%s asks for %s, but %s writes %s", origin, c.format, c.command.name, strings.Join(formats, ", "))
}

func (c *call) refuseOverwriting(inputs ...string) error {
	if c.outputPath != "" && outfile.Clashes(c.outputPath, inputs, c.stdin) {
		return usagef("the output %s is also an input", keyname.Display(c.outputPath))
	}
	return nil
}
