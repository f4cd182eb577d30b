package resp

import (
	"bytes"
	"io"
	"strconv"
)

// The bounds of a command.
const (
	// StepBytes is the usual size at which a step ends.
	StepBytes = 256 << 10
	// MostArguments is the most that one command of a step may have, well
	// within the 8,000 that a script can pass on.
	MostArguments = 4000

	stepArguments = 1000
)

// Deadlines are in milliseconds, as the [Load] counts them, or 0 for none.
type Deadlines struct{ Key, FirstField int64 }

// A Key builds one key in steps of bounded size. Each step is a call of
// load.lua, which runs its commands on a temporary key and then renames that
// after the step's number; the last step gives it its real name.
//
// A temporary name thus stands for exactly one content, whichever load made it.
// After a step that fails or is lost, the next finds nothing to build on.
//
// A command is opened with the number of its arguments, less the key, and
// exactly so many must follow.
type Key struct {
	Deadlines

	w         *Writer
	name      []byte
	db        int
	tag       slotTag
	id        uint64
	steps     int // written so far
	stepBytes int

	buf     []byte // the commands of the open step
	words   int    // in the open step, with those that are yet to be added
	command string // the last one, if it may be extended
	count   int    // of its arguments, with those that are yet to be added
	countAt int    // where that goes in buf
	owed    int    // arguments that are yet to be added
	direct  bool   // the command's head is written, and the arguments owed go straight out
	wide    bool   // that command is a WideEntry, and so not a call of the script
}

// Start begins a key, and its commands follow. The id must differ between keys
// whose name or commands differ, across all exports. The name is not copied.
func (k *Key) Start(w *Writer, name []byte, db int, id uint64, stepBytes int) {
	*k = Key{w: w, name: name, db: db, tag: tagFor(name), id: id, stepBytes: stepBytes, buf: k.buf[:0]}
}

// Command opens a command.
func (k *Key) Command(name string, arguments int) {
	if k.full() {
		k.writeStep("more")
	}
	k.closeCommand()
	k.buf = append(k.buf, "$4\r\n0000\r\n"...)
	k.countAt = len(k.buf) - len("0000\r\n")
	k.buf = AppendBulk(k.buf, name)
	k.command, k.count, k.owed = "", arguments, arguments
	k.words += 2 + arguments
}

// Extend is Command for one that takes any number of such arguments: it adds to
// the last command if it can.
func (k *Key) Extend(name string, arguments int) {
	if k.command != name || k.full() {
		k.Command(name, arguments)
		k.command = name
		return
	}
	k.count, k.words, k.owed = k.count+arguments, k.words+arguments, arguments
}

// Run is Command with all its arguments.
func (k *Key) Run(name string, arguments ...string) {
	k.Command(name, len(arguments))
	for _, argument := range arguments {
		k.Word(argument)
	}
}

// WideEntry opens an XADD of over MostArguments. It runs outside the script, so
// the stream must exist, and ExpectLength must follow.
func (k *Key) WideEntry(arguments int) {
	k.writeStep("lend")
	b := AppendBulk(AppendBulk(k.w.open(3+arguments), "XADD"), k.temporary(nil, k.steps-1))
	k.w.write(AppendBulk(b, "NOMKSTREAM"))
	k.owed, k.direct, k.wide = arguments, true, true
}

// ExpectLength fails the key unless it is a stream of so many entries.
func (k *Key) ExpectLength(entries int64) { k.Run("XLEN", strconv.FormatInt(entries, 10)) }

// Bytes adds an argument.
func (k *Key) Bytes(p []byte) {
	if !k.direct && len(k.buf)+len(p) <= 2*k.stepBytes {
		k.buf = AppendBulk(k.buf, p)
		k.owed--
		return
	}
	if !k.direct { // rather than copy a large element
		k.openStep("more")
		k.wide = false
	}
	k.w.writeBulk(p)
	k.owed--
	if k.direct = k.owed > 0; !k.direct && !k.wide {
		k.w.endCall()
	}
}

// Stream adds an argument of a given size, which fill writes in pieces. It must be the command's last.
func (k *Key) Stream(size int, fill func(io.Writer)) {
	if k.owed--; len(k.buf)+size <= 2*k.stepBytes {
		held := bytes.NewBuffer(appendLength(k.buf, '$', size))
		fill(held)
		k.buf = append(held.Bytes(), "\r\n"...)
		return
	}
	k.openStep("more")
	k.w.write(appendLength(nil, '$', size))
	fill(k.w.out)
	k.w.write([]byte("\r\n"))
	k.w.endCall()
}

// Word adds a short argument.
func (k *Key) Word(word string) { k.Bytes([]byte(word)) }

// Int adds a number.
func (k *Key) Int(n int64) { k.Word(strconv.FormatInt(n, 10)) }

// ExpireField gives a deadline to a field that was just set.
func (k *Key) ExpireField(field []byte, deadline int64) {
	if k.w.relative {
		k.Command("HPEXPIRE", 4)
	} else {
		k.Command("HPEXPIREAT", 4)
	}
	k.Int(deadline)
	k.Word("FIELDS")
	k.Word("1")
	k.Bytes(field)
}

// HoldOpen must precede each field with a deadline. If those have passed, the
// hash would vanish between two steps, so a field of our own stays to the end.
func (k *Key) HoldOpen(deadline int64) {
	if k.FirstField == 0 {
		k.Run("HSET", k.w.record, "")
		k.FirstField = deadline
	}
	k.FirstField = min(k.FirstField, deadline)
}

// Publish gives the key its name, unless it has no content.
func (k *Key) Publish() {
	if k.steps > 0 || k.words > 0 {
		k.writeStep("publish")
	}
}

// Stage ends a key that [Writer.Commit] will publish, and returns its temporary name.
func (k *Key) Stage() string {
	if k.words > 0 {
		k.writeStep("more")
	} else if k.steps == 0 {
		return ""
	}
	return string(k.temporary(nil, k.steps-1))
}

func (k *Key) full() bool { return k.words >= stepArguments || len(k.buf) >= k.stepBytes }

func (k *Key) closeCommand() {
	if len(k.buf) > 0 {
		for i, n := k.countAt+3, k.count; n > 0; i, n = i-1, n/10 {
			k.buf[i] = '0' + byte(n%10)
		}
	}
}

func (k *Key) writeStep(action string) {
	k.openStep(action)
	k.w.endCall()
}

func (k *Key) openStep(action string) {
	k.closeCommand()
	var room [64]byte
	b := AppendBulk(k.w.openCall(2+min(k.steps, 1), k.words), k.name)
	b = AppendBulk(b, k.temporary(room[:0], k.steps))
	if k.steps > 0 {
		b = AppendBulk(b, k.temporary(room[:0], k.steps-1))
	}
	k.w.write(k.w.appendArguments(b, k.db, action, k.Deadlines))
	k.w.write(k.buf)
	k.steps++
	k.buf, k.words, k.command = k.buf[:0], 0, ""
}

// temporary appends the key's name after a step.
func (k *Key) temporary(b []byte, step int) []byte {
	b = append(append(append(b, "rdblens:tmp:{"...), k.tag[:]...), "}:"...)
	return strconv.AppendInt(append(strconv.AppendUint(b, k.id, 16), ':'), int64(step), 10)
}
