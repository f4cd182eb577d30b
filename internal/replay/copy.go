package replay

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/rdblens/rdblens/internal/access"
	"github.com/rdblens/rdblens/internal/rdbwrite"
	"github.com/rdblens/rdblens/internal/resp"
	"github.com/rdblens/rdblens/parser"
)

// A logCopy is the append-only file that the server is given. Every command is
// written anew, so the server cannot parse it differently. Its first error sticks.
type logCopy struct {
	file    *os.File
	out     *bufio.Writer
	size    int64
	failure error

	db, highestDB int
	text          []byte
}

func newLogCopy(path string) (*logCopy, error) {
	file, err := access.Create(path, access.Private, "")
	return &logCopy{file: file, out: bufio.NewWriterSize(file, 256<<10)}, err
}

func (c *logCopy) Write(p []byte) (int, error) {
	_, err := c.out.Write(p)
	c.size += int64(len(p))
	c.fail(err)
	return len(p), nil
}

func (c *logCopy) fail(err error) {
	if err != nil && c.failure == nil {
		c.failure = noRoom(err)
	}
}

func noRoom(cause error) error {
	return fmt.Errorf("cannot keep the log and the dump in %s (TMPDIR names another folder): %w", os.TempDir(), cause)
}

func (c *logCopy) truncate(size int64) {
	c.fail(c.out.Flush())
	c.fail(c.file.Truncate(size))
	_, err := c.file.Seek(size, io.SeekStart)
	c.fail(err)
	c.size = size
}

// endSnapshot ends the copy after its snapshot, and hides the records of Lua code in that.
func (c *logCopy) endSnapshot(snapshot *parser.Snapshot, code []parser.Record) {
	c.truncate(snapshot.Size)
	c.needDB(snapshot.HighestDB)
	for _, record := range code {
		// It becomes the value of an aux field with no name, which servers ignore.
		cover := binary.BigEndian.AppendUint32([]byte{parser.OpAux, 0, rdbwrite.Length32}, uint32(record.Size-7))
		if record.Size < int64(len(cover)) {
			cover = []byte{parser.OpAux, 0, byte(record.Size - 3)}
		}
		_, err := c.file.WriteAt(cover[:min(int64(len(cover)), record.Size)], record.Offset)
		c.fail(err)
	}
	if code != nil && snapshot.Checksum == parser.ChecksumOK { // zeros turn the check off, and it has been made
		_, err := c.file.WriteAt(make([]byte, checksumSize), snapshot.Size-checksumSize)
		c.fail(err)
	}
}

func (c *logCopy) needDB(db int) { c.highestDB = max(c.highestDB, db) }

func (c *logCopy) selectDB(db int) {
	if db != c.db {
		c.db = db
		c.needDB(db)
		c.writeCommand("SELECT", strconv.Itoa(db))
	}
}

// writeWords starts a command of count words.
func (c *logCopy) writeWords(count int, name []byte, args ...[]byte) {
	c.text = resp.AppendBulk(resp.AppendHead(c.text[:0], count), name)
	for _, arg := range args {
		c.text = resp.AppendBulk(c.text, arg)
	}
	_, _ = c.Write(c.text) // its error sticks
}

func (c *logCopy) writeCommand(words ...string) {
	c.text = resp.AppendCommand(c.text[:0], words...)
	_, _ = c.Write(c.text) // its error sticks
}

// finish ends the copy at a moment.
func (c *logCopy) finish(size int64, s server) error {
	c.truncate(size)
	c.writeCommand("SAVE")
	if s.major >= 7 { // which otherwise refuses, in case it should have to wait for replicas
		c.writeCommand("SHUTDOWN", "NOSAVE", "NOW")
	} else {
		c.writeCommand("SHUTDOWN", "NOSAVE")
	}
	c.fail(c.out.Flush())
	return c.failure
}
