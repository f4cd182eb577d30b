package export

import (
	"cmp"
	"errors"
	"io"
	"math"

	"github.com/zeebo/xxh3"

	"github.com/rdblens/rdblens/analyze"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/aggregate"
	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/internal/scan"
	"github.com/rdblens/rdblens/internal/spill"
	"github.com/rdblens/rdblens/parser"
)

// A chooser is shown each key that passes the filter.
type chooser func(*dump, *scan.Scanner, *analyze.Key)

// choose is the first pass. Keys that selects turns down, if it is set, are not even sized.
func (p *Plan) choose(files []input.File, selects func(*parser.Entry) bool, choose chooser) error {
	for _, file := range files {
		in := &source{file: file}
		p.inputs = append(p.inputs, in)
		var failure error
		err := file.Each(p.options.Input, func(stream input.Stream) error {
			failure = p.scan(in, stream, selects, choose)
			return failure
		})
		// Damage to a file's wrapping shows both in the dump that it hit, and here.
		if failure == nil && err != nil && (len(in.dumps) == 0 || !in.dumps[len(in.dumps)-1].broken) {
			failure = p.salvageOrFail(err)
		}
		if err := cmp.Or(p.spillErr(), failure); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) scan(in *source, stream input.Stream, selects func(*parser.Entry) bool, choose chooser) error {
	d := &dump{name: stream.Name, fileSize: in.file.Size, cut: math.MaxInt64}
	if stream.Content == input.Report {
		return d.named(ErrReport)
	}
	if in.file.Name == input.Stdin || in.file.Size < 0 {
		d.spool, d.spoolAt = &p.spool, p.spool.Size()
	}
	in.dumps = append(in.dumps, d)
	src := d.record(stream)
	defer src.close()
	scanner, err := scan.NewScanner(src, p.options.Settings, p.parserOptions(nil))
	if err != nil {
		return err
	}
	defer scanner.Close()
	scanner.Select = selects
	var key analyze.Key
	for err = scanner.Next(&key); err == nil; err = scanner.Next(&key) {
		choose(d, scanner, &key)
	}
	d.info = *scanner.Info()
	p.NoChecksum = p.NoChecksum || d.info.Checksum == parser.ChecksumAbsent
	p.Functions = p.Functions || d.info.Seen[parser.OpFunction] || d.info.Seen[parser.OpFunctionRC]
	if err == io.EOF { //nolint:errorlint // A wrapped one is damage.
		return p.checkLaterWrites(d, max(stream.LaterWrites, input.LaterWrites(aggregate.LaterWritesOf(&d.info))))
	}
	return p.dumpError(d, err)
}

// checkLaterWrites treats the start of an append-only file as damage, unless that is all that was asked for.
func (p *Plan) checkLaterWrites(d *dump, later input.LaterWrites) error {
	switch {
	case !d.info.AOF && later == "" || later.Err() == nil:
	case p.options.SnapshotOnly:
		p.AOFBases = append(p.AOFBases, d.name)
	default:
		return p.salvageOrFail(d.named(later.Err()))
	}
	return nil
}

// dumpError names the dump in err, or returns nil if that is damage to be salvaged.
func (p *Plan) dumpError(d *dump, err error) error {
	damage, damaged := errors.AsType[*parser.Error](err)
	if !damaged || errors.Is(err, errChanged) {
		return d.named(err)
	}
	if p.options.Salvage {
		d.broken, d.brokenAt = true, damage.Offset
	}
	return p.salvageOrFail(d.named(err))
}

func (p *Plan) salvageOrFail(err error) error {
	if !p.options.Salvage {
		return err
	}
	p.Damage = append(p.Damage, err)
	return nil
}

// addUnlessExpired is the chooser of an export.
func (p *Plan) addUnlessExpired(d *dump, scanner *scan.Scanner, key *analyze.Key) {
	if key.ExpiredAt(scanner.Now()) && p.options.Settings.Filter.TTL != summary.TTLExpired {
		p.Expired++
		return
	}
	p.names.Add(p.nameHash(scanner.Entry()))
	p.add(d, scanner.Entry())
}

func (p *Plan) add(d *dump, e *parser.Entry) {
	start, end := uint64(e.Offset), uint64(e.Offset+e.Disk)
	p.largest = max(p.largest, e.Largest)
	var deadline int64 // a key that gets a new one starts a range
	if e.HasExpiry && !p.options.keepsDeadlines() {
		deadline = max(e.ExpiresMs, 1)
	}
	if p.chosenBytes += e.Disk; d.chosen.End == 0 {
		d.chosen.Start = p.chosen.Len()
	} else if last := p.chosen.Last(); last[1] == start && deadline == 0 {
		last[1] = end
		return
	}
	p.chosen.Add(spill.Row{start, end, uint64(p.options.db(e)), uint64(deadline)})
	d.chosen.End = p.chosen.Len()
}

func (p *Plan) nameHash(e *parser.Entry) uint64 { return xxh3.HashSeed(e.Key, uint64(p.options.db(e))) }
