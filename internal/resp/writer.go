// Package resp writes commands that load keys into a live server through
// redis-cli --pipe.
//
// That client carries on after an error. And if its input is cut, it adds an
// ECHO, whose bytes can complete the command that was under way. So every key
// goes through a script that does nothing unless its last argument is "end",
// and that answers with an error for each key that it leaves out.
package resp

import (
	"bufio"
	"crypto/sha1" //nolint:gosec // Servers name scripts by SHA-1.
	_ "embed"
	"encoding/hex"
	"fmt"
)

var (
	//go:embed load.lua
	loadScript string
	//go:embed record.lua
	recordScript string
)

// lastArgument ends every command.
const lastArgument = "$3\r\nend\r\n"

// Options say what a load does when it cannot simply add a key.
type Options struct {
	Replace      bool // keys take the place of those that exist
	SkipExisting bool // a key that exists is no error
	SkipExpired  bool // nor is a deadline that has passed
}

// A Load is what all the Writers of one output share.
type Load struct {
	script   string
	call     []byte // "EVALSHA" and the script's digest
	record   string // see record.lua
	relative bool
}

// NewLoad returns a Load. The id stands for its input. With relative, deadlines
// are milliseconds from the moment at which a key loads.
func NewLoad(id uint64, options Options, relative bool) *Load {
	expire := "PEXPIREAT"
	if relative {
		expire = "PEXPIRE"
	}
	script := fmt.Sprintf("local replace, skipExisting, skipExpired, expire = %t, %t, %t, '%s'\n%s--end",
		options.Replace, options.SkipExisting, options.SkipExpired, expire, loadScript)
	digest := sha1.Sum([]byte(script)) //nolint:gosec // See the import.
	call := AppendBulk(AppendBulk(nil, "EVALSHA"), hex.EncodeToString(digest[:]))
	return &Load{script, call, fmt.Sprintf("rdblens:tmp:%08x", id>>32), relative}
}

// A Writer writes commands. Write errors stick in its bufio.Writer.
type Writer struct {
	*Load
	out *bufio.Writer
}

// NewWriter returns a Writer of some of the load's commands.
func (l *Load) NewWriter(out *bufio.Writer) *Writer { return &Writer{l, out} }

// Begin writes the commands that come before any key.
func (w *Writer) Begin() {
	w.write(AppendCommand(nil, "SCRIPT", "LOAD", w.script))
	w.write(AppendCommand(nil, "EVAL", recordScript, "0", w.record, "open", "end"))
}

// End writes the command that sums up the keys left out.
func (w *Writer) End() {
	w.write(AppendCommand(nil, "EVAL", recordScript, "0", w.record, "close", "end"))
}

// Failure returns a command that a server answers with the message, as an error.
func Failure(message string) []byte {
	return AppendCommand(nil, "EVAL", "return redis.error_reply(ARGV[1])", "0", "ERR "+message, "end")
}

// Commit gives the staged shards the names prefix0, prefix1 and so on, all or
// none. An empty temporary name stands for a shard with no content. Any key
// named as a shard, whatever its number, counts as one that exists.
func (w *Writer) Commit(prefix []byte, db int, staged []string, deadlines Deadlines) {
	w.write(w.appendArguments(w.openCall(0, 1+len(staged)), db, "commit", deadlines))
	w.writeBulk(prefix)
	for _, name := range staged {
		w.write(AppendBulk(w.out.AvailableBuffer(), name))
	}
	w.endCall()
}

// openCall returns the start of a call of load.lua, up to its keys.
func (w *Writer) openCall(keys, words int) []byte {
	const fixedWords = 9
	return appendInt(append(w.open(fixedWords+keys+words), w.call...), int64(keys))
}

func (w *Writer) appendArguments(b []byte, db int, action string, deadlines Deadlines) []byte {
	b = AppendBulk(appendInt(AppendBulk(b, w.record), int64(db)), action)
	if deadlines.Key == 0 {
		b = AppendBulk(b, "")
	} else {
		b = appendInt(b, deadlines.Key)
	}
	switch {
	case deadlines.FirstField == 0:
		return AppendBulk(b, "")
	case w.relative:
		return AppendBulk(b, "none")
	}
	return appendInt(b, deadlines.FirstField)
}

func (w *Writer) endCall() { _, _ = w.out.WriteString(lastArgument) }

// open returns the start of a command of so many words, in the output's spare room.
func (w *Writer) open(words int) []byte {
	const usualRoom = 4 << 10
	if w.out.Available() < usualRoom {
		_ = w.out.Flush() // its error sticks
	}
	return AppendHead(w.out.AvailableBuffer(), words)
}

func (w *Writer) write(p []byte) { _, _ = w.out.Write(p) }

func (w *Writer) writeBulk(p []byte) {
	w.write(appendLength(w.out.AvailableBuffer(), '$', len(p)))
	w.write(p)
	_, _ = w.out.WriteString("\r\n")
}
