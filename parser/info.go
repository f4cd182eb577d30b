package parser

import (
	"maps"
	"slices"
	"strconv"
)

// The words that a dump can open with.
const (
	MagicRedis  = "REDIS"
	MagicValkey = "VALKEY"
)

// The products that write dumps.
const (
	ServerRedis     = "redis"
	ServerValkey    = "valkey"
	ServerDragonfly = "dragonfly"
)

// Checksum is the verdict on a dump's CRC.
type Checksum string

// The verdicts. Before the end of the dump there is none.
const (
	ChecksumOK     Checksum = "ok"
	ChecksumAbsent Checksum = "absent" // all zeros, or an RDB version before 5
	ChecksumBad    Checksum = "bad"
)

// Info describes a dump, as far as it has been read. Servers write the fields
// down to Cluster ahead of the first key. What a dump does not record is zero.
type Info struct {
	Magic      string
	RDBVersion int
	Newer      bool // than NewestRedisVersion or ValkeyVersion
	Server     string
	Version    string // of the server, as the file gives it
	Bits       int    // 32 or 64
	SavedAt    int64  // Unix seconds when the save began
	UsedMemory int64  // of the whole server then
	ReplID     string
	ReplOffset int64
	AOF        bool // the dump is the base or preamble of an append-only file
	Cluster    bool // the dump has slot records, as cluster nodes write from Redis 7.4 and Valkey 8.0; a Scanner also goes by its slots

	HighestDB      int
	Seen           [256]bool      // the type bytes and opcodes that occurred
	Modules        []string       // the module types that occurred in values or module data, up to 256
	ModuleVersions map[string]int // the newest encoding version of each of those
	// Scripts counts by length the cached Lua scripts, which servers saved up to
	// Redis 6.2, and Libraries the code of function libraries.
	Scripts, Libraries map[int64]int64

	Checksum Checksum
	CRC      uint64 // of the content, even if the file stores none

	CommandsFollow bool // the input goes on with the commands of an append-only file, which are not read
}

func (r *Reader) noteAux(name, value []byte) {
	info := &r.info
	number, _ := strconv.ParseInt(string(value), 10, 64)
	switch string(name) {
	case "redis-ver":
		if info.Server == ServerRedis { // forks write a nominal one beside their own
			info.Version = string(value)
		}
	case "valkey-ver":
		info.Server, info.Version = ServerValkey, string(value)
	case "df-ver":
		info.Server, info.Version = ServerDragonfly, string(value)
		r.chooseMeanings()
	case "redis-bits":
		info.Bits = int(number)
	case "ctime":
		const year10000 = 253402300800
		if 0 < number && number < year10000 && r.keysRead == 0 { // every key must have the same "now"
			info.SavedAt = number
		}
	case "used-mem":
		info.UsedMemory = max(number, 0)
	case "repl-id":
		info.ReplID = string(value)
	case "repl-offset":
		info.ReplOffset = number
	case "aof-preamble", "aof-base":
		info.AOF = number == 1
	case "slot-info":
		info.Cluster = true
	}
}

// noteModule returns the type name in a module id: nine 6-bit characters above
// a 10-bit version.
func (r *Reader) noteModule(id uint64) string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
	var name [9]byte
	for i := range name {
		name[i] = alphabet[id>>(58-6*i)&63]
	}
	modules := r.info.Modules
	if i := slices.IndexFunc(modules, func(known string) bool { return known == string(name[:]) }); i >= 0 {
		r.noteVersion(modules[i], id)
		return modules[i]
	}
	text := string(name[:])
	if len(modules) < 256 {
		r.info.Modules = append(modules, text)
		r.noteVersion(text, id)
	}
	return text
}

func (r *Reader) noteVersion(typeName string, id uint64) {
	if moduleVersion(id) > r.info.ModuleVersions[typeName] {
		versions := map[string]int{} // copies of the Info keep theirs
		maps.Copy(versions, r.info.ModuleVersions)
		versions[typeName], r.info.ModuleVersions = moduleVersion(id), versions
	}
}
