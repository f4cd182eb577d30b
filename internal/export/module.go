package export

import (
	"bufio"
	"encoding/binary"
	"io"
	"slices"

	"github.com/rdblens/rdblens/internal/memory"
	"github.com/rdblens/rdblens/internal/module"
	"github.com/rdblens/rdblens/internal/rdbwrite"
	"github.com/rdblens/rdblens/internal/wording"
	"github.com/rdblens/rdblens/parser"
)

// Only its module can build a value, so commands carry it as the payload of RESTORE:
//
//	type byte, module id, items as the dump has them, RDB version, checksum
const (
	payloadVersion     = 9         // which every server with streams accepts
	cborPayloadVersion = 14        // which older servers refuse: their JSON module would crash
	longestPayload     = 512 << 20 // servers refuse a longer argument
	payloadSlack       = 32        // all but the items
)

// asText reports whether a document must go from CBOR to text for the target to load it.
func (p *Plan) asText(data *parser.ModuleData) bool {
	return isCBOR(data) && p.moduleRefusal(data) != ""
}

func isCBOR(data *parser.ModuleData) bool {
	return data.Type == module.JSONType && data.Version == module.CBORVersion
}

func (p *Plan) moduleRefusal(data *parser.ModuleData) string {
	return memory.ModuleRefusal(p.options.Settings.Sizing.Target, data.Type, data.Version)
}

// writeBody writes a value's items, or a document's text, and reports whether it could.
func (p *Plan) writeBody(out io.Writer, data *parser.ModuleData) bool {
	if !p.asText(data) {
		data.Copy(func(stored []byte) { _, _ = out.Write(stored) })
		return true
	}
	text := jsonBuffer{out: bufio.NewWriter(out)}
	whole := module.WriteJSON(data, &text)
	text.flush()
	return text.out.Flush() == nil && whole
}

// Raw implements [module.JSONWriter].
func (j *jsonBuffer) Raw(text []byte) {
	j.flushIfFull()
	j.buf = append(j.buf, text...)
}

// Text implements [module.JSONWriter].
func (j *jsonBuffer) Text(part []byte) { j.text(part) }

func (t *textCheck) Raw(text []byte)  { _, _ = t.Write(text) }
func (t *textCheck) Text(part []byte) { _, _ = t.Write(part) }

// Module implements [parser.ModuleVisitor].
func (c *checker) Module(data *parser.ModuleData) {
	p := c.plan
	switch p.options.Format {
	case JSONL:
		if !module.WriteJSON(data, &c.text) || !c.text.valid() {
			c.refusal = "JSON Lines can hold documents and time series, but not this value of type " + data.Type + useOrExclude("resp or rdb")
		}
	case RESP:
		var size int64
		whole := p.writeBody(pieceWriter(func(piece []byte) { size += int64(len(piece)) }), data)
		switch {
		case !whole:
			c.refusal = "the document cannot be turned into the text that the target needs" + useOrExclude("rdb")
		case !p.asText(data) && p.moduleRefusal(data) != "":
			c.refusal = p.moduleRefusal(data) + "; " + exclude()
		case size+payloadSlack > longestPayload:
			c.refusal = "RESTORE cannot take a value of over 512 MiB" + useOrExclude("rdb")
		case size > longestHeldString:
			c.dump.moduleSizes = put(c.dump.moduleSizes, c.entry.Offset, size)
		}
		const mostNamed = 16
		if f := &p.Features; !slices.Contains(f.Modules, data.Type) && len(f.Modules) < mostNamed {
			f.Modules = append(f.Modules, data.Type)
		}
	}
}

// Module implements [parser.ModuleVisitor].
func (w *jsonlWriter) Module(data *parser.ModuleData) {
	w.describe(data.Type)
	w.raw(`,"value":`)
	module.WriteJSON(data, &w.jsonBuffer)
}

// Module implements [parser.ModuleVisitor]. The payload's length goes first, so a long one was measured by the check.
func (w *respWriter) Module(data *parser.ModuleData) {
	const textVersion = 3
	p, id := w.key.plan, data.ID
	size, isLong := w.key.dump.moduleSizes[w.entry.Offset]
	if w.body.Reset(); !isLong {
		p.writeBody(&w.body, data)
		size = int64(w.body.Len())
	}
	var opening, closing []byte
	version := uint16(payloadVersion)
	if p.asText(data) {
		id += textVersion - uint64(data.Version)
		opening = rdbwrite.AppendLength64([]byte{byte(parser.ItemString)}, uint64(size))
		closing = []byte{byte(parser.ItemEnd)}
	} else if isCBOR(data) {
		version = cborPayloadVersion
	}
	opening = append(rdbwrite.AppendLength64([]byte{byte(parser.LayoutModule)}, id), opening...)
	closing = binary.LittleEndian.AppendUint16(closing, version)

	w.key.Command("RESTORE", 2)
	w.key.Word("0")
	w.key.Stream(len(opening)+int(size)+len(closing)+8, func(out io.Writer) {
		payload := &rdbwrite.Writer{To: out} // whose errors stick
		if _, _ = payload.Write(opening); isLong {
			p.writeBody(payload, data)
		} else {
			_, _ = payload.Write(w.body.Bytes())
		}
		_, _ = payload.Write(closing)
		_ = payload.WriteChecksum()
	})
}

// Omissions says what commands cannot carry of the modules' data in the dumps.
func (p *Plan) Omissions() (omissions []string) {
	if slices.Contains(p.Features.Modules, module.SeriesType) {
		omissions = append(omissions, "time series may lose their compaction rules: check with TS.INFO, and make them again with TS.CREATERULE")
	}
	var hasCBOR, hasIndexes bool
	for d := range p.dumps {
		hasCBOR = hasCBOR || d.info.ModuleVersions[module.JSONType] == module.CBORVersion
		hasIndexes = hasIndexes || slices.ContainsFunc(d.info.Modules, module.IsIndexType)
	}
	if hasCBOR && p.options.Settings.Sizing.Target == "" && slices.Contains(p.Features.Modules, module.JSONType) {
		omissions = append(omissions, "the documents load only into Redis 8.8 or later; for another server, name it with "+wording.Say("Sizing.Target"))
	}
	if hasIndexes {
		omissions = append(omissions, "search indexes are not carried: make them again with FT.CREATE, or "+useFormat("rdb"))
	}
	return omissions
}
