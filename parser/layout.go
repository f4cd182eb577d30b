package parser

import "fmt"

// Layout is the way in which a value is stored in the file. Those that Redis
// writes equal their type byte.
type Layout uint8

// The layouts. A table is stored element by element, a quicklist or stream as a
// run of blocks, and a zipmap, ziplist, intset or listpack as a single block.
const (
	LayoutString             Layout = 0
	LayoutListTable          Layout = 1
	LayoutSetTable           Layout = 2
	LayoutZSetTextTable      Layout = 3
	LayoutHashTable          Layout = 4
	LayoutZSetTable          Layout = 5
	LayoutModule             Layout = 7
	LayoutHashZipmap         Layout = 9
	LayoutListZiplist        Layout = 10
	LayoutSetIntset          Layout = 11
	LayoutZSetZiplist        Layout = 12
	LayoutHashZiplist        Layout = 13
	LayoutQuicklistZiplists  Layout = 14
	LayoutStream1            Layout = 15
	LayoutHashListpack       Layout = 16
	LayoutZSetListpack       Layout = 17
	LayoutQuicklist          Layout = 18
	LayoutStream2            Layout = 19
	LayoutSetListpack        Layout = 20
	LayoutStream3            Layout = 21
	LayoutHashTTLTableRC     Layout = 22
	LayoutHashTTLListpackRC  Layout = 23
	LayoutHashTTLTable       Layout = 24
	LayoutHashTTLListpack    Layout = 25
	LayoutStream4            Layout = 26
	LayoutStream5            Layout = 27
	LayoutArray              Layout = 28
	LayoutTemplateListpack   Layout = 30
	LayoutTemplateTable      Layout = 32
	LayoutKeyDBCron          Layout = 64
	LayoutValkeyHashTTLTable Layout = 128 + 22
	LayoutDragonflyJSON      Layout = 128 + 30
	LayoutDragonflyHashTTL   Layout = 128 + 31
	LayoutDragonflySetTTL    Layout = 128 + 32
)

// The opcodes: first bytes of the records that are not keys.
const (
	OpEnterpriseLRU  = 107
	OpEnterpriseSlot = 121
	OpDragonflyFlags = 220
	OpTemplate       = 242
	OpKeyMetadata    = 243 // in a Redis dump
	OpSlotImport     = 243 // in a Valkey dump
	OpSlotInfo       = 244
	OpFunction       = 245
	OpFunctionRC     = 246
	OpModuleAux      = 247
	OpIdle           = 248
	OpFreq           = 249
	OpAux            = 250
	OpResize         = 251
	OpExpiryMs       = 252
	OpExpirySeconds  = 253
	OpSelectDB       = 254
	OpEnd            = 255
)

// HasFieldTTLs reports whether elements in this layout can expire.
func (l Layout) HasFieldTTLs() bool {
	return LayoutHashTTLTableRC <= l && l <= LayoutHashTTLListpack ||
		l == LayoutValkeyHashTTLTable || l == LayoutDragonflyHashTTL || l == LayoutDragonflySetTTL
}

// A meaning is what the first byte of a record announces. Products disagree on
// the bytes from 22 to 243, so each dump gets its own table.
type meaning struct {
	isKey  bool
	typ    Type
	layout Layout
}

func (r *Reader) chooseMeanings() {
	r.meanings = [256]meaning{}
	add := func(typ Type, layouts ...Layout) {
		for _, layout := range layouts {
			r.meanings[layout%128] = meaning{true, typ, layout}
		}
	}
	add(TypeString, LayoutString)
	add(TypeList, LayoutListTable, LayoutListZiplist, LayoutQuicklistZiplists, LayoutQuicklist)
	add(TypeSet, LayoutSetTable, LayoutSetIntset, LayoutSetListpack)
	add(TypeZSet, LayoutZSetTextTable, LayoutZSetTable, LayoutZSetZiplist, LayoutZSetListpack)
	add(TypeHash, LayoutHashTable, LayoutHashZipmap, LayoutHashZiplist, LayoutHashListpack)
	add(TypeStream, LayoutStream1, LayoutStream2, LayoutStream3)
	add(TypeModule, LayoutModule)
	switch {
	case r.info.Magic == MagicValkey:
		add(TypeHash, LayoutValkeyHashTTLTable)
	case r.info.Server == ServerDragonfly:
		add(TypeHash, LayoutValkeyHashTTLTable, LayoutDragonflyHashTTL)
		add(TypeSet, LayoutDragonflySetTTL)
		add(TypeModule, LayoutDragonflyJSON)
	case r.info.RDBVersion == 9:
		add(TypeModule, LayoutKeyDBCron)
	case r.redisSince(12):
		add(TypeHash, LayoutHashTTLTableRC, LayoutHashTTLListpackRC, LayoutHashTTLTable, LayoutHashTTLListpack)
		add(TypeStream, LayoutStream4, LayoutStream5)
		add(TypeArray, LayoutArray)
	}
	if r.redisSince(15) {
		add(TypeHash, LayoutTemplateListpack, LayoutTemplateTable)
	}
}

func (r *Reader) redisSince(version int) bool {
	return r.info.Magic == MagicRedis && r.info.RDBVersion >= version
}

// refuse stops at a record whose size cannot be known, and names it if it can.
func (r *Reader) refuse(code byte, offset int64) {
	if name := r.nameOfUnreadable(code); name != "" {
		r.failAt(offset, fmt.Errorf("%w: record type %d, %s", ErrUnsupported, code, name))
		return
	}
	r.failAt(offset, fmt.Errorf("%w: no record type %d is known in RDB version %d", ErrCorrupt, code, r.info.RDBVersion))
}

func (r *Reader) nameOfUnreadable(code byte) string {
	var names map[byte]string
	switch {
	case code == 6:
		return "a module value of a Redis 4.0 release candidate, which only its module can read"
	case r.info.Magic == MagicValkey:
		names = map[byte]string{
			23: "a Valkey path hash", 24: "a Valkey set with member TTLs", 242: "a command inlined by a Valkey sync",
		}
	case r.info.Server == ServerDragonfly:
		if code >= 200 && code <= 240 {
			return "a part of Dragonfly's own snapshot format (save with df_snapshot_format=false)"
		}
		names = map[byte]string{
			33: "a Dragonfly Bloom filter", 34: "a Dragonfly Bloom filter", 35: "a Dragonfly count-min sketch",
			36: "a Dragonfly top-k sketch", 37: "a Dragonfly cuckoo filter",
		}
	case code >= 100 && code <= 102:
		return "a Redis Enterprise record with no published layout"
	case r.redisSince(14):
		names = map[byte]string{
			29: "a template hash as DUMP writes it", 31: "a template hash as DUMP writes it",
			33: "a rate limiter or roaring bitmap", 34: "a set with member TTLs", 35: "a set with member TTLs",
			36: "a rate limiter", 241: "the mark of a key that is never evicted",
		}
	}
	return names[code]
}
