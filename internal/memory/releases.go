package memory

import (
	"sync"

	"github.com/rdblens/rdblens/parser"
)

// A release is all that sets one series of a server apart from the others.
type release struct {
	name       string
	checked    bool // against a real server's answers
	rdbVersion int  // that it writes, and the newest that it loads

	quantum // of the jemalloc that it bundles

	// What MEMORY USAGE reports with the allocator's rounding.
	roundsStrings, roundsTinyStrings, roundsEmbstr, roundsBlobs, roundsKeyObject, roundsHashEntries bool

	samples               bool // it scales up the average element, and does not keep a running total
	averagesListElements  bool // and not nodes, which moves the rounding of that average
	hidesName             bool // it leaves out a name that is inside the object, except in an embstr
	hidesModuleObject     bool // it leaves out the whole object of a module's value, even where it counts others
	shortZSetEntries      bool // it takes a sorted set's dictEntry for one with no value
	reportsArgumentAsName bool // it sizes the command's copy of the name, which never has the one-byte header

	// An earlier or later patch release than the one modelled may differ. If set, patch adjusts for it.
	patch func(r *release, level int)

	fixedStringHeader     bool
	sds8Limit, sds16Limit int64 // lengths from which a string needs the next header

	keyLayout      keyLayout
	embed          embedRule
	embedLimit     int64
	sharesIntegers bool // values from 0 to 9,999 need no object of their own

	quicklists, listpacks, smallListpacks bool // the last: sets and lists can be a bare listpack
	bareNodes                             bool // a list element larger than a node is not packed
	boxesElements                         bool // each element of a table is a string object
	quicklistSize, quicklistNodeSize      int64

	buckets            bool  // tables are Valkey's 64-byte buckets, not chains of dictEntry
	tableSize          int64 // sizeof(dict) or sizeof(hashtable)
	hashMetadata       int64 // after that struct in a hash, and reported
	hiddenMetadata     int64 // after it in a set or hash, and not reported
	bareSetEntries     bool  // a member that is alone in its slot needs no dictEntry
	bareEntries        bool  // nor does a key, or a field or member that shares a block with its value
	reportsBareEntries bool
	presizesOnLoad     bool // a hash or sorted set gets its whole table before its elements
	// Whether a packed value that outgrows its limits gets a table of the right size.
	presizesHashes, presizesZSets bool
	reservesAll                   bool // a hash that does so while loading then asks for room for all its fields, not the rest

	hashEntry                    hashEntryLayout
	fieldTTLs                    fieldTTLLayout
	fieldTTLSize, listpackExSize int64
	dropsDeadFields              bool // while loading; other releases load them, and free them later

	shortestScores   bool  // packed scores have about as few digits as will do, not 17
	skiplistHead     cost  // zset, zskiplist and the head node
	skiplistSize     int64 // of the zskiplist instead, where its size class depends on the allocator
	skiplistNodeSize int64
	embedsMembers    bool // in their skiplist nodes

	stream         streamLayout
	vectorSets     bool
	bundlesModules bool // its packages and images load JSON, search, time series and the probabilistic types
	loadsScripts   bool // that a dump has cached

	cluster clusterLayout
	// The used_memory of a server with no keys.
	empty, emptyCluster int64
	replBacklog         int64 // by default
}

type keyLayout uint8

const (
	keyApart    keyLayout = iota // dictEntry, sds and robj are three blocks
	keyInEntry                   // the name is inside the dictEntry
	keyInObject                  // name and deadline are inside the robj
)

// An embedRule says what must fit embedLimit for a string to be an embstr.
type embedRule uint8

const (
	embedByValue    embedRule = iota // the value's length
	embedByLengths                   // the lengths of name and value
	embedByObject                    // the whole object
	embedByEstimate                  // the whole object, supposing that the name has a one-byte header
	embedCompact                     // the whole object, in which the value replaces the pointer to it
)

type hashEntryLayout uint8

const (
	fieldApart     hashEntryLayout = iota // field and value are two sds strings
	fieldWithFlags                        // the field is an mstr
	fieldWithValue                        // the field's block holds a short value, and points to a long one
)

type fieldTTLLayout uint8

const (
	noFieldTTLs fieldTTLLayout = iota
	ebuckets                   // Redis: packed as triples, or an ExpireMeta on each field
	volatileSet                // Valkey: always a table, with an index of time windows
)

type streamLayout struct {
	size, groupSize, pendingSize, consumerSize int64

	roundsNodes                  bool
	hidesStruct                  bool // size is not reported
	measuresTrees                bool // radix trees are reported as allocated, not guessed from their node counts
	countsAll                    bool // name trees and the index of pending entries are reported too
	idempotency, countsProducers bool
}

