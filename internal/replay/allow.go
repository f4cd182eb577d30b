package replay

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/rdblens/rdblens/internal/commandtable"
	"github.com/rdblens/rdblens/parser"
)

// A treatment is what becomes of a logged command.
type treatment uint8

const (
	refused treatment = iota
	dropped           // it changes no data
	copied
	flushes // and is copied
	namesDB // and is copied; the server must have that database
	persistsFields
	addsToField
	container // its first argument decides
	script    // copied only if scripts are allowed
	cachesScript
	changesLibraries // which are kept from the server, since it would run their code
)

var errTooLong = fmt.Errorf("has an argument of over %d bytes", parser.MaxKeyLength)

// treatments is the allow list.
var treatments = sync.OnceValue(func() map[string]treatment {
	table := map[string]treatment{}
	for c := range commandtable.All() {
		parent, _, isSub := strings.Cut(c.Name, "|")
		switch {
		case c.Writes:
			table[c.Name] = copied
		case c.Reads:
			table[c.Name] = dropped
		}
		if isSub {
			table[parent] = container
		}
	}
	for treatment, names := range map[treatment]string{
		refused: "MIGRATE TRIMSLOTS", // flagged as writes, but one connects to a host, and the other needs a cluster
		// Alone on its server, a transaction is just its commands.
		dropped: "SELECT MULTI EXEC PING PUBLISH SPUBLISH REPLCONF",
		copied:  "PFCOUNT", // it stores the count in the value
		flushes: "FLUSHALL FLUSHDB", namesDB: "MOVE COPY SWAPDB", persistsFields: "HPERSIST", addsToField: "HINCRBY",
		script: "EVAL EVALSHA", cachesScript: "SCRIPT|LOAD SCRIPT|FLUSH",
		changesLibraries: "FUNCTION|LOAD FUNCTION|DELETE FUNCTION|FLUSH FUNCTION|RESTORE",
	} {
		for name := range strings.FieldsSeq(names) {
			table[name] = treatment
		}
	}
	return table
})

// treat acts on a command. A refusal matters only if the moment proves to be after it.
func (r *Replay) treat(command *parser.Command) treatment {
	const longestWord = 64
	var read [][]byte // the arguments that had to be looked at
	what, name := treatments()[string(command.Name)], command.Name
	if what == container {
		read = append(read, bytes.ToUpper(r.reader.AppendArgument(nil, longestWord)))
		what = treatments()[string(name)+"|"+string(read[0])]
	}
	if what == namesDB || what == changesLibraries {
		const mostArguments = 8
		for len(read) < min(command.Arguments, mostArguments) {
			if read = append(read, r.reader.AppendArgument(nil, parser.MaxKeyLength+1)); len(read[len(read)-1]) > parser.MaxKeyLength {
				return r.refuse(command, errTooLong)
			}
		}
	}
	switch {
	case what == refused, bytes.ContainsRune(name, '|'):
		return r.refuse(command, ErrRefused)
	case what == script && !r.options.AllowScripts:
		return r.refuse(command, ErrScript)
	case what == dropped, what == cachesScript && !r.options.AllowScripts:
		return dropped
	case what == changesLibraries:
		var err error
		if r.now.libraries, err = r.now.libraries.after(read); err != nil {
			return r.refuse(command, err)
		}
		return what
	case what == persistsFields:
		return r.persistFields(command)
	case what == addsToField && command.Arguments == 3 && r.hidesDueFields():
		return r.addToField(command)
	case what == namesDB:
		r.copy.needDB(highestDBNamed(string(name), read))
	}
	r.copy.selectDB(command.DB)
	r.copy.writeWords(1+command.Arguments, name, read...)
	r.reader.CopyArguments(r.copy)
	return what
}

func (r *Replay) refuse(command *parser.Command, why error) treatment {
	if r.now.refusal == nil {
		name := "the command" // an unknown name may be the secret alias of a renamed one
		for known := range commandtable.All() {
			if known.Name == string(command.Name) {
				name = known.Name
			}
		}
		r.now.refusal = fmt.Errorf("%s at position %d %w", name, command.Position, why)
	}
	return refused
}

// highestDBNamed reads MOVE key db, SWAPDB db db, and COPY from to [DB db] [REPLACE].
func highestDBNamed(command string, args [][]byte) (highest int) {
	for _, arg := range args[min(map[string]int{"MOVE": 1, "COPY": 2}[command], len(args)):] {
		if db, err := strconv.Atoi(string(arg)); err == nil && db <= parser.MaxDB {
			highest = max(highest, db)
		}
	}
	return highest
}
