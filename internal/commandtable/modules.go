package commandtable

import "strings"

const (
	writesFirst = "writes write,1,,range,0,0,1"
	readsFirst  = "reads read,1,,range,0,0,1"
)

// The commands of the JSON, probabilistic, time series and search modules of Redis and Valkey, as
// their sources register them. A search index is no key. CF.COMPACT is flagged read-only, but is logged.
var moduleCommands = []struct{ prefixes, names, row string }{
	{"JSON.", "ARRAPPEND ARRINSERT ARRPOP ARRTRIM CLEAR DEL FORGET MERGE NUMINCRBY NUMMULTBY NUMPOWBY SET STRAPPEND TOGGLE", writesFirst},
	{"JSON.", "ARRINDEX ARRLEN GET OBJKEYS OBJLEN RESP STRLEN TYPE", readsFirst},
	{"JSON.", "MSET", "writes write,1,,range,-1,0,3"},
	{"JSON.", "MGET", "reads read,1,,range,-2,0,1"},
	{"JSON.", "DEBUG", "reads read,2,,range,0,0,1"},
	{"BF.", "ADD INSERT LOAD LOADCHUNK MADD RESERVE", writesFirst},
	{"BF.", "CARD DEBUG EXISTS INFO MEXISTS SCANDUMP", readsFirst},
	{"CF.", "ADD ADDNX COMPACT DEL INSERT INSERTNX LOADCHUNK RESERVE", writesFirst},
	{"CF.", "COUNT DEBUG EXISTS INFO MEXISTS SCANDUMP", readsFirst},
	{"CMS.", "INCRBY INITBYDIM INITBYPROB", writesFirst},
	{"CMS.", "INFO QUERY", readsFirst},
	{"CMS. TDIGEST.", "MERGE", writesFirst + " read,2,,counted,0,1,1"},
	{"TOPK.", "ADD INCRBY RESERVE", writesFirst},
	{"TOPK.", "COUNT INFO LIST QUERY", readsFirst},
	{"TDIGEST.", "ADD CREATE RESET", writesFirst},
	{"TDIGEST.", "BYRANK BYREVRANK CDF INFO MAX MIN QUANTILE RANK REVRANK TRIMMED_MEAN", readsFirst},
	{"TS.", "ADD ALTER CREATE DECRBY DEL INCRBY", writesFirst},
	{"TS.", "GET INFO RANGE READ REVRANGE", readsFirst},
	{"TS.", "NRANGE NREVRANGE", "reads read,1,,counted,0,1,1"},
	{"TS.", "MADD", "writes write,1,,range,-1,0,3"},
	{"TS.", "CREATERULE DELETERULE", "writes write,1,,range,1,0,1"},
	{"TS.", "MGET MRANGE MREVRANGE QUERYINDEX QUERYLABELS", "reads"},
	{"FT.", "SUGADD SUGDEL", writesFirst},
	{"FT.", "SUGGET SUGLEN", readsFirst},
	// RediSearch 1 kept documents itself, and logs FT.ADD as FT.SAFEADD.
	{"FT.", "ADD SAFEADD ADDHASH SAFEADDHASH DEL SETPAYLOAD OPTIMIZE SYNADD SYNFORCEUPDATE", "writes"},
	{"FT.", "GET MGET", "reads"},
	// In place of FT.CREATE and the like, the module logs a form that may be repeated, and in Redis 8 puts _FT. ahead of it.
	{"FT. _FT.", "ALIASADD ALIASDEL ALIASUPDATE ALTER CREATE DICTADD DICTDEL DROP DROPINDEX SYNUPDATE " +
		"_ALIASADDIFNX _ALIASDELIFX _ALTERIFNX _CREATEIFNX _DROPIFX _DROPINDEXIFX _RESTOREIFNX", "writes"},
	{"FT. _FT.", "AGGREGATE CURSOR HYBRID INFO PROFILE SEARCH SPELLCHECK TAGVALS", "reads"},
	{"FT.", "ALIASLIST DICTDUMP EXPLAIN EXPLAINCLI SYNDUMP _LIST", "reads"},
}

func moduleRows() string {
	var rows strings.Builder
	for _, group := range moduleCommands {
		for prefix := range strings.FieldsSeq(group.prefixes) {
			for name := range strings.FieldsSeq(group.names) {
				rows.WriteString(prefix + name + " " + group.row + "\n")
			}
		}
	}
	return rows.String()
}