type clusterLayout struct {
	keyLinks, reportedKeyLinks int64 // bytes in each dictEntry that chain the keys of a slot
	nameIndex                  bool  // a radix tree holds every name again, after its slot
	slotTables                 bool  // each slot has tables of its own
	makesExpiryTables          bool  // a slot record creates the expiry table, even if that stays empty
	perTable, perSlot          int64
	databases                  bool // other than 0
}

// history lists each release by what it changed from the one that it follows.
var history = []struct {
	name, follows string
	checked       bool
	change        func(*release)
}{
	{"redis-3.0", "", false, func(r *release) {
		r.rdbVersion, r.empty, r.emptyCluster, r.quantum = 6, 820_000, 1_530_000, systemQuantum
		r.fixedStringHeader, r.embedLimit, r.sharesIntegers, r.boxesElements = true, 39, true, true
		r.tableSize, r.skiplistHead, r.skiplistNodeSize = 96, exact(688), 24
		r.samples, r.cluster.nameIndex, r.replBacklog = true, true, 1<<20
	}},
	{"redis-3.2", "redis-3.0", false, func(r *release) {
		r.rdbVersion, r.quantum = 7, bundledQuantum
		r.fixedStringHeader, r.sds8Limit, r.sds16Limit, r.embedLimit = false, 256, 65536, 44
		r.quicklists, r.quicklistSize, r.quicklistNodeSize = true, 40, 32
	}},
	{"redis-4.0", "redis-3.2", true, func(r *release) {
		r.rdbVersion, r.boxesElements, r.reportsArgumentAsName, r.loadsScripts = 8, false, true, true
		r.skiplistHead.reported = 16 - r.tableSize // it reports the zset, and not its dict, zskiplist or head node
	}},
	{"redis-5.0", "redis-4.0", true, func(r *release) {
		r.rdbVersion, r.skiplistHead, r.reportsArgumentAsName, r.presizesOnLoad = 9, exact(48+1280), false, true
		r.stream = streamLayout{size: 40, hidesStruct: true, groupSize: 32, pendingSize: 24, consumerSize: 24}
	}},
	{"redis-6.0", "redis-5.0", true, func(r *release) {
		r.skiplistHead, r.roundsStrings, r.roundsTinyStrings = exact(688), true, true
		r.patch = func(r *release, level int) { r.roundsStrings = level >= 9 }
	}},
	{"redis-6.2", "redis-6.0", true, func(r *release) {
		r.empty, r.stream.hidesStruct = 870_000, false
		r.patch = func(r *release, level int) { r.stream.hidesStruct, r.stream.roundsNodes = level < 5, level >= 12 }
	}},
	{"redis-7.0", "redis-6.2", true, func(r *release) {
		r.rdbVersion, r.empty, r.emptyCluster = 10, 890_000, 1_610_000
		r.roundsEmbstr, r.roundsBlobs, r.listpacks, r.presizesHashes = true, true, true, true
		r.tableSize, r.quicklistNodeSize, r.stream.size, r.stream.groupSize = 56, 40, 80, 40
		r.stream.roundsNodes, r.loadsScripts = true, false
		r.patch = func(r *release, level int) { r.stream.roundsNodes = level >= 10 }
		r.cluster = clusterLayout{keyLinks: 16, reportedKeyLinks: 16}
	}},
	{"redis-7.2", "redis-7.0", true, func(r *release) {
		r.rdbVersion, r.smallListpacks, r.bareSetEntries = 11, true, true
		r.presizesZSets, r.shortestScores = true, true
		r.stream.consumerSize, r.cluster.reportedKeyLinks = 32, 8
	}},
	{"redis-7.4", "redis-7.2", true, func(r *release) {
		r.rdbVersion, r.empty, r.emptyCluster = 12, 970_000, 2_300_000
		r.hashEntry, r.fieldTTLs, r.fieldTTLSize, r.listpackExSize = fieldWithFlags, ebuckets, 18, 32
		r.bareNodes = true
		r.cluster = clusterLayout{slotTables: true, perTable: 64}
	}},
	{"redis-8.0", "redis-7.4", true, func(r *release) {
		r.vectorSets, r.bundlesModules, r.averagesListElements, r.cluster.perSlot = true, true, true, 2496
	}},
	{"redis-8.2", "redis-8.0", false, func(r *release) {
		r.keyLayout, r.embed, r.embedLimit, r.roundsKeyObject = keyInObject, embedByEstimate, 64, true
		r.sds8Limit, r.sds16Limit, r.sharesIntegers, r.bareEntries = 253, 65531, false, true
		r.stream.size, r.stream.pendingSize, r.shortZSetEntries = 112, 32, true
		r.patch = func(r *release, level int) { r.hidesName = level < 2 }
	}},
	{"redis-8.4", "redis-8.2", false, func(r *release) {
		r.roundsBlobs, r.roundsTinyStrings, r.roundsKeyObject = false, false, false
		r.samples, r.shortZSetEntries, r.quicklistSize, r.hiddenMetadata = false, false, 48, 8
		r.skiplistHead, r.skiplistSize = exact(16+640), 40
		r.stream = streamLayout{size: 112, groupSize: 56, pendingSize: 64, consumerSize: 32, measuresTrees: true, countsAll: true}
	}},
	{"redis-8.6", "redis-8.4", true, func(r *release) {
		r.rdbVersion, r.empty, r.emptyCluster = 13, 730_000, 2_280_000
		r.embed, r.embedLimit, r.roundsKeyObject = embedByLengths, 41, true
		r.hashEntry, r.fieldTTLSize, r.listpackExSize, r.reservesAll = fieldWithValue, 16, 24, true
		r.skiplistNodeSize, r.embedsMembers = 16, true
		r.stream.size, r.stream.idempotency = 160, true
		r.cluster.makesExpiryTables = true
	}},
	{"redis-8.8", "redis-8.6", true, func(r *release) {
		r.rdbVersion, r.cluster.perSlot = 14, 32
		r.stream.groupSize, r.stream.countsProducers = 64, true
	}},
	{"valkey-7.2", "redis-7.2", true, func(*release) {}},
	{"valkey-8.0", "valkey-7.2", true, func(r *release) {
		r.empty, r.emptyCluster, r.bareNodes, r.reportsBareEntries = 950_000, 2_300_000, true, true
		r.replBacklog = 10 << 20
		r.keyLayout, r.cluster = keyInEntry, clusterLayout{slotTables: true, perTable: 64}
	}},
	{"valkey-8.1", "valkey-8.0", true, func(r *release) {
		r.keyLayout, r.embed, r.embedLimit, r.roundsKeyObject = keyInObject, embedByEstimate, 64, true
		r.sds8Limit, r.sds16Limit, r.sharesIntegers = 253, 65531, false
		r.buckets, r.tableSize, r.hashEntry, r.roundsHashEntries = true, 72, fieldWithValue, true
		r.stream.measuresTrees, r.cluster.perTable, r.hidesName, r.hidesModuleObject = true, 96, true, true
		r.patch = func(r *release, level int) { r.hidesName = level < 4 }
	}},
	{"valkey-9.0", "valkey-8.1", true, func(r *release) {
		r.rdbVersion, r.empty, r.emptyCluster = 80, 880_000, 2_720_000
		r.hidesName, r.fieldTTLs, r.fieldTTLSize, r.hashMetadata = false, volatileSet, 8, 8
		r.embed, r.cluster.databases, r.hidesModuleObject = embedByObject, true, false
	}},
	{"valkey-9.1", "valkey-9.0", true, func(r *release) {
		r.empty, r.emptyCluster = 910_000, 2_740_000
		r.embed, r.embedLimit, r.tableSize, r.dropsDeadFields = embedCompact, 128, 80, true
		r.skiplistHead, r.skiplistNodeSize, r.embedsMembers = exact(16+640).reportedAs(16+528), 17, true
	}},
}

// revisions counts the corrections that have changed a model's figures, so that
// a comparison with a report that was saved before one does not take it for growth.
var revisions = map[string]int{"redis-3.0": 1, "redis-3.2": 1, "redis-4.0": 1, "redis-6.0": 1, "redis-8.2": 1, "valkey-8.1": 1}

// releases returns every release, oldest first within each product.
var releases = sync.OnceValue(func() []release {
	all := make([]release, len(history))
	for i, step := range history {
		for _, earlier := range all[:i] {
			if earlier.name == step.follows {
				all[i] = earlier
			}
		}
		all[i].name, all[i].checked, all[i].patch = step.name, step.checked, nil
		step.change(&all[i])
	}
	return all
})

// firstValkeyRDB is the first RDB version under Valkey's own magic word.
const firstValkeyRDB = 80

func (r *release) magic() string {
	if r.rdbVersion >= firstValkeyRDB {
		return parser.MagicValkey
	}
	return parser.MagicRedis
}
