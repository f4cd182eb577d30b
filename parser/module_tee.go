package parser

import (
	"io"
	"iter"
	"sync"
)

// Visitors pull a module's items, and a value can be too large to hold. So the
// first visitor reads the file, and each of the others is a coroutine that is
// handed the bytes before the file's window slides past them.

// Module implements [ModuleVisitor].
func (t *tee) Module(data *ModuleData) {
	var visitors []ModuleVisitor
	for _, b := range t.branches {
		if visitor, ok := b.Visitor.(ModuleVisitor); ok {
			visitors = append(visitors, visitor)
		}
	}
	if len(visitors) < 2 {
		for _, only := range visitors {
			only.Module(data)
		}
		return
	}
	r := data.r
	var followers []*follower
	for _, visitor := range visitors[1:] {
		followers = append(followers, follow(visitor, data))
	}
	data.readAndCopy(func(stored []byte) {
		for _, f := range followers {
			f.give(stored)
		}
	}, visitors[0].Module)
	for _, f := range followers {
		// A follower may expand a string that the first visitor skipped.
		if failure, ok := f.finish().(*Error); ok { //nolint:errorlint // Never wrapped.
			r.fail(failure.Err)
		}
	}
}

// Copy passes on all the items as the file stores them, with their tags and the one that ends them. No item must have been read.
func (m *ModuleData) Copy(pass func(stored []byte)) { m.readAndCopy(pass, func(*ModuleData) {}) }

// readAndCopy reads the data to its end, and passes on its bytes as the file stores them.
func (m *ModuleData) readAndCopy(pass func(stored []byte), read func(*ModuleData)) {
	r, file := m.r, &m.r.file
	start, refill := file.pos, file.refill
	flush := func() {
		if r.err == nil {
			pass(file.buf[start:file.pos])
		}
	}
	file.refill = func(want int) bool {
		flush()
		ok := refill(want)
		start = file.pos
		return ok
	}
	read(m)
	m.skipRest()
	flush()
	file.refill = refill
}

// A follower is a visitor that reads bytes as it is given them.
type follower struct {
	reader  *Reader
	storage []byte
	given   []byte
	resume  func() (struct{}, bool)
	stop    func()
}

var followers = sync.Pool{New: func() any { return &follower{reader: NewReader(nil)} }}

func follow(visitor ModuleVisitor, data *ModuleData) *follower {
	f := followers.Get().(*follower)
	r, file := f.reader, &f.reader.file
	r.err, r.module, file.buf, file.pos = nil, ModuleData{Type: data.Type, Version: data.Version, ID: data.ID, r: r}, nil, 0
	f.resume, f.stop = iter.Pull(func(wait func(struct{}) bool) {
		file.refill = func(int) bool {
			for len(f.given) == 0 && r.err == nil {
				if !wait(struct{}{}) {
					r.fail(io.ErrUnexpectedEOF)
				}
			}
			if r.err != nil {
				return false
			}
			size := min(len(f.given), contentPiece)
			f.storage = append(append(f.storage[:0], file.buf[file.pos:]...), f.given[:size]...)
			file.buf, file.pos, f.given = f.storage, 0, f.given[size:]
			return true
		}
		visitor.Module(&r.module)
	})
	return f
}

func (f *follower) give(stored []byte) {
	f.given = stored
	f.resume()
	f.given = nil
}

func (f *follower) finish() error {
	defer followers.Put(f)
	f.stop()
	return f.reader.err
}
