package memory

import (
	"github.com/rdblens/rdblens/analyze/redisconf"
	"github.com/rdblens/rdblens/analyze/summary"
	"github.com/rdblens/rdblens/internal/arith"
	"github.com/rdblens/rdblens/internal/module"
)

const (
	clusterSlots = 16384
	// Past this many databases, further ones share the row OtherDatabases.
	maxDatabases = 1024
)

// A Resident is a key that a server keeps after loading a dump.
type Resident struct {
	DB, Slot, NameLen  int
	Allocated, Padding int64
	HasTTL, FieldTTLs  bool
	Packing            *summary.Packing // of its Size; nil will do for a zero one
}

// A Keyspace adds up the keys of one server, and the tables that hold them.
type Keyspace struct {
	model     *Model
	databases map[int]*database
	db        int
	current   *database
	// With a table for each slot: the counts of the current database, and the slots in use.
	slots     *[clusterSlots]entries
	usedSlots []uint16
	names     *nameIndex
	repacking repacking
	padding   int64
	shared    module.Shared
}

// entries counts what goes into the tables of one database or slot.
type entries struct{ keys, withTTL, withFieldTTLs int64 }

func (e *entries) count(key *Resident, keys int64) {
	e.keys += keys
	e.withTTL += keys * int64(arith.OneIf(key.HasTTL))
	e.withFieldTTLs += keys * int64(arith.OneIf(key.FieldTTLs))
}

type database struct {
	entries
	allocated, names int64
	slotTables       summary.Parts
}

// NewKeyspace returns an empty keyspace.
func (m *Model) NewKeyspace() *Keyspace {
	k := &Keyspace{model: m, databases: map[int]*database{}, repacking: repacking{m.limits, map[tableGroup]cost{}}}
	if m.cluster.slotTables {
		k.slots = new([clusterSlots]entries)
	} else if m.cluster.nameIndex {
		k.names = new(nameIndex)
	}
	return k
}

// BySlot reports whether the server keeps a table for each slot.
func (k *Keyspace) BySlot() bool { return k.slots != nil }

// Add counts one or more keys that are like key. Their Slot matters only if BySlot.
func (k *Keyspace) Add(key *Resident, keys int64) {
	if k.current == nil || key.DB != k.db {
		k.selectDB(key.DB)
	}
	db := k.current
	db.count(key, keys)
	db.allocated += keys * key.Allocated
	k.padding += keys * key.Padding
	db.names += keys * int64(key.NameLen)
	if key.Packing != nil && key.Packing.Limit != redisconf.NoLimit && !k.model.hasConfig {
		k.repacking.add(k.model, db, key.Packing, keys)
	}
	if k.slots != nil {
		slot := uint16(key.Slot) % clusterSlots
		if k.slots[slot].keys == 0 {
			k.usedSlots = append(k.usedSlots, slot)
		}
		k.slots[slot].count(key, keys)
	}
}

// selectDB settles the slots of the database that it leaves. A server writes each database in one run.
func (k *Keyspace) selectDB(number int) {
	if k.current != nil {
		addParts(&k.current.slotTables, k.openSlotTables())
	}
	for _, slot := range k.usedSlots {
		k.slots[slot] = entries{}
	}
	k.db, k.usedSlots = number, k.usedSlots[:0]
	if k.databases[number] == nil && len(k.databases) >= maxDatabases {
		number = summary.OtherDatabases
	}
	if k.databases[number] == nil {
		k.databases[number] = new(database)
	}
	k.current = k.databases[number]
}

func (k *Keyspace) openSlotTables() (parts summary.Parts) {
	for _, slot := range k.usedSlots {
		addParts(&parts, k.model.keyTables(k.slots[slot]))
	}
	return parts
}

// Restore returns the total so far.
func (k *Keyspace) Restore() summary.Restore {
	m, restore := k.model, summary.Restore{Databases: []summary.Database{}}
	for limit, value := range k.repacking.limits {
		if value > m.limits[limit] {
			raiseAssumedLimit(&restore, redisconf.Limit(limit), value)
		}
	}
	repacked, entrySize, padding := k.repacking.byDatabase(), m.sizeClass(dictEntrySize), k.padding
	for number, db := range k.databases {
		parts := db.slotTables
		if k.slots == nil {
			parts = m.keyTables(db.entries)
		} else if db == k.current {
			addParts(&parts, k.openSlotTables())
		}
		// Each key's own bytes hold its name, and on older servers its entry and slot links.
		own := summary.Parts{KeyNames: db.names, SlotTables: db.keys * (m.sizeClass(dictEntrySize+m.cluster.keyLinks) - entrySize)}
		if m.keyLayout != keyInObject {
			own.MainTables = db.keys * entrySize
		}
		own.Values = db.allocated - repacked[db].real - sumParts(&own)
		restore.Repacked, padding = restore.Repacked+repacked[db].real, padding-repacked[db].padding
		if !m.buckets && !m.bareEntries {
			padding += db.withTTL * m.block(dictEntrySize).padding
		}
		addParts(&parts, own)
		if k.names != nil {
			parts.SlotTables += k.names.size(&m.release, db.keys, db.names)
		}
		restore.Bytes += sumParts(&parts)
		addParts(&restore.Parts, parts)
		addDatabase(&restore, summary.Database{DB: number, Keys: db.keys, WithTTL: db.withTTL, Bytes: sumParts(&parts)})
	}
	shared := k.shared.Cost(m.moduleServer())
	restore.Bytes, restore.Parts.Shared = restore.Bytes+shared.Bytes, shared.Bytes
	restore.OnSystemJemalloc = restore.Bytes + padding + shared.Padding
	return restore
}

// TablesBySlot reports whether the server keeps key tables for each slot, not for each database.
func (m *Model) TablesBySlot() bool { return m.cluster.slotTables }

// KeyTables returns what the tables of one database or slot take beside its keys' own Allocated.
func (m *Model) KeyTables(keys, withTTL int64) int64 {
	parts := m.keyTables(entries{keys: keys, withTTL: withTTL})
	return sumParts(&parts)
}

// keyTables returns the cost of the tables of one database, or of one slot.
func (m *Model) keyTables(e entries) (parts summary.Parts) {
	table := func(n int64) int64 {
		if n == 0 {
			return 0
		}
		parts.SlotTables += m.cluster.perTable
		return m.array(m.slotsFor(n), n, m.bareEntries).real
	}
	parts.MainTables, parts.ExpiryTables = table(e.keys), table(e.withTTL)
	if m.keyLayout != keyInObject {
		parts.MainTables -= e.keys * m.sizeClass(dictEntrySize) // counted with each key
	}
	if m.fieldTTLs == volatileSet {
		parts.ExpiryTables += table(e.withFieldTTLs)
	}
	if m.cluster.makesExpiryTables && e.withTTL == 0 {
		parts.SlotTables += m.cluster.perTable
	}
	parts.SlotTables += m.cluster.perSlot
	parts.MainTables += m.perDatabase
	return parts
}
