package input

import (
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A manifest lists the parts of an append-only file, from Redis 7 on:
//
//	file appendonly.aof.2.base.rdb seq 2 type b
//	file appendonly.aof.2.incr.aof seq 2 type i
//
// The type is b for the base, i for a log of later writes and h for a part of an
// older rewrite. A name with spaces or odd bytes is in double quotes.
type manifest struct {
	base string // empty if there is none
	logs []string
}

// readManifest refuses any line that it cannot read, since that may have listed a part.
func readManifest(r io.Reader) (*manifest, error) {
	const maxSize = 1 << 20
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(r, maxSize), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	m, number, lastSequence := &manifest{}, 0, 0
	for line := range strings.Lines(string(text)) {
		number++
		fields := manifestFields(line)
		sequence, _ := strconv.Atoi(fields["seq"])
		switch named := fields["file"] != "" && sequence > 0; {
		case len(fields) == 0, named && fields["type"] == "h":
		case named && fields["type"] == "b" && m.base == "":
			m.base = fields["file"]
		case named && fields["type"] == "i" && sequence > lastSequence:
			m.logs, lastSequence = append(m.logs, fields["file"]), sequence
		default:
			return nil, fmt.Errorf(`line %d is not "file NAME seq N type b|i|h", or is out of order`, number)
		}
	}
	if m.base == "" && m.logs == nil {
		return nil, errors.New("it lists no file")
	}
	return m, nil
}

// manifestFields splits a line into its pairs of name and value.
func manifestFields(line string) map[string]string {
	fields := map[string]string{}
	word := func() (word string) {
		if quoted, err := strconv.QuotedPrefix(line); err == nil {
			word, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it
			line = line[len(quoted):]
		} else {
			end := strings.IndexAny(line+" ", " \t\r")
			word, line = line[:end], line[end:]
		}
		line = strings.TrimSpace(line)
		return word
	}
	for line = strings.TrimSpace(line); line != "" && line[0] != '#'; {
		name := strings.ToLower(word())
		if _, repeated := fields[name]; repeated { // two lines were joined
			return map[string]string{name: ""}
		}
		fields[name] = word()
	}
	return fields
}

// isPart reports whether a file is the one that a manifest lists, or that compressed.
func isPart(name, listed string) bool {
	return name == listed || namedLikeWrapper(name) && strings.TrimSuffix(name, path.Ext(name)) == listed
}
