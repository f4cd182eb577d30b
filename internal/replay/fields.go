package replay

import "github.com/rdblens/rdblens/parser"

// A loading Redis expires no key, but takes a hash field for absent if it is due
// by today's clock. Valkey does not.

// dueField marks the error by which a server tells that it got a sum wrong.
const dueField = "DUEFIELD"

// showDueFields turns that off, where the server has the switch.
func (r *Replay) showDueFields() {
	if s := r.server(); !s.valkey && s.atLeast(8, 0) {
		r.copy.writeCommand("DEBUG", "SET-ALLOW-ACCESS-EXPIRED", "1")
	}
}

// hidesDueFields reports whether the server has field deadlines, and may lack that switch.
func (r *Replay) hidesDueFields() bool {
	s := r.server()
	return !s.valkey && s.atLeast(7, 4) && !s.atLeast(8, 6)
}

// addToField copies HINCRBY key field amount. A field that seems absent after that is due, and was counted from 0.
func (r *Replay) addToField(command *parser.Command) treatment {
	const check = "if redis.call('HEXISTS',KEYS[1],ARGV[1])==0 then return {err='" + dueField + "'} end"
	key := r.reader.AppendArgument(nil, parser.MaxKeyLength+1)
	field := r.reader.AppendArgument(nil, parser.MaxKeyLength+1)
	if max(len(key), len(field)) > parser.MaxKeyLength {
		return r.refuse(command, errTooLong)
	}
	r.copy.selectDB(command.DB)
	r.copy.writeWords(1+command.Arguments, []byte("HINCRBY"), key, field)
	r.reader.CopyArguments(r.copy)
	r.copy.writeCommand("EVAL", check, "1", string(key), string(field))
	return copied
}

// persistFields copies HPERSIST key FIELDS count field... It
// would do nothing for a field that is due, so the deadline is first put off.
func (r *Replay) persistFields(command *parser.Command) treatment {
	const year3000 = "32503680000000"
	key := r.reader.AppendArgument(nil, parser.MaxKeyLength+1)
	r.reader.AppendArgument(nil, 0)
	r.reader.AppendArgument(nil, 0)
	r.copy.selectDB(command.DB)
	for left := command.Arguments - 3; left > 0 && r.reader.Err() == nil; left-- {
		field := r.reader.AppendArgument(nil, parser.MaxKeyLength+1)
		if max(len(key), len(field)) > parser.MaxKeyLength {
			return r.refuse(command, errTooLong)
		}
		r.copy.writeCommand("HPEXPIREAT", string(key), year3000, "XX", "FIELDS", "1", string(field))
		r.copy.writeCommand("HPERSIST", string(key), "FIELDS", "1", string(field))
	}
	return copied
}
