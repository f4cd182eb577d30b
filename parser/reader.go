package parser

import (
	"errors"
	"fmt"
	"io"
	"sync"
)

// Options adjust a [Reader]. The zero value is ready to use.
type Options struct {
	// ReadAhead reads and checksums the input on a goroutine of its own. Call
	// [Reader.Close] if you stop before the end.
	ReadAhead bool
	// OnRecord, if set, receives each record that is neither a key nor one of
	// its prefixes. The record is valid only during the call.
	OnRecord func(*Record)
	// OnModuleData, if set, may read what a module has saved apart from any key.
	OnModuleData func(*ModuleData)
}

// A Reader returns the keys of a dump in file order. Its first error sticks.
type Reader struct {
	file window
	base int64 // offset of file.buf[0]
	err  error

	entry        Entry
	valuePending bool
	lastType     Type
	skimming     bool // only finding where records end, within the window
	lastKey      []byte
	keyBuffers   [2][]byte // the current key and the last good one, in turn
	gaveRun      bool      // since the last chunk came
	fullRun      int       // the bytes that nearly fill a run, going by the last
	prefetched   int64     // offset up to which the input is in cache
	keysRead     uint

	options    Options
	started    bool
	isPreamble bool // a CommandReader goes on from the end of the dump
	feed       feed
	chunk      *chunk
	info       Info

	meanings      [256]meaning
	templates     *sync.Map // of id to template, shared with the readers of runs
	templateBytes int64

	visitor Visitor
	tee     tee
	content content
	module  ModuleData
	scratch scratch
}

// scratch holds what is lent to the caller, so that nothing is allocated per key.
type scratch struct {
	name, value, extra []byte
	lengths            [512]int64
	starts             [512]int32
	batch              batch
	block              Block
	element            Element
	record             Record
	stream             Stream
	group              Group
	pending            Pending
	consumer           Consumer
	fields             []Text // of a stream node
	fieldBytes         []byte
}

// NewReader returns a Reader of the dump in src, which needs no buffering.
func NewReader(src io.Reader) *Reader { return NewReaderOptions(src, Options{}) }

// NewReaderOptions is [NewReader] with options.
func NewReaderOptions(src io.Reader, options Options) *Reader {
	r := &Reader{options: options, feed: feed{src: src}, templates: new(sync.Map)}
	r.file.refill = r.refillFile
	r.content.refill = r.refillContent
	return r
}

// Info describes the dump. It fills in as reading goes on.
func (r *Reader) Info() *Info { return &r.info }

// Close stops reading ahead, without waiting for a read that is under way. It
// does not close the source.
func (r *Reader) Close() error {
	r.feed.close()
	r.feed.stop = nil
	r.scratch = scratch{} // the goroutine may hold r a while longer, but should not hold a large element
	r.fail(errors.New("the reader is closed"))
	return nil
}

// Next returns the next key with its value measured. It returns io.EOF at the
// verified end of the dump.
func (r *Reader) Next() (*Entry, error) {
	entry, err := r.NextKey()
	if err != nil {
		return nil, err
	}
	if err := r.ReadValue(); err != nil {
		return nil, err
	}
	return entry, nil
}

// NextKey is [Reader.Next], but stops before the value. If the caller does not
// then call [Reader.ReadValue], the value is skipped.
func (r *Reader) NextKey() (*Entry, error) {
	if r.valuePending {
		_ = r.ReadValue() // its error sticks
	} else if !r.started {
		r.start()
	}
	e := &r.entry
	e.clearPrefixes()
	e.Offset = r.offset()
	for prefixed := false; r.err == nil; {
		code := r.file.u8()
		if r.err != nil {
			break
		}
		r.info.Seen[code] = true
		if r.meanings[code].isKey {
			if e.Key = r.readName(&r.keyBuffers[r.keysRead&1], "key name"); r.err != nil {
				break
			}
			r.openKey(code)
			return e, nil
		}
		if r.readPrefix(code) {
			prefixed = true
			continue
		}
		r.readRecord(code, r.offset()-1)
		if !prefixed {
			e.Offset = r.offset()
		}
	}
	return nil, r.err
}

// openKey follows the name of a key whose record has the given code.
func (r *Reader) openKey(code byte) {
	e, meaning := &r.entry, r.meanings[code]
	e.Type, e.Layout, e.ValueOffset = meaning.typ, meaning.layout, r.offset()
	r.info.Seen[code], r.valuePending = true, true
}

func (r *Reader) start() {
	r.started = true
	if r.err == nil {
		r.readHeader()
	}
}

// readName reads a string that has to be held whole.
func (r *Reader) readName(buffer *[]byte, what string) []byte {
	head := r.readStringHead()
	if head.size > MaxKeyLength {
		r.fail(fmt.Errorf("%w: a %s of %d bytes, where at most %d are read", ErrLimit, what, head.size, MaxKeyLength))
		return nil
	}
	var text Text
	r.readStringBody(head, &text, buffer, AllBytes)
	return text.Bytes
}

// ReadValue reads the value of the key that [Reader.NextKey] returned, and
// completes its Entry. Each visitor that is not nil sees inside it.
func (r *Reader) ReadValue(visitors ...Visitor) error {
	if r.err != nil {
		return r.err
	}
	if !r.valuePending {
		return errors.New("parser: ReadValue must follow NextKey")
	}
	e := &r.entry
	e.Elements, e.Largest, e.IsInt, e.Int = 0, Absent, false, 0
	if r.lastType > TypeHash { // the types that set these
		e.Module, e.Backlog, e.HasCursor, e.Cursor = "", Backlog{}, false, 0
	}
	r.lastType = e.Type
	visitor := r.join(visitors)
	if e.Layout == LayoutString {
		r.readStringValue(visitor)
	} else {
		if r.visitor = visitor; visitor == nil {
			r.visitor = NopVisitor{}
		}
		r.readCollection()
	}
	if r.err != nil {
		return r.err
	}
	e.Disk = r.offset() - e.Offset
	r.lastKey, r.valuePending = e.Key, false
	r.keysRead++
	return nil
}

func (r *Reader) readCollection() {
	switch r.entry.Layout {
	case LayoutHashZipmap:
		r.readBlock(Zipmap)
	case LayoutSetIntset:
		r.readBlock(Intset)
	case LayoutListZiplist, LayoutZSetZiplist, LayoutHashZiplist:
		r.readBlock(Ziplist)
	case LayoutHashTTLListpack:
		r.file.skip(8) // the earliest deadline, which may be stale
		r.readBlock(Listpack)
	case LayoutHashListpack, LayoutZSetListpack, LayoutSetListpack, LayoutHashTTLListpackRC, LayoutTemplateListpack:
		r.readBlock(Listpack)
	case LayoutQuicklistZiplists, LayoutQuicklist:
		r.readQuicklist()
	case LayoutStream1, LayoutStream2, LayoutStream3, LayoutStream4, LayoutStream5:
		r.readStream()
	case LayoutModule, LayoutDragonflyJSON, LayoutKeyDBCron:
		r.readModuleValue()
	default:
		r.readTable()
	}
}
