package parser

import "fmt"

// A Record is a part of a dump that belongs to no key.
type Record struct {
	Code   byte // its opcode
	Offset int64
	Size   int64
	Name   []byte // of an aux field, or of the module type for OpModuleAux
	Value  []byte // of an aux field, or the code of a function library; nil past MaxKeyLength
}

// readPrefix reads a record that applies to the next key, if code opens one.
func (r *Reader) readPrefix(code byte) bool {
	e := &r.entry
	switch {
	case code == OpExpiryMs:
		e.ExpiresMs = int64(r.file.u64())
		if e.HasExpiry = e.ExpiresMs != -1; !e.HasExpiry { // servers read -1 as none
			e.ExpiresMs = 0
		}
	case code == OpFreq:
		e.Freq = int(r.file.u8())
	case code == OpIdle:
		e.Idle = r.readCount()
	case code == OpExpirySeconds:
		e.HasExpiry, e.ExpiresMs = true, 1000*r.file.signed(4)
	case code == OpKeyMetadata && r.redisSince(12):
		for n := r.readCount(); n > 0 && r.err == nil; n-- {
			r.file.skip(4) // the class
			r.skipModuleItems()
			e.Metadata++
		}
	case code == OpEnterpriseLRU && r.info.Server == ServerRedis:
		r.readNumber()
	case code == OpDragonflyFlags && r.info.Server == ServerDragonfly:
		const hasMemcachedFlags = 2
		if r.file.u32()&hasMemcachedFlags != 0 {
			r.file.skip(4)
		}
	default:
		return false
	}
	return true
}

func (r *Reader) readRecord(code byte, start int64) {
	record := &r.scratch.record
	*record = Record{Code: code, Offset: start}
	switch {
	case code == OpEnd:
		r.readTrailer()
	case code == OpSelectDB:
		db := r.readNumber()
		if db > MaxDB {
			r.fail(fmt.Errorf("%w: database number %d, where at most %d is read", ErrLimit, db, MaxDB))
		} else if r.err == nil {
			r.entry.DB, r.info.HighestDB = int(db), max(r.info.HighestDB, int(db))
		}
	case code == OpResize:
		r.skipNumbers(2)
	case code == OpAux:
		const longestKnown = 128
		if record.Name = r.readRecordText(&r.scratch.name).Bytes; string(record.Name) == "lua" {
			record.Value = r.readCode(&r.info.Scripts)
		} else if record.Value = r.readRecordText(&r.scratch.value).Bytes; r.err == nil && len(record.Value) <= longestKnown {
			r.noteAux(record.Name, record.Value)
		}
	case code == OpModuleAux:
		record.Name = []byte(r.readModuleRecord())
	case code == OpFunction:
		record.Value = r.readCode(&r.info.Libraries)
	case code == OpFunctionRC:
		r.skipStrings(2) // name, engine
		if r.readNumber() != 0 {
			r.skipString() // description
		}
		record.Value = r.readCode(&r.info.Libraries)
	case code == OpSlotInfo:
		r.skipNumbers(3)
		r.info.Cluster = true
	case code == OpSlotImport && r.info.Magic == MagicValkey:
		r.skipString()
		r.skipNumbers(2 * r.readCount())
		r.info.Cluster = true
	case code == OpTemplate && r.redisSince(15):
		r.readTemplate()
	case code == OpEnterpriseSlot && r.info.Server == ServerRedis:
		r.readNumber()
	default:
		r.refuse(code, start)
	}
	if r.err == nil && r.options.OnRecord != nil {
		record.Size = r.offset() - start
		r.options.OnRecord(record)
	}
}

func (r *Reader) readRecordText(buffer *[]byte) (text Text) {
	detail := Detail(256)
	if r.options.OnRecord != nil {
		detail = MaxKeyLength
	}
	r.readString(&text, buffer, detail)
	return text
}

// readCode reads a script or library, and counts it under its length.
func (r *Reader) readCode(byLength *map[int64]int64) []byte {
	code := r.readRecordText(&r.scratch.value)
	if *byLength == nil {
		*byLength = map[int64]int64{}
	}
	if r.err == nil {
		(*byLength)[code.Len]++
	}
	return code.Bytes
}

// readTemplate keeps a list of field names, which later hashes refer to by id.
func (r *Reader) readTemplate() {
	const overhead = 64
	id, fields := r.readNumber(), []Text{}
	r.templateBytes += overhead
	for n := r.readCount(); n > 0 && r.err == nil && r.templateBytes <= MaxTemplateBytes; n-- {
		var field Text
		field.setBytes(r.readName(new([]byte), "field name"))
		fields = append(fields, field)
		r.templateBytes += overhead + field.Len
	}
	if r.templateBytes > MaxTemplateBytes {
		r.fail(fmt.Errorf("%w: hash templates of over %d bytes", ErrLimit, MaxTemplateBytes))
	}
	if _, repeated := r.templates.LoadOrStore(id, &template{fields, r.offset()}); repeated {
		r.corrupt("hash template %d is defined twice", id)
	}
}

type template struct {
	fields []Text
	end    int64 // of its record
}

func (r *Reader) template(id uint64) []Text {
	// While a run is read, later templates may be known already.
	if known, ok := r.templates.Load(id); ok && known.(*template).end < r.offset() {
		return known.(*template).fields
	}
	r.corrupt("hash template %d was never defined", id)
	return nil
}
