package memory

import (
	"cmp"
	"slices"
)

const (
	clusterSlots = 16384
	// Past this many databases, further ones share the row OtherDatabases.
	maxDatabases = 1024
)

// OtherDatabases stands for all the databases that have no row of their own.
const OtherDatabases = -1

// A Resident is a key that a server keeps after loading a dump.
type Resident struct {
	DB, Slot, NameLen int
	Allocated         int64
	HasTTL, FieldTTLs bool
}

// Parts splits memory in the spirit of MEMORY STATS.
type Parts struct {
	Values       int64 `json:"values"`
	KeyNames     int64 `json:"key_names"`
	MainTables   int64 `json:"main_tables"`
	ExpiryTables int64 `json:"expiry_tables"`
	SlotTables   int64 `json:"slot_tables"` // what cluster mode adds to track the keys of each slot
}

func (p *Parts) add(other Parts) {
	p.Values += other.Values
	p.KeyNames += other.KeyNames
	p.MainTables += other.MainTables
	p.ExpiryTables += other.ExpiryTables
	p.SlotTables += other.SlotTables
}

func (p *Parts) sum() int64 {
	return p.Values + p.KeyNames + p.MainTables + p.ExpiryTables + p.SlotTables
}

// Restore is the used_memory of a server that has loaded a dump, less that of an empty one.
type Restore struct {
	Bytes     int64      `json:"restore_bytes"`
	Parts     Parts      `json:"breakdown"`
	Databases []Database `json:"databases"` // in ascending order
}

// A Database is one database's share of a [Restore].
type Database struct {
	DB      int   `json:"db"`
	Keys    int64 `json:"keys"`
	WithTTL int64 `json:"with_ttl"`
	Bytes   int64 `json:"restore_bytes"`
}

// Add adds the figures of another server.
func (r *Restore) Add(other Restore) {
	r.Bytes += other.Bytes
	r.Parts.add(other.Parts)
	r.Databases = append(make([]Database, 0, len(r.Databases)), r.Databases...) // copies of r keep theirs
	for _, db := range other.Databases {
		r.addRow(db)
	}
}

func (r *Restore) addRow(db Database) {
	i, found := slices.BinarySearchFunc(r.Databases, db.DB, func(row Database, n int) int { return cmp.Compare(row.DB, n) })
	if !found {
		r.Databases = slices.Insert(r.Databases, i, Database{DB: db.DB})
	}
	row := &r.Databases[i]
	row.Keys, row.WithTTL, row.Bytes = row.Keys+db.Keys, row.WithTTL+db.WithTTL, row.Bytes+db.Bytes
}

// A Tally adds up the keys of one server, and the tables that hold them.
type Tally struct {
	model     *Model
	databases map[int]*database
	db        int
	current   *database
	// With a table for each slot: the counts of the current database, and the slots in use.
	slots     *[clusterSlots]entries
	usedSlots []uint16
}

// entries counts what goes into the tables of one database or slot.
type entries struct{ keys, withTTL, withFieldTTLs int64 }

func (e *entries) count(k *Resident, keys int64) {
	e.keys += keys
	e.withTTL += keys * bit(k.HasTTL)
	e.withFieldTTLs += keys * bit(k.FieldTTLs)
}

type database struct {
	entries
	allocated, names int64
	slotTables       Parts
}

// NewTally returns an empty tally.
func (m *Model) NewTally() *Tally {
	t := &Tally{model: m, databases: map[int]*database{}}
	if m.cluster.slotTables {
		t.slots = new([clusterSlots]entries)
	}
	return t
}

// Add counts a key. Its Slot matters only in cluster mode.
func (t *Tally) Add(k Resident) { t.AddMany(&k, 1) }

// BySlot reports whether the server keeps a table for each slot.
func (t *Tally) BySlot() bool { return t.slots != nil }

// AddMany counts one or more keys that are like k.
func (t *Tally) AddMany(k *Resident, keys int64) {
	if t.current == nil || k.DB != t.db {
		t.selectDB(k.DB)
	}
	db := t.current
	db.count(k, keys)
	db.allocated += keys * k.Allocated
	db.names += keys * int64(k.NameLen)
	if t.slots != nil {
		slot := uint16(k.Slot) % clusterSlots
		if t.slots[slot].keys == 0 {
			t.usedSlots = append(t.usedSlots, slot)
		}
		t.slots[slot].count(k, keys)
	}
}

// selectDB settles the slots of the database that it leaves. A server writes each database in one run.
func (t *Tally) selectDB(number int) {
	if t.current != nil {
		t.current.slotTables.add(t.openSlotTables())
	}
	for _, slot := range t.usedSlots {
		t.slots[slot] = entries{}
	}
	t.db, t.usedSlots = number, t.usedSlots[:0]
	if t.databases[number] == nil && len(t.databases) >= maxDatabases {
		number = OtherDatabases
	}
	if t.databases[number] == nil {
		t.databases[number] = new(database)
	}
	t.current = t.databases[number]
}

func (t *Tally) openSlotTables() (parts Parts) {
	known := map[entries]Parts{} // slots hold much the same numbers of keys
	for _, slot := range t.usedSlots {
		e := t.slots[slot]
		if _, ok := known[e]; !ok {
			known[e] = t.model.keyspace(e)
		}
		parts.add(known[e])
	}
	return parts
}

// Restore returns the total so far.
func (t *Tally) Restore() Restore {
	m, restore := t.model, Restore{Databases: []Database{}}
	for number, db := range t.databases {
		parts := db.slotTables
		if t.slots == nil {
			parts = m.keyspace(db.entries)
		} else if db == t.current {
			parts.add(t.openSlotTables())
		}
		// Each key's own bytes hold its name, and on older servers its entry and slot links.
		own := Parts{KeyNames: db.names, SlotTables: db.keys * m.cluster.keyLinks}
		if m.keyLayout != keyInObject {
			own.MainTables = db.keys * dictEntrySize
		}
		own.Values = db.allocated - own.sum()
		parts.add(own)
		if m.cluster.nameIndex {
			parts.SlotTables += nameIndexSize(db.keys, db.names)
		}
		restore.Bytes += parts.sum()
		restore.Parts.add(parts)
		restore.addRow(Database{DB: number, Keys: db.keys, WithTTL: db.withTTL, Bytes: parts.sum()})
	}
	return restore
}

// keyspace returns the cost of the tables of one database, or of one slot.
func (m *Model) keyspace(e entries) (parts Parts) {
	table := func(n int64) int64 {
		if n == 0 {
			return 0
		}
		parts.SlotTables += m.cluster.perTable
		return m.array(m.slotsFor(n), n, m.bareEntries).real
	}
	parts.MainTables, parts.ExpiryTables = table(e.keys), table(e.withTTL)
	if m.keyLayout != keyInObject {
		parts.MainTables -= e.keys * dictEntrySize // counted with each key
	}
	if m.fieldTTLs == volatileSet {
		index := table(e.withFieldTTLs)
		parts.ExpiryTables += index
	}
	if m.cluster.makesExpiryTables && e.withTTL == 0 {
		parts.SlotTables += m.cluster.perTable
	}
	parts.SlotTables += m.cluster.perSlot
	return parts
}

// nameIndexSize estimates the radix tree in which a cluster node up to Redis 6.2
// keeps each name again. Its shape depends on the names themselves.
func nameIndexSize(keys, nameBytes int64) int64 {
	const nodesPerKey = 32
	return keys*nodesPerKey + nameBytes
}
