package export

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/rdblens/rdblens/internal/input"
	"github.com/rdblens/rdblens/internal/lists"
	"github.com/rdblens/rdblens/parser"
)

var errEnough = errors.New("the rest is not needed")

// reread visits each dump that has something to export, from its start.
func (p *Plan) reread(showProgress bool, visit func(*dump, io.Reader) error) error {
	for _, in := range p.inputs {
		left := in.dumps
		next := func(src io.Reader) error {
			d := left[0]
			if left = left[1:]; !p.needs(d) {
				return nil
			}
			verified := d.verify(src)
			defer verified.close()
			return visit(d, verified)
		}
		for len(left) > 0 && left[0].spool != nil {
			if err := next(io.NewSectionReader(left[0].spool, left[0].spoolAt, left[0].size)); err != nil {
				return err
			}
		}
		if !slices.ContainsFunc(left, p.needs) {
			continue
		}
		options := p.options.Input
		if options.OnSkip = nil; !showProgress {
			options.BytesRead = nil
		}
		err := in.file.Each(options, func(stream input.Stream) error {
			if err := next(stream); err != nil || slices.ContainsFunc(left, p.needs) {
				return err
			}
			return errEnough
		})
		if err == nil {
			return &input.Error{Name: in.file.Name, Err: errChanged}
		} else if !errors.Is(err, errEnough) {
			return err
		}
	}
	return nil
}

// needs reports whether later passes read d. A smaller dump has a header and
// functions even if it has no keys.
func (p *Plan) needs(d *dump) bool {
	return d.chosen.End > d.chosen.Start || p.options.Format == RDB && !d.broken
}

func (p *Plan) parserOptions(onRecord func(*parser.Record)) parser.Options {
	return parser.Options{ReadAhead: !p.options.Input.SingleThreaded, OnRecord: onRecord}
}

// eachKey stops a reader at the value of each chosen key of every dump.
func (p *Plan) eachKey(showProgress bool, visit func(*dump, *parser.Reader, *parser.Entry) error) error {
	return p.reread(showProgress, func(d *dump, src io.Reader) error {
		r := parser.NewReaderOptions(src, p.parserOptions(nil))
		defer r.Close()
		return d.named(p.eachChosen(d, r, func(e *parser.Entry) error { return visit(d, r, e) }))
	})
}

// eachChosen stops r at the value of each chosen key.
func (p *Plan) eachChosen(d *dump, r *parser.Reader, visit func(*parser.Entry) error) error {
	for ranges := p.chosen.Scan(d.chosen); !ranges.Done && int64(ranges.Row[0]) < d.cut; {
		e, err := r.NextKey()
		switch {
		case err != nil:
			return err
		case e.Offset >= d.cut:
			return nil
		case e.Offset < int64(ranges.Row[0]):
			continue
		}
		if err := visit(e); err != nil {
			return err
		}
		if e.Offset+e.Disk >= int64(ranges.Row[1]) {
			ranges.Advance()
		}
	}
	return nil
}

// named puts the name of the dump in an error.
func (d *dump) named(err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, errChanged) {
		err = errChanged // where the parser stood says nothing
	}
	return &input.Error{Name: d.name, Err: err}
}

// fingerprint stands for the content of the dumps, as far as it can be read.
func (p *Plan) fingerprint() uint64 {
	var all []byte
	for d := range p.dumps {
		hashes := d.hashes
		if d.broken { // how much was read ahead of the damage is a matter of timing
			hashes = lists.Head(hashes, int((d.brokenAt+blockBytes-1)/blockBytes))
		}
		for _, hash := range hashes {
			all = binary.LittleEndian.AppendUint64(all, hash)
		}
	}
	return xxh3.Hash(all)
}
