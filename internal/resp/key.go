package resp

import (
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

// A Key builds one key in steps of bounded size. Each step is a call of
// step.lua, which runs its commands on a temporary key and then renames that
// after the step's number; the last step gives it its real name.
//
// A temporary name thus stands for exactly one content, whichever load made it.
// After a step that fails or is lost, the next finds nothing to build on.
//
// A command is opened with the number of its arguments, less the key, and
// exactly so many must follow.
type Key struct {
	w         *Writer
	name      []byte
	tag       slotTag
	id        uint64
	steps     int // written so far
	stepBytes int

	buf     []byte // the commands of the open step
	words   int    // in the open step, those owed included
	command string // the last one, if it may be extended
	count   int    // of its arguments, those owed included
	countAt int    // where that goes in buf
	owed    int
	direct  bool // the step's head is written, and the arguments owed go straight out
}

// Start begins a key in the selected database. The id must differ between keys
// whose name or commands differ, across all exports. The name is not copied.
func (k *Key) Start(w *Writer, name []byte, id uint64, stepBytes int) {
	*k = Key{w: w, name: name, tag: tagFor(name), id: id, stepBytes: stepBytes, buf: k.buf[:0]}
}

// Command opens a command.
func (k *Key) Command(name string, arguments int) {
	if k.full() {
		k.writeStep()
	}
	k.closeCommand()
	k.buf = append(k.buf, "$4\r\n0000\r\n"...)
	k.countAt = len(k.buf) - len("0000\r\n")
	k.buf = appendBulk(k.buf, name)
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
	k.writeStep()
	b := k.appendTemporary(appendBulk(k.w.open(3+arguments), "XADD"), k.steps-1)
	k.w.write(appendBulk(b, "NOMKSTREAM"))
	k.owed, k.direct = arguments, true
}

// ExpectLength fails the key unless it is a stream of so many entries.
func (k *Key) ExpectLength(entries int64) { k.Run("XLEN", strconv.FormatInt(entries, 10)) }

// Bytes adds an argument.
func (k *Key) Bytes(p []byte) {
	if !k.direct && len(k.buf)+len(p) <= 2*k.stepBytes {
		k.buf = appendBulk(k.buf, p)
		k.owed--
		return
	}
	if !k.direct { // rather than copy a large element
		k.writeStep()
	}
	k.w.writeBulk(p)
	k.owed--
	k.direct = k.owed > 0
}

// Word adds a short argument.
func (k *Key) Word(word string) { k.Bytes([]byte(word)) }

// Int adds a number.
func (k *Key) Int(n int64) { k.Word(strconv.FormatInt(n, 10)) }

// Finish publishes the key. If it has no content, it is left absent.
func (k *Key) Finish(deadlineMs int64) {
	if deadlineMs == Never {
		k.write([]byte("none"))
	} else {
		var digits [20]byte
		k.write(strconv.AppendInt(digits[:0], deadlineMs, 10))
	}
}

func (k *Key) full() bool { return k.words >= stepArguments || len(k.buf) >= k.stepBytes }

func (k *Key) closeCommand() {
	if len(k.buf) > 0 {
		for i, n := k.countAt+3, k.count; n > 0; i, n = i-1, n/10 {
			k.buf[i] = '0' + byte(n%10)
		}
	}
}

func (k *Key) writeStep() { k.write([]byte("more")) }

func (k *Key) write(ending []byte) {
	k.closeCommand()
	b := k.w.openScript(&k.w.step, 2+min(k.steps, 1), 2+k.words)
	b = k.appendTemporary(appendBulk(b, k.name), k.steps)
	if k.steps > 0 {
		b = k.appendTemporary(b, k.steps-1)
	}
	k.w.write(appendBulk(appendInt(b, int64(k.w.db)), ending))
	k.w.write(k.buf)
	k.steps++
	k.buf, k.words, k.command = k.buf[:0], 0, ""
}

func (k *Key) appendTemporary(b []byte, step int) []byte {
	var room [64]byte
	name := append(append(append(room[:0], "rdblens:tmp:{"...), k.tag[:]...), "}:"...)
	name = append(strconv.AppendUint(name, k.id, 16), ':')
	return appendBulk(b, strconv.AppendInt(name, int64(step), 10))
}
