// Package resp writes commands that load keys into a live server through
// redis-cli --pipe.
//
// That client carries on after an error, and may be stopped at any byte. So a
// key is either one SET, or is built by a script under a temporary name and
// renamed once it is known to be whole.
package resp

import (
	"bufio"
	"crypto/sha1" //nolint:gosec // Servers name scripts by SHA-1.
	_ "embed"
	"encoding/hex"
	"strconv"
)

//go:embed step.lua
var stepScript string

// setScript is SET in a given database. After a refused SELECT, a plain SET
// would go to the wrong one.
const setScript = "redis.call('SELECT', ARGV[1]) return redis.call('SET', KEYS[1], unpack(ARGV, 2))"

// Never is the deadline of a key that has none.
const Never = -1

// A Writer writes commands. Write errors stick in its bufio.Writer.
type Writer struct {
	out       *bufio.Writer
	replace   bool
	db        int
	step, set script
}

type script struct {
	source string
	call   []byte // "EVALSHA" and the digest
}

func newScript(source string) script {
	digest := sha1.Sum([]byte(source)) //nolint:gosec // See the import.
	return script{source, appendBulk(appendBulk(nil, "EVALSHA"), hex.EncodeToString(digest[:]))}
}

// NewWriter returns a Writer. With replace, its keys take the place of those that exist.
func NewWriter(out *bufio.Writer, replace bool) *Writer {
	step := newScript("local replace = " + strconv.FormatBool(replace) + "\n" + stepScript)
	return &Writer{out: out, replace: replace, db: -1, step: step, set: newScript(setScript)}
}

// LoadScripts must open an output that has a [Key], or a Set outside database 0.
func (w *Writer) LoadScripts(forKeys, forDatabases bool) {
	load := func(s script) { w.write(appendBulk(appendBulk(appendBulk(w.open(3), "SCRIPT"), "LOAD"), s.source)) }
	if forKeys {
		load(w.step)
	}
	if forDatabases {
		load(w.set)
	}
}

// Selected notes that another Writer of the same output has chosen a database.
func (w *Writer) Selected(db int) { w.db = db }

// Select chooses the database of the keys that follow.
func (w *Writer) Select(db int) {
	if db != w.db {
		w.db = db
		w.write(appendInt(appendBulk(w.open(2), "SELECT"), int64(db)))
	}
}

// Set writes a string in one command.
func (w *Writer) Set(name, value []byte, deadlineMs int64) {
	words := 3
	if !w.replace {
		words++
	}
	if deadlineMs != Never {
		words += 2
	}
	var b []byte
	if w.db == 0 {
		b = appendBulk(append(w.open(words), "$3\r\nSET\r\n"...), name)
	} else {
		b = appendInt(appendBulk(w.openScript(&w.set, 1, words-1), name), int64(w.db))
	}
	if len(value) < cap(b)-len(b) {
		b = appendBulk(b, value)
	} else {
		w.write(b)
		w.writeBulk(value)
		b = w.out.AvailableBuffer()
	}
	if !w.replace {
		b = append(b, "$2\r\nNX\r\n"...)
	}
	if deadlineMs != Never {
		b = appendInt(append(b, "$4\r\nPXAT\r\n"...), deadlineMs)
	}
	w.write(b)
}

// open returns the start of a command of so many words, in the output's spare room.
func (w *Writer) open(words int) []byte {
	const usualRoom = 4 << 10
	if w.out.Available() < usualRoom {
		_ = w.out.Flush() // its error sticks
	}
	return appendLength(w.out.AvailableBuffer(), '*', words)
}

// openScript returns the start of a call, which the keys and arguments must follow.
func (w *Writer) openScript(s *script, keys, args int) []byte {
	return appendInt(append(w.open(3+keys+args), s.call...), int64(keys))
}

func (w *Writer) write(p []byte) { _, _ = w.out.Write(p) }

func (w *Writer) writeBulk(p []byte) {
	w.write(appendLength(w.out.AvailableBuffer(), '$', len(p)))
	w.write(p)
	_, _ = w.out.WriteString("\r\n")
}

func appendLength(b []byte, kind byte, n int) []byte {
	switch {
	case n < 10:
		return append(b, kind, '0'+byte(n), '\r', '\n')
	case n < 100:
		return append(b, kind, '0'+byte(n/10), '0'+byte(n%10), '\r', '\n')
	}
	return append(strconv.AppendInt(append(b, kind), int64(n), 10), '\r', '\n')
}

func appendBulk[T string | []byte](b []byte, text T) []byte {
	return append(append(appendLength(b, '$', len(text)), text...), '\r', '\n')
}

func appendInt(b []byte, n int64) []byte {
	var digits [20]byte
	return appendBulk(b, strconv.AppendInt(digits[:0], n, 10))
}
