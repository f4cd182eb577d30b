package parser

// A module's value is its 64-bit id and then tagged items, up to tag 0.

func (r *Reader) readOpaque() {
	e := &r.entry
	e.Elements = Absent
	switch e.Layout {
	case LayoutDragonflyJSON:
		e.Module = "ReJSON-RL"
		r.skipString()
	case LayoutKeyDBCron:
		e.Module = "cron"
		r.skipString()               // script
		r.file.skip(16)              // start, interval
		r.skipStrings(r.readCount()) // keys
		r.skipStrings(r.readCount()) // arguments
	default:
		e.Module = r.noteModule(r.readNumber())
		r.skipModuleItems()
	}
}

func (r *Reader) skipModuleItems() {
	const (
		itemEnd = iota
		itemSigned
		itemUnsigned
		itemFloat
		itemDouble
		itemString
	)
	for r.err == nil {
		switch tag := r.readNumber(); tag {
		case itemEnd:
			return
		case itemSigned, itemUnsigned:
			r.readNumber()
		case itemFloat:
			r.file.skip(4)
		case itemDouble:
			r.file.skip(8)
		case itemString:
			r.skipString()
		default:
			r.corrupt("module item tag %d", tag)
		}
	}
}
