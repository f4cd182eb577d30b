package input

import (
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"
)

const maxManifestSize = 1 << 20

// A manifest lists the parts of an append-only file, from Redis 7 on:
//
//	file appendonly.aof.2.base.rdb seq 2 type b
//	file appendonly.aof.2.incr.aof seq 2 type i
//
// The type is b for the base, i for later writes and h for a part of an older
// rewrite. A name with spaces or odd bytes is in double quotes.
type manifest struct {
	base string // empty if there is none
}

// readManifest returns nil if r holds something else.
func readManifest(r io.Reader) *manifest {
	text, err := io.ReadAll(io.LimitReader(r, maxManifestSize))
	if err != nil {
		return nil
	}
	var m *manifest
	for line := range strings.Lines(string(text)) {
		if fields := manifestFields(line); fields["file"] != "" && fields["seq"] != "" {
			if m == nil {
				m = &manifest{}
			}
			if fields["type"] == "b" {
				m.base = fields["file"]
			}
		}
	}
	return m
}

// manifestFields splits a line into its pairs of name and value.
func manifestFields(line string) map[string]string {
	fields := map[string]string{}
	for line = strings.TrimSpace(line); line != "" && line[0] != '#'; {
		name, rest, _ := strings.Cut(line, " ")
		if quoted, err := strconv.QuotedPrefix(rest); err == nil {
			fields[name], _ = strconv.Unquote(quoted) // QuotedPrefix has checked it
			line = strings.TrimLeft(rest[len(quoted):], " ")
		} else {
			fields[name], line, _ = strings.Cut(rest, " ")
		}
	}
	return fields
}

// apply chooses the base among the files beside the manifest, whose own entry
// is self, and skips the other parts. Without a base the manifest is the damage.
func (m *manifest) apply(self *entry, folder []*entry) {
	prefix := strings.TrimSuffix(path.Base(self.path), ".manifest") + "."
	self.kind, self.err = Dump, fmt.Errorf("the base file %q that it names is missing", m.base)
	if m.base == "" {
		self.err = errors.New("it names no base file, so there is no RDB snapshot; run BGREWRITEAOF or SAVE")
	}
	for _, e := range folder {
		switch name := path.Base(e.path); {
		case e == self:
		case m.base != "" && (name == m.base || strings.TrimSuffix(name, path.Ext(name)) == m.base && namedLikeAOF(name)):
			// Whatever it holds, it stands for the server, so reading it must say what is wrong.
			self.skip, e.aofBase = "the manifest of an append-only file", true
			if e.kind == Unknown && e.err == nil {
				e.kind, e.skip, e.err = Dump, "", errOnlyLog
			}
		case strings.HasPrefix(name, prefix) && namedLikeAOFBase(name):
			e.skip = "the base of an earlier rewrite"
		case strings.HasPrefix(name, prefix) && namedLikeAOF(name):
			e.skip = "later writes, which are not included"
		}
	}
}
